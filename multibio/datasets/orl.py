"""The ORL Database of Faces: ten images each of 40 people (Samaria and Harter 1994)."""

from dataclasses import dataclass
from pathlib import Path

from multibio.datasets.listing import counted, find, folder_of
from multibio.values.samples import Sample, Samples

IMAGES = 400


@dataclass(frozen=True)
class ORL:
    root: str | Path

    def read(self) -> Samples:
        root = folder_of(self.root)
        rows = []
        for path, name in find(root, r"s(\d\d?)/(\d\d?)\.(?:pgm|png)"):
            person = f"orl/s{int(name[1])}"
            rows.append(Sample(f"{person}/{int(name[2])}", "face", path, person, person, ""))
        return counted("orl", root, rows, IMAGES)
