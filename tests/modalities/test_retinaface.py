import numpy as np
import pytest
import torch
from PIL import Image

from multibio.errors import MissingData, UserError
from multibio.modalities.heads import Square
from multibio.modalities.retinaface import RetinaFace
from multibio.modalities.retinaface_network import RetinaFaceNetwork
from multibio.values.samples import Sample


@pytest.fixture
def modality(weights):
    return RetinaFace("mobilenet0.25", weights, 48, 48, 0.25, 0.5, 3, True)


@pytest.fixture(scope="module")
def there_and_back(tmp_path_factory, walk_masks, film, save_video):
    frames = film(walk_masks)
    return save_video(tmp_path_factory.mktemp("v") / "a.avi", frames + [one[:, ::-1] for one in frames])


def sample(path, **details):
    return Sample("a", "face", path, "a", "a", "", details)


def test_a_square_is_cut_exactly():
    image = np.random.default_rng(0).integers(0, 256, (30, 30), dtype=np.uint8)
    np.testing.assert_array_equal(Square(10, 15, 8).cut_from(image, 8, 8), image[11:19, 6:14])
    assert Square(90, 5, 60).within(40, 100) == (80, 20, 40)


def test_boxes_are_decoded_from_their_anchors(weights):
    network = RetinaFaceNetwork.load("mobilenet0.25", weights)
    with torch.no_grad():  # the coarsest level's first anchor: side 256, centred on (16, 16)
        network.ClassHead[2].conv1x1.bias[:2] = torch.tensor([0, np.log(3)])
        network.BboxHead[2].conv1x1.bias[:4] = torch.tensor([1, 0, 0, 5 * np.log(0.5)])
    (faces,) = network.detect(np.zeros((1, 30, 30, 3), np.uint8), 0.5)
    np.testing.assert_allclose(faces, [[41.6 - 128, 16 - 64, 41.6 + 128, 16 + 64, 0.75]], atol=1e-3)


def test_the_resnet_has_the_published_layout():
    with torch.device("meta"):
        state = RetinaFaceNetwork("resnet50").state_dict()
    assert state["body.layer4.2.conv3.weight"].shape == (2048, 512, 1, 1)
    assert state["fpn.output3.0.weight"].shape == (256, 2048, 1, 1)
    assert state["ssh3.conv7x7_3.0.weight"].shape == (64, 64, 3, 3)
    assert not any(name.startswith("body.fc") for name in state)


def test_absent_and_wrong_weights_name_the_mend(tmp_path, weights):
    with pytest.raises(MissingData, match="multibio data download weights"):
        RetinaFaceNetwork.load("mobilenet0.25", tmp_path / "absent.pth")
    (tmp_path / "page.pth").write_text("<html>")
    for backbone, path in (("mobilenet0.25", tmp_path / "page.pth"), ("resnet50", weights)):
        with pytest.raises(UserError, match="no RetinaFace checkpoint"):
            RetinaFaceNetwork.load(backbone, path)


def test_heads_are_framed_alike_and_face_left(modality, there_and_back):
    passes = [{"last_frame": 74}, {"first_frame": 75}]
    samples = [sample(there_and_back, part=part, parts=2, **one) for part in (0, 1) for one in passes]
    results = modality.prepare(samples)
    for result in results:
        assert result.counts == {
            "frames searched": 3,
            "frames with a face": 0,
            "faces detected": 0,
            "head crops": 1,
        }
        assert result.image[24, 24] < 60 and result.image[2, 24] > 100
        assert result.image[24, 3] < 60 and result.image[24, 44] > 100
        assert np.abs(result.image.astype(int) - results[0].image).mean() < 5
    np.testing.assert_array_equal(modality.prepare(samples[2:3])[0].image, results[2].image)


def test_only_faces_on_the_head_count(modality, there_and_back, monkeypatch):
    on_head, beside = np.array([[95, 100, 125, 140, 0.9]]), np.array([[0, 0, 30, 40, 0.99]])
    monkeypatch.setattr(modality.network, "detect", lambda *_: [beside, on_head, beside[:0]])
    counts = modality.prepare([sample(there_and_back)])[0].counts
    assert (counts["frames with a face"], counts["faces detected"], counts["head crops"]) == (1, 1, 0)


def test_a_still_image_is_cropped_round_its_largest_face(modality, tmp_path, monkeypatch):
    picture = np.zeros((960, 1280), np.uint8)
    picture[200:320, 400:520] = 255
    Image.fromarray(picture).save(tmp_path / "a.png")
    assert modality.prepare([sample(tmp_path / "a.png")])[0].failure == "no face was found"
    faces = np.array([[0, 0, 20, 20, 0.99], [200, 100, 260, 160, 0.8]])
    monkeypatch.setattr(modality.network, "detect", lambda *_: [faces])
    face = modality.prepare([sample(tmp_path / "a.png")])[0].image
    assert face.mean() / 255 == pytest.approx(1 / 1.5**2, abs=0.02) and face[30, 24] == 255


def test_bad_samples_fail_alone(modality, there_and_back, tmp_path):
    bad = [
        sample(there_and_back, part=3, parts=3),
        sample(there_and_back, parts=500),
        sample(tmp_path / "a.avi"),
    ]
    *failed, good = modality.prepare([*bad, sample(there_and_back)])
    for result, reason in zip(failed, ("no part 3", "too few", "does not exist"), strict=True):
        assert result.image is None and reason in result.failure
    assert good.image.shape == (48, 48, 1)
