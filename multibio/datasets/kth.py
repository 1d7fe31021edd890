"""The walking videos of KTH: 25 people in four scenarios (Schuldt, Laptev and Caputo 2004).

A person crosses the picture four times in a video, and `00sequences.txt` gives the frames of each
pass. A pass is one gait sample, and the source of a few face samples.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from multibio.datasets.catalogue import entry, missing
from multibio.datasets.listing import find, folder_of, some
from multibio.errors import MissingData, UserError
from multibio.values.samples import Sample, Samples, Source

VIDEO = r"(person\d\d)_walking_(d[1-4])"
VIDEOS = [(f"person{person:02}", f"d{scenario}") for person in range(1, 26) for scenario in range(1, 5)]
RANGE = re.compile(r"(\d+)\s*[-–]\s*(\d+)")

Passes = dict[tuple[str, str], list[tuple[int, int]]]


@dataclass(frozen=True)
class KTH:
    root: str | Path
    faces_per_person: int

    def read(self) -> Samples:
        if not isinstance(self.faces_per_person, int) or self.faces_per_person < 0:
            raise UserError(
                f"faces_per_person must be a whole number from 0 up, not {self.faces_per_person!r}."
            )
        root = folder_of(self.root)
        videos = [(path, (name[1], name[2])) for path, name in find(root, VIDEO + r"(?:_uncomp)?\.avi")]
        if not videos:
            raise missing("kth", root)
        passes = read_passes(_sequences_file(root))
        walks = [walk for path, video in videos for walk in _walks(path, *video, passes.get(video, []))]
        dropped = [
            (str(path), "00sequences.txt gives no frames for it")
            for path, video in videos
            if video not in passes
        ]
        usable = passes.keys() & {video for _, video in videos}
        if not usable:
            raise UserError(f"00sequences.txt names none of the videos in {root}. Use the publisher's file.")
        absent = ["_".join(video) for video in VIDEOS if video not in usable]
        oddities = (
            [f"Absent: {len(absent)} of the {len(VIDEOS)} walking videos ({some(absent)})."] if absent else []
        )
        source = Source("kth", not absent, oddities=tuple(oddities), dropped=tuple(dropped))
        return Samples.of([*walks, *_faces(walks, self.faces_per_person)], source)


def read_passes(file: Path) -> Passes:
    """The first and last frame of each pass. A frame that two passes share goes to the earlier one."""
    passes: Passes = {}
    for number, line in enumerate(file.read_text("utf-8", "replace").lower().splitlines(), 1):
        video = re.search(VIDEO, line)
        if not video or "missing" in line:
            continue
        frames = line[video.end() :]
        ranges = [(int(first), int(last)) for first, last in RANGE.findall(frames)]
        if not ranges or re.search(r"\d", RANGE.sub("", frames)) or not all(0 < a < b for a, b in ranges):
            raise UserError(
                f"{file}, line {number}: expected frames such as 1-75, 152-225, not {frames.strip()!r}."
            )
        ends = {last for _, last in ranges}
        ranges = [(first + (first in ends), last) for first, last in ranges]
        if passes.setdefault((video[1], video[2]), ranges) != ranges:
            raise UserError(f"{file}, line {number}: {video[0]} stands twice, with other frames. Remove one.")
    if not passes:
        raise UserError(
            f"{file} has no line like 'person01_walking_d1 frames 1-75, 152-225'. "
            "Use the publisher's file, or save yours as UTF-8."
        )
    return passes


def _sequences_file(root: Path) -> Path:
    for path, _ in find(root, r"00sequences\.txt"):
        return path
    raise MissingData(
        f"{root} has KTH's videos but no 00sequences.txt, which gives the frames of each pass. "
        + entry("kth").how_to_get(root)
    )


def _walks(path: Path, name: str, scenario: str, ranges: list[tuple[int, int]]) -> Iterator[Sample]:
    person = f"kth/{name}"
    for number, (first, last) in enumerate(ranges, 1):
        details = {"scenario": scenario, "first_frame": first, "last_frame": last}
        yield Sample(f"{person}/{scenario}/pass{number}", "gait", path, person, person, scenario, details)


def _faces(walks: list[Sample], faces_per_person: int) -> Iterator[Sample]:
    by_person = defaultdict(list)
    # First passes of every scenario, then second passes: the remainder then spreads over the scenarios.
    for walk in sorted(walks, key=lambda walk: (walk.id.rpartition("/")[2], walk.capture)):
        by_person[walk.person].append(walk)
    for person, own in by_person.items():
        each, remainder = divmod(faces_per_person, len(own))
        for place, walk in enumerate(own):
            parts = each + (place < remainder)
            for part in range(parts):
                details = {**walk.details, "part": part, "parts": parts}
                yield Sample(
                    f"{walk.id}/face{part:02}", "face", walk.path, person, person, walk.capture, details
                )
