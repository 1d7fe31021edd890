import tarfile

import pytest

from multibio.datasets.casia_b import CasiaB
from multibio.datasets.kth import KTH
from multibio.errors import MissingData, UserError

HEADER = "Training:   person11, 12\r\n\r\nperson01_boxing_d1\t\tframes\t1-95\r\n"


def kth(touch, frames, faces=45):
    root = touch(
        *(f"videos/Person01_walking_{scenario}_uncomp.AVI" for scenario in frames), "notes/00Sequences.txt"
    )
    touch("person01_boxing_d1_uncomp.avi")
    lines = "".join(f"person01_walking_{scenario}\t\t{text}\r\n" for scenario, text in frames.items())
    (root / "notes/00Sequences.txt").write_bytes((HEADER + lines).encode())
    return KTH(root, faces).read()


def test_kth_passes_share_no_frame(touch):
    samples = kth(touch, {"d1": "frames\t1-92, 232-338, 338-432", "d2": "*missing*"}, faces=0)
    assert [(row.details["first_frame"], row.details["last_frame"]) for row in samples.rows] == [
        (1, 92),
        (232, 338),
        (339, 432),
    ]
    assert set(samples.table.capture) == {"d1"}
    assert "d2" in samples.sources[0].dropped[0][0]
    assert not samples.sources[0].complete


@pytest.mark.parametrize("scenarios", [3, 4])
@pytest.mark.parametrize("faces", [5, 45])
def test_kth_faces_spread_evenly(touch, scenarios, faces):
    frames = {f"d{number + 1}": "frames 1-9, 11-19, 21-29, 31-39" for number in range(scenarios)}
    table = kth(touch, frames, faces).table
    taken = table[table.modality == "face"]
    assert len(taken) == faces
    by_scenario, by_pass = taken.groupby("scenario").size(), taken.groupby(["scenario", "first_frame"])
    assert len(by_scenario) == scenarios
    assert by_scenario.max() - by_scenario.min() <= 1
    assert by_pass.size().max() == -(-faces // (4 * scenarios))
    for _, own in by_pass:
        assert (list(own.part), set(own.parts)) == (list(range(len(own))), {len(own)})


@pytest.mark.parametrize("frames", ["frames 1-75, 152", "frames 75-1", "frames 0-75", "frames"])
def test_kth_names_a_line_that_it_cannot_read(touch, frames):
    with pytest.raises(UserError, match="line 4"):
        kth(touch, {"d1": frames})


def test_kth_needs_its_sequences_file(touch):
    with pytest.raises(MissingData, match=r"no 00sequences\.txt"):
        KTH(touch("person01_walking_d1_uncomp.avi"), 45).read()


def pack(touch, style=tarfile.GNU_FORMAT, top="001"):
    root = touch(
        *(f"loose/001/nm-01/{view}/001-nm-01-{view}-045.png" for view in ("018", "090")), "set/README"
    )
    (root / "loose/001/nm-01/000").mkdir()
    with tarfile.open(root / "set/001.tar.gz", "w:gz", format=style) as tarball:
        tarball.add(root / "loose/001", top)
    return root / "set"


@pytest.mark.parametrize("style", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT])
@pytest.mark.parametrize("top", ["001", "./001"])
def test_a_tarball_lists_what_its_folders_do(touch, style, top):
    root = pack(touch, style, top)
    packed, loose = CasiaB(root).read(), CasiaB(root.parent / "loose").read()
    assert list(packed.table.member) == [f"{top}/nm-01/018", f"{top}/nm-01/090"]
    assert packed.table.drop(columns=["path", "member"]).equals(loose.table.drop(columns="path"))
    assert loose.rows[1].details == {"condition": "nm", "walk": "nm-01", "view": "090", "number": 1}
    for samples in (packed, loose):
        ((place, _),) = samples.sources[0].dropped
        assert place.endswith("001/nm-01/000")


def test_a_sequence_in_several_forms_is_listed_once(touch):
    root = pack(touch)
    touch("set/001/nm-01/090/001-nm-01-090-045.png", "set/001/bg-01/090.jpg")
    touch(*(f"set/gei/001-nm-01-{view}.png" for view in ("000", "018", "090")))
    samples = CasiaB(root).read()
    assert [row.path.name for row in samples.rows] == ["090.jpg", "001-nm-01-000.png", "001.tar.gz", "090"]
    assert list(samples.table.capture) == ["bg-01", "nm-01", "nm-01", "nm-01"]
    assert not samples.sources[0].dropped


def test_a_damaged_tarball_is_dropped_and_the_rest_is_read(touch):
    root = pack(touch)
    (root / "002.tar.gz").write_bytes((root / "001.tar.gz").read_bytes()[:100])
    samples = CasiaB(root).read()
    assert len(samples.rows) == 2
    assert "damaged" in dict(samples.sources[0].dropped)[str(root / "002.tar.gz")]
    (root / "001.tar.gz").unlink()
    with pytest.raises(UserError, match="damaged"):
        CasiaB(root).read()
