"""Own data laid out as `DIR/<modality>/<subject>/<files>`."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from multibio.datasets.listing import IMAGE_SUFFIXES, contents, some, walk
from multibio.errors import UserError
from multibio.values.samples import EMBEDDING_SUFFIXES, VIDEO_SUFFIXES, Sample, Source

LAYOUT = "DIR/<modality>/<subject>/<files>, such as face/alice/1.png"
USUAL_MODALITIES = frozenset({"face", "gait", "iris", "vein"})


def read_subject_folders(root: Path) -> tuple[list[Sample], Source]:
    """The samples in natural order: 2.png comes before 10.png."""
    rows, passed_over = [], []
    for modality_folder in contents(root)[0]:
        modality = modality_folder.lower()
        subject_folders, loose = contents(root / modality_folder)
        passed_over += [f"{modality_folder}/{name}" for name in loose]
        for subject_folder in subject_folders:
            # macOS spells accents in two code points, and other systems in one.
            subject = unicodedata.normalize("NFC", subject_folder)
            home = root / modality_folder / subject_folder
            for name, usable in sorted(_names(home, modality), key=lambda found: _natural(found[0])):
                if usable:
                    rows.append(
                        Sample(
                            f"custom/{modality}/{subject}/{name}", modality, home / name, subject, subject, ""
                        )
                    )
                else:
                    passed_over.append(f"{modality_folder}/{subject_folder}/{name}")
    if not rows:
        seen = f" Passed over: {some(passed_over, 3)}." if passed_over else ""
        raise UserError(f"{root} has no images, videos or embeddings laid out as {LAYOUT}.{seen}")
    swapped = [row for row in rows if row.identity.lower() in USUAL_MODALITIES]
    if swapped and USUAL_MODALITIES.isdisjoint(row.modality for row in rows):
        raise UserError(
            f"{swapped[0].path} has the modality one level too deep. The layout is {LAYOUT}. "
            "Name the folder that holds the modalities, or list the files in a manifest."
        )
    oddities = [f"Passed over files of another kind, or in no subject's folder: {some(passed_over)}."]
    return rows, Source("custom", oddities=tuple(oddities) if passed_over else ())


def _names(home: Path, modality: str) -> Iterator[tuple[str, bool]]:
    """Each file or folder of silhouettes under a subject's folder, and whether it is a sample."""
    for folder, files in walk(home):
        inside = folder.relative_to(home)
        if modality == "gait" and folder != home:
            others = [name for name in files if not name.lower().endswith(IMAGE_SUFFIXES)]
            if len(others) < len(files):
                yield inside.as_posix(), True
            files = others
        for name in files:
            yield (
                (inside / name).as_posix(),
                name.lower().endswith(IMAGE_SUFFIXES + VIDEO_SUFFIXES + EMBEDDING_SUFFIXES),
            )


def _natural(name: str) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())]
