"""CASIA Gait Dataset B: 124 people, ten walks each, seen from eleven views (Yu, Tan and Tan 2006).

A sequence is a folder of silhouettes, such a folder inside a tarball, or a ready gait energy image.
Where it is there in several forms, they are preferred in that order.
"""

import gzip
import re
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tarfile import BLOCKSIZE

import numpy as np

from multibio.datasets.catalogue import missing
from multibio.datasets.listing import IMAGE_SUFFIXES, folder_of, some, walk
from multibio.errors import UserError
from multibio.values.samples import Sample, Samples, Source

PEOPLE, SEQUENCES_EACH = 124, 110
LEAST_SHARE = 0.99  # the publisher's own set has some empty sequences
SEQUENCE = r"(?:^|/)(\d{3})[-/]((?:nm|bg|cl)-\d\d)[-/](\d{3})"
FOLDER = re.compile(SEQUENCE + "$")
GEI = re.compile(SEQUENCE + r"\.(?:png|jpe?g|bmp)$")
TARBALL = re.compile(r"(\d{3})\.(?:tar\.gz|tgz|tar)")

HEADER = np.dtype(
    {
        "names": ["name", "kind", "magic"],
        "formats": ["S100", "S1", "S5"],
        "offsets": [0, 156, 257],
        "itemsize": BLOCKSIZE,
    }
)

Key = tuple[str, ...]  # person, walk, view


@dataclass(frozen=True)
class CasiaB:
    root: str | Path

    def read(self) -> Samples:
        root = folder_of(self.root)
        found = _Found()
        for folder, files in walk(root):
            found.add_folder(folder, files)
        found.open_tarballs()
        chosen = found.geis | found.members | found.folders
        dropped = [
            (place, "the sequence has no frames") for key, place in found.empty.items() if key not in chosen
        ]
        if not chosen and found.broken:
            raise UserError("{}: {}. Fetch it again.".format(*found.broken[0]))
        if not chosen:
            raise missing("casia_b", root)

        people = {key[0] for key in chosen}
        complete = len(people) >= PEOPLE and len(chosen) >= LEAST_SHARE * PEOPLE * SEQUENCES_EACH
        oddities = []
        if len(people) < PEOPLE:
            oddities.append(f"{len(people)} of the publisher's {PEOPLE} people are here.")
        if (lacking := len(people) * SEQUENCES_EACH - len(chosen)) > 0:
            short = [
                person
                for person, count in sorted(Counter(key[0] for key in chosen).items())
                if count < SEQUENCES_EACH
            ]
            oddities.append(f"Absent or empty: {lacking:,} sequences of {some(short)}.")
        if 0 < (ready := len(chosen) - len(found.members | found.folders)) < len(chosen):
            oddities.append(
                f"{ready:,} sequences are ready GEIs, which may be scaled unlike those made from silhouettes."
            )
        source = Source("casia_b", complete, oddities=tuple(oddities), dropped=(*found.broken, *dropped))
        return Samples.of((_sample(key, *place) for key, place in chosen.items()), source)


class _Found:
    """Each sequence's (path, member) by form."""

    def __init__(self) -> None:
        self.folders: dict[Key, tuple[Path, str]] = {}
        self.members: dict[Key, tuple[Path, str]] = {}
        self.geis: dict[Key, tuple[Path, str]] = {}
        self.empty: dict[Key, str] = {}
        self.tarballs: list[Path] = []
        self.broken: list[tuple[str, str]] = []

    def add_folder(self, folder: Path, files: list[str]) -> None:
        start = folder.as_posix().lower()
        if sequence := FOLDER.search(start):
            frames = (name for name in map(str.lower, files) if name.endswith(IMAGE_SUFFIXES))
            if any(not GEI.search(name) for name in frames):
                self.folders.setdefault(sequence.groups(), (folder, ""))
                return
            self.empty.setdefault(sequence.groups(), str(folder))
        for name in files:
            if gei := GEI.search(f"{start}/{name.lower()}"):
                self.geis.setdefault(gei.groups(), (folder / name, ""))
            elif TARBALL.fullmatch(name.lower()):
                self.tarballs.append(folder / name)

    def open_tarballs(self) -> None:
        unpacked = Counter(key[0] for key in self.folders.keys() | self.empty.keys())
        needed = [path for path in self.tarballs if unpacked[path.name[:3]] < SEQUENCES_EACH]
        with ThreadPoolExecutor(4) as threads:
            listings = [threads.submit(_folders_in, path) for path in needed]
        for path, listing in zip(needed, listings, strict=True):
            try:
                folders = listing.result()
            except (OSError, EOFError, zlib.error) as error:
                self.broken.append((str(path), f"the tarball is damaged ({error})"))
                continue
            sequences = [
                (name.groups(), folder) for folder in folders if (name := FOLDER.search(folder.lower()))
            ]
            if not sequences:
                self.broken.append((str(path), "the tarball lists no folder like 001/nm-01/090"))
            for key, folder in sequences:
                if folders[folder]:
                    self.members.setdefault(key, (path, folder))
                else:
                    self.empty.setdefault(key, f"{path}/{folder}")


def _folders_in(tarball: Path) -> dict[str, bool]:
    """Each folder of a tarball, and whether it holds an image.

    The set has a million headers, and slicing the names out of them is four times as fast as `tarfile`.
    """
    data = tarball.read_bytes()
    if tarball.suffix.lower() != ".tar":
        data = gzip.decompress(data)
    blocks = np.frombuffer(data, HEADER, len(data) // BLOCKSIZE)
    plain = (blocks["magic"] == b"ustar") & np.isin(blocks["kind"], [b"", b"0", b"5"])
    folders: dict[str, bool] = {}
    for name in blocks["name"][plain].tolist():
        folder, _, file = name.decode(errors="replace").rpartition("/")
        if not folders.get(folder):
            folders[folder] = file.lower().endswith(IMAGE_SUFFIXES) and not file.startswith(".")
    return {folder: filled for folder, filled in folders.items() if "__MACOSX" not in folder}


def _sample(key: Key, path: Path, member: str) -> Sample:
    number, walk_name, view = key
    person = f"casia_b/{number}"
    details = {"condition": walk_name[:2], "walk": walk_name, "view": view, "number": int(number)}
    if member:
        details["member"] = member
    return Sample(f"{person}/{walk_name}/{view}", "gait", path, person, person, walk_name, details)
