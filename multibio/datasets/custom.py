"""A researcher's own data: folders by modality and subject, or a manifest."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from multibio.datasets.listing import folder_of, some
from multibio.datasets.manifest import read_manifest
from multibio.datasets.subject_folders import read_subject_folders
from multibio.errors import UserError
from multibio.values.samples import Sample, Samples


@dataclass(frozen=True)
class Custom:
    root: str | Path | None
    manifest: str | Path | None

    def read(self) -> Samples:
        root = None if self.root is None else folder_of(self.root)
        if root and not root.is_dir():
            raise UserError(
                f"{root} is not a folder. Give a folder as dataset.root, and a CSV as dataset.manifest."
            )
        if self.manifest is not None:
            manifest = folder_of(self.manifest)
            rows, source = read_manifest(manifest, root or manifest.parent)
        elif root:
            rows, source = read_subject_folders(root)
        else:
            raise UserError(
                "Name your data: dataset.root=DIR for DIR/<modality>/<subject>/<files>, "
                "or dataset.manifest=FILE.csv."
            )
        oddities = (*source.oddities, *_subject_oddities(rows))
        return Samples.of(_numbered(rows), replace(source, oddities=oddities))


def _numbered(rows: list[Sample]) -> list[Sample]:
    """Give each sample its place, from 0, among its subject's samples of that modality."""
    seen: Counter[tuple[str, str]] = Counter()
    numbered = []
    for row in rows:
        numbered.append(replace(row, details={**row.details, "order": seen[row.identity, row.modality]}))
        seen[row.identity, row.modality] += 1
    return numbered


def _subject_oddities(rows: list[Sample]) -> list[str]:
    subjects = {row.identity for row in rows}
    oddities = []
    for modality in sorted({row.modality for row in rows}):
        if lacking := subjects - {row.identity for row in rows if row.modality == modality}:
            oddities.append(f"Subjects without a {modality} sample: {some(sorted(lacking))}.")
    spellings = defaultdict(list)
    for subject in sorted(subjects):
        spellings[subject.casefold().lstrip("0")].append(subject)
    if alike := [" and ".join(names) for names in spellings.values() if len(names) > 1]:
        oddities.append(
            f"These count as different subjects, though their names are nearly the same: {some(alike)}."
        )
    return oddities
