"""Own data listed in a CSV: one line a sample, with `subject`, `modality` and `path`."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from multibio.datasets.listing import some
from multibio.datasets.manifest_csv import REQUIRED, Line, read_lines
from multibio.errors import UserError
from multibio.values.samples import EMBEDDING_SUFFIXES, Sample, Source

FIELDS = (*REQUIRED, "person", "capture")
# The table has columns of these names already, so a user's becomes `manifest_<name>`.
RESERVED = frozenset({"id", "identity", "order"})
PARTS = {
    "train": "train|training|trn|world",
    "validation": "validation|valid|val|dev|devel|development",
    "test": "test|testing|eval|evaluation",
}
ROLES = {"_enrol": "enroll?|enroll?ment|gallery|reference", "_probe": "probes?|query"}
SPLITS = {"train": PARTS["train"]} | {
    part + role: f"(?:{PARTS[part]})" + (f"[-_ /](?:{ROLES[role]})" if role else "")
    for part in ("validation", "test")
    for role in ("", *ROLES)
}


def read_manifest(file: Path, base: Path) -> tuple[list[Sample], Source]:
    """The samples in the manifest's order. An absent file stays among them, to count as a failure."""
    lines = read_lines(file)
    for line in lines:
        _normalise(line)
    people = _people(lines)
    paths = {text: _path(base, text) for text in {line.cells["path"] for line in lines}}
    names = _short_names(lines, paths)

    rows = []
    first_lines: dict[Hashable, Line] = {}
    for line, name in zip(lines, names, strict=True):
        subject, modality, path = (line.cells[column] for column in REQUIRED)
        details = _details(line)
        sample_id = f"custom/{modality}/{subject}/{name}{_place_in_file(line, details)}"
        if (first := first_lines.setdefault(sample_id, line)) is not line:
            mend = "Give each vector its `row`" if _is_embedding(line) else "Delete one of them"
            raise line.error(f"the same sample as line {first.number}. {mend}.")
        if presentation := details.get("presentation"):
            first = first_lines.setdefault((subject, modality, presentation), line)
            if first is not line:
                raise line.error(
                    f"presentation {presentation!r} of subject {subject!r} has a {modality} sample already, "
                    f"on line {first.number}. A presentation takes one sample a modality."
                )
        person, capture = people.get(subject, subject), line.cells.get("capture", "")
        rows.append(Sample(sample_id, modality, paths[path], subject, person, capture, details))

    absent = sorted(str(path) for path in set(paths.values()) if not os.path.exists(path))  # noqa: PTH110 (never raises)
    if len(absent) == len(set(paths.values())):
        raise UserError(
            f"None of the files in {file} exists: line {lines[0].number} would be {rows[0].path}. "
            "Paths start from the manifest's folder, or from dataset.root where that is given."
        )
    oddities = (
        [f"Listed but absent: {len(absent):,} of {len(paths):,} files ({some(absent, 3)})."] if absent else []
    )
    dropped = tuple((path, "the file does not exist") for path in absent)
    return rows, Source("custom", oddities=tuple(oddities), dropped=dropped)


def _normalise(line: Line) -> None:
    cells = line.cells
    for column in cells.keys() - {"path"}:
        cells[column] = unicodedata.normalize("NFC", cells[column])
    cells["modality"] = cells["modality"].lower()
    if "split" in cells:
        cells["split"] = _split(line)


def _split(line: Line) -> str:
    for split, spellings in SPLITS.items():
        if re.fullmatch(spellings, line.cells["split"], re.IGNORECASE):
            return split
    raise line.error(f"the split is {line.cells['split']!r}. Every line needs one of {', '.join(SPLITS)}.")


def _people(lines: list[Line]) -> dict[str, str]:
    """The person behind each subject that names one on any of its lines."""
    first_lines: dict[str, Line] = {}
    for line in lines:
        if person := line.cells.get("person"):
            first = first_lines.setdefault(line.cells["subject"], line)
            if first.cells["person"] != person:
                raise line.error(
                    f"subject {line.cells['subject']!r} belongs to person {person!r}, "
                    f"but to {first.cells['person']!r} on line {first.number}. "
                    "Give each finger or eye a subject name of its own."
                )
    return {subject: line.cells["person"] for subject, line in first_lines.items()}


def _path(base: Path, text: str) -> Path:
    return base / os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111 (pathlib raises on "~name")


def _short_names(lines: list[Line], paths: dict[str, Path]) -> list[str]:
    """Each path without the folders that its subject's files share, so that ids survive a move."""
    folders = defaultdict(set)
    for line in lines:
        folders[line.cells["subject"], line.cells["modality"]].add(paths[line.cells["path"]].parts[:-1])
    shared = {owner: len(os.path.commonprefix(list(own))) for owner, own in folders.items()}  # noqa: RUF071
    return [
        "/".join(paths[line.cells["path"]].parts[shared[line.cells["subject"], line.cells["modality"]] :])
        for line in lines
    ]


def _is_embedding(line: Line) -> bool:
    return line.cells["path"].lower().endswith(EMBEDDING_SUFFIXES)


def _details(line: Line) -> dict[str, Any]:
    details: dict[str, Any] = {
        f"manifest_{column}" if column in RESERVED else column: cell
        for column, cell in line.cells.items()
        if column not in FIELDS
    }
    if _is_embedding(line):
        if key := details.pop("key", ""):
            details["key"] = key
        if row := details.pop("row", ""):
            details["row"] = _row(line, row)
    return details


def _row(line: Line, text: str) -> int:
    """Programs save 3 as 3.0 or 3.0e+00 too. 3.000 is refused, as it may mean 3,000."""
    if re.fullmatch(r"\d{1,12}([.,]00?|([.,]\d+)?e\+?\d\d?)?", text, re.IGNORECASE):
        number = float(text.replace(",", "."))
        if number.is_integer():
            return int(number)
    raise line.error(f"the row is {text!r}. Give a whole number in plain digits, counted from 0.")


def _place_in_file(line: Line, details: dict[str, Any]) -> str:
    """What tells apart the samples of one file: vectors, stretches of a video, folders of a tarball."""
    names = ("key", "row") if _is_embedding(line) else ("member", "first_frame", "last_frame", "part")
    return "".join(f"/{details[name]}" for name in names if details.get(name, "") != "")
