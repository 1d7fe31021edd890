"""Opening every file of a data set, to find those that are damaged or the same as another."""

import bz2
import hashlib
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import xxhash

from multibio.datasets.listing import IMAGE_SUFFIXES, contents
from multibio.errors import BadSample
from multibio.progress import progress
from multibio.values.samples import EMBEDDING_SUFFIXES, VIDEO_SUFFIXES, Sample, Samples

THREADS = 4
UNREADABLE = (BadSample, OSError, EOFError, ValueError, tarfile.TarError, zipfile.BadZipFile, zlib.error)

Decode = Callable[[bytes], object]  # raises BadSample for bytes that are no image


@dataclass
class Findings:
    damaged: list[tuple[str, str]] = field(default_factory=list)  # (path, reason)
    # The files and folders of silhouettes, by the hash of what they hold.
    places: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def identical(self) -> list[list[str]]:
        return [places for places in self.places.values() if len(places) > 1]


def check_files(samples: Samples, decode: Decode) -> Findings:
    by_path = defaultdict(list)
    for row in samples.rows:
        by_path[row.path].append(row)
    findings = Findings()
    label = f"Checking {samples.sources[0].name}"
    with progress(label, len(by_path)) as advance, ThreadPoolExecutor(THREADS) as threads:
        for found in threads.map(lambda rows: _check(rows, decode), by_path.values()):
            findings.damaged += found.damaged
            for digest, places in found.places.items():
                findings.places[digest] += places
            advance(1)
    return findings


def _check(rows: list[Sample], decode: Decode) -> Findings:
    """The samples of one file or folder."""
    path, found = rows[0].path, Findings()
    try:
        if path.is_dir():
            frames = ((str(path), name, (path / name).read_bytes()) for name in contents(path)[1])
            _check_frames(frames, decode, found)
        elif rows[0].details.get("member"):
            _check_frames(_tarball_frames(path, {row.details.get("member") for row in rows}), decode, found)
        else:
            found.places[_check_file(path, rows, decode)].append(str(path))
    except FileNotFoundError:
        found.damaged.append((str(path), "the file does not exist"))
    except UNREADABLE as error:
        found.damaged.append((str(path), str(error)))
    return found


def _check_file(path: Path, rows: list[Sample], decode: Decode) -> str:
    """Gives the hash of a sound file, and raises on another."""
    if not path.stat().st_size:
        raise BadSample("the file is empty")
    suffix = path.suffix.lower()
    if suffix in VIDEO_SUFFIXES:
        _check_video(path, rows)
    elif suffix in EMBEDDING_SUFFIXES:
        _check_embeddings(path)
    else:
        decode(bz2.decompress(path.read_bytes()) if suffix == ".bz2" else path.read_bytes())
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_128).hexdigest()


def _check_video(path: Path, rows: list[Sample]) -> None:
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
    frames = 0
    while capture.grab():
        frames += 1
    capture.release()
    if not frames:
        raise BadSample("the video is damaged or in an unknown format")
    needed = max(int(float(row.details.get("last_frame") or 0)) for row in rows)
    if needed > frames:
        raise BadSample(f"the video has {frames} frames, but a sample runs to frame {needed}")


def _check_embeddings(path: Path) -> None:
    with path.open("rb") as stream:
        loaded = np.load(stream, allow_pickle=False)
        for array in [loaded] if isinstance(loaded, np.ndarray) else loaded.values():
            if not array.size:
                raise BadSample("an array in it is empty")


def _tarball_frames(path: Path, members: set[object]) -> Iterator[tuple[str, str, bytes]]:
    with tarfile.open(path) as tarball:
        for member in tarball:
            folder, _, name = member.name.rpartition("/")
            if folder in members and member.isfile() and (stream := tarball.extractfile(member)):
                yield f"{path}/{folder}", name, stream.read()


def _check_frames(frames: Iterator[tuple[str, str, bytes]], decode: Decode, found: Findings) -> None:
    """Takes (folder, name, bytes). Sequences are compared whole, as single frames may well be the same."""
    digests = defaultdict(list)
    for folder, name, data in frames:
        if name.lower().endswith(IMAGE_SUFFIXES) and not name.startswith("."):
            digests[folder].append(xxhash.xxh3_128_digest(data))
            try:
                decode(data)
            except BadSample as error:
                found.damaged.append((f"{folder}/{name}", str(error)))
    if not digests:
        raise BadSample("there are no frames in it")
    for folder, own in digests.items():
        found.places[xxhash.xxh3_128_hexdigest(b"".join(sorted(own)))].append(folder)
