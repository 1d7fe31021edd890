"""The cropped Extended Yale B: 38 people, 64 lightings (Georghiades et al. 2001, Lee et al. 2005)."""

from dataclasses import dataclass
from pathlib import Path

from multibio.datasets.listing import counted, find, folder_of
from multibio.values.samples import Sample, Samples

IMAGES = 2414
NAME = r"yaleb(?P<person>\d\d)_p00(?:(?P<light>a[+-]\d{3}e[+-]\d\d)|_ambient)\.(?:pgm|png)(?P<bad>\.bad)?"


@dataclass(frozen=True)
class YaleB:
    root: str | Path

    def read(self) -> Samples:
        root = folder_of(self.root)
        rows, ambient, bad = [], 0, 0
        for path, name in find(root, NAME):
            if name["bad"]:
                bad += 1
            elif not name["light"]:
                ambient += 1
            else:
                person = f"yale_b/yaleB{name['person']}"
                rows.append(Sample(f"{person}/{name['light'].upper()}", "face", path, person, person, ""))
        passed_over = {
            "ambient images, which are no samples": ambient,
            "images that the publisher marks .bad": bad,
        }
        oddities = [f"Passed over {count} {what}." for what, count in passed_over.items() if count]
        return counted("yale_b", root, rows, IMAGES, oddities)
