"""CASIA-Iris-Interval, V3 or V4: 249 people. Each eye is an identity."""

from dataclasses import dataclass
from pathlib import Path

from multibio.datasets.listing import counted, find, folder_of
from multibio.values.samples import Sample, Samples

IMAGES_V4, IMAGES_V3 = 2639, 2655


@dataclass(frozen=True)
class CasiaIris:
    root: str | Path

    def read(self) -> Samples:
        root = folder_of(self.root)
        rows = []
        # S1 is Interval; S2 to S6 are the other subsets of the same download.
        for path, name in find(root, r"s1(\d{3})([lr])(\d\d)\.jpg"):
            person, side = f"casia_iris/{name[1]}", name[2].upper()
            eye, details = f"{person}/{side}", {"number": int(name[1]), "eye": side}
            rows.append(Sample(f"{eye}/{name[3]}", "iris", path, eye, person, "", details))
        version = f"This is V4, with {IMAGES_V4:,} images; V3 has {IMAGES_V3:,}."
        return counted("casia_iris", root, rows, IMAGES_V4, [version] if len(rows) == IMAGES_V4 else [])
