"""FERET's frontal b series: `ba`, `bj` (another expression) and `bk` (other light) of 200 people."""

from dataclasses import dataclass
from pathlib import Path

from multibio.datasets.listing import counted, find, folder_of
from multibio.values.samples import Sample, Samples

IMAGES = 600
NAME = (
    r"(?P<person>\d{5})(?P<colour>_\d{6}_)?(?P<partition>b[ajk])(?:\d{3}[a-z]*_\d{6}|_[a-z]+)?"
    r"\.(?:tiff?|ppm|pgm|png|jpg)(?:\.bz2)?"
)
REDUCED = {"smaller", "thumbnails"}  # the colour release repeats its images in these folders


@dataclass(frozen=True)
class FERET:
    root: str | Path

    def read(self) -> Samples:
        root = folder_of(self.root)
        found = [
            (path, name)
            for path, name in find(root, NAME)
            if REDUCED.isdisjoint(part.lower() for part in path.relative_to(root).parts)
        ]
        # The two releases need not give a person the same number, so they are never mixed.
        release = [(path, name) for path, name in found if not name["colour"]] or found
        rows: dict[str, Sample] = {}
        for path, name in release:  # in order of name, so x.tif comes before x.tif.bz2
            person, partition = f"feret/{name['person']}", name["partition"]
            row = Sample(f"{person}/{partition}", "face", path, person, person, "", {"partition": partition})
            rows.setdefault(row.id, row)
        spare = len(found) - len(rows)
        oddities = [f"Passed over {spare} further copies, in another format or release."] if spare else []
        return counted("feret", root, list(rows.values()), IMAGES, oddities)
