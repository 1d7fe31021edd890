"""The faces of SDUMLA-HMT (Yin, Liu and Sun 2011), read as one folder a person."""

from dataclasses import dataclass
from pathlib import Path

from multibio.datasets.catalogue import missing
from multibio.datasets.listing import IMAGE_SUFFIXES, folder_of, walk
from multibio.values.samples import Sample, Samples, Source

PEOPLE = 106


@dataclass(frozen=True)
class SdumlaFace:
    root: str | Path

    def read(self) -> Samples:
        root = folder_of(self.root)
        images = [
            (*folder.relative_to(root).parts, name)
            for folder, files in walk(root)
            for name in files
            if name.lower().endswith(IMAGE_SUFFIXES)
        ]
        depth = _depth_of_people(images)
        rows = []
        for parts in images:
            if len(parts) > depth + 1:
                person = f"sdumla_face/{parts[depth].lower()}"
                name = "/".join(parts[depth + 1 :]).lower()
                rows.append(Sample(f"{person}/{name}", "face", root.joinpath(*parts), person, person, ""))
        if not rows:
            raise missing("sdumla_face", root)
        people = len({row.person for row in rows})
        oddities = (
            [] if people == PEOPLE else [f"{people} people's folders are here; the publisher has {PEOPLE}."]
        )
        if loose := len(images) - len(rows):
            oddities.append(f"Passed over {loose} images that lie in no person's folder.")
        return Samples.of(rows, Source("sdumla_face", people >= PEOPLE, oddities=tuple(oddities)))


def _depth_of_people(images: list[tuple[str, ...]]) -> int:
    """The first level with several folders of images, or else the last level."""
    levels = max(map(len, images), default=1) - 1
    for depth in range(levels):
        if len({parts[depth] for parts in images if len(parts) > depth + 1}) > 1:
            return depth
    return max(levels - 1, 0)
