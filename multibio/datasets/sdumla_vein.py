"""The finger veins of SDUMLA-HMT: 106 people, six fingers, six images (Yin, Liu and Sun 2011)."""

from dataclasses import dataclass
from pathlib import Path

from multibio.datasets.listing import counted, find, folder_of
from multibio.values.samples import Sample, Samples

IMAGES = 3816
DUPLICATES = [("002/right_index/1", "002/right_index/2"), ("026/right_ring/2", "026/right_ring/3")]


@dataclass(frozen=True)
class SdumlaVein:
    root: str | Path

    def read(self) -> Samples:
        root = folder_of(self.root)
        rows = []
        for path, name in find(root, r"(\d{3})/(left|right)/(index|middle|ring)_(\d)\.bmp"):
            person = f"sdumla_vein/{name[1]}"
            finger = f"{person}/{name[2]}_{name[3]}"
            details = {"number": int(name[1]), "sitting": 1, "roi": False}
            rows.append(Sample(f"{finger}/{name[4]}", "vein", path, finger, person, "", details))
        here = {row.id.partition("/")[2] for row in rows}
        oddities = [
            f"{first} and {second} are the same image in the publisher's set. Both are listed."
            for first, second in DUPLICATES
            if first in here and second in here
        ]
        return counted("sdumla_vein", root, rows, IMAGES, oddities)
