"""Finding a publisher's files at any depth and in any letter case."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from multibio.datasets.catalogue import missing
from multibio.values.samples import Sample, Samples, Source

IMAGE_SUFFIXES = (".bmp", ".gif", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
LITTER = frozenset({"thumbs.db", "desktop.ini", "__macosx"})


def folder_of(root: str | Path) -> Path:
    return Path(os.path.expanduser(str(root))).absolute()  # noqa: PTH111 (pathlib raises on "~name")


def contents(folder: str | Path) -> tuple[list[str], list[str]]:
    """The names of the folders and of the files in a folder, without hidden ones and system litter."""
    folders: list[str] = []
    files: list[str] = []
    with os.scandir(folder) as found:
        for item in found:
            if item.name[0] != "." and item.name.lower() not in LITTER:
                (folders if item.is_dir() else files).append(item.name)
    return sorted(folders), sorted(files)


def walk(folder: Path, above: frozenset[tuple[int, int]] = frozenset()) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with its files' names. Follows links, but not back into a folder that it is in."""
    if not folder.is_dir():
        return
    status = folder.stat()
    if (place := (status.st_dev, status.st_ino)) in above:
        return
    folders, files = contents(folder)
    yield folder, files
    for name in folders:
        yield from walk(folder / name, above | {place})


def find(root: Path, pattern: str) -> Iterator[tuple[Path, re.Match[str]]]:
    """The files whose path, in lower case and with forward slashes, ends in `/pattern`."""
    ending = re.compile(f"/(?:{pattern})$")
    for folder, files in walk(root):
        start = folder.as_posix().lower()
        for name in files:
            if match := ending.search(f"{start}/{name.lower()}"):
                yield folder / name, match


def some(names: Iterable[object], shown: int = 5) -> str:
    """A list short enough for a sentence."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - shown:,} more" if len(listed) > shown else ""
    return ", ".join(listed[:shown]) + rest


def counted(
    name: str, root: Path, rows: Sequence[Sample], images: int, oddities: Iterable[str] = ()
) -> Samples:
    """The table of a set that is complete when it has the publisher's number of images."""
    if not rows:
        raise missing(name, root)
    complete = len(rows) >= images
    short = [] if complete else [f"{len(rows):,} of the publisher's {images:,} images are here."]
    return Samples.of(rows, Source(name, complete, oddities=(*short, *oddities)))
