"""dataset → Samples."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from multibio.cache.keys import content_digest, digest
from multibio.cores import cores
from multibio.errors import UserError
from multibio.pipeline.cell import Config
from multibio.pipeline.stage import build
from multibio.pipeline.workbench import Workbench
from multibio.values.results import Status
from multibio.values.samples import EMBEDDING_SUFFIXES, Reader, Samples

PLACE_IN_FILE = ("first_frame", "last_frame", "part", "parts", "member", "key", "row")


@dataclass(frozen=True, eq=False)
class Data:
    """One data set, with a digest of each sample's content."""

    samples: Samples
    contents: list[str]

    @cached_property
    def table(self) -> pd.DataFrame:
        table = self.samples.table
        return table.assign(source=table.index, original=self.contents, owner=table["person"])

    @cached_property
    def modalities(self) -> list[str]:
        return sorted({sample.modality for sample in self.samples.rows})

    @cached_property
    def fingerprint(self) -> str:
        return digest(
            [(row.id, row.identity, row.person, row.capture) for row in self.samples.rows], self.contents
        )

    @property
    def name(self) -> str:
        return "+".join(source.name for source in self.samples.sources)

    @property
    def status(self) -> Status:
        if any(source.synthetic for source in self.samples.sources):
            return "synthetic"
        return "complete" if all(source.complete for source in self.samples.sources) else "partial_data"

    @cached_property
    def kinds(self) -> dict[str, str]:
        """For each modality, the name under which its preprocessing and extractor are configured."""
        raw = {row.modality for row in self.samples.rows if row.path.suffix.lower() not in EMBEDDING_SUFFIXES}
        return {modality: modality if modality in raw else "embedding" for modality in self.modalities}


def is_chimeric(dataset: Config) -> bool:
    """A chimeric data set has no reader of its own, but one for each modality."""
    return "_target_" not in dataset


def read(dataset: Config, modalities: list[str] | None, bench: Workbench) -> dict[str, Data]:
    """The data set behind each modality that is asked for; by default, behind all."""
    if is_chimeric(dataset):
        if not (known := sorted(dataset)):
            raise UserError("Name the data sets to pair, as in dataset/face=orl dataset/iris=casia_iris.")
        found = {name: _read(dataset[name], bench) for name in known if name in (modalities or known)}
        for name, data in found.items():
            if name not in data.modalities:
                raise UserError(f"dataset/{name} is {data.name}, which has no {name} samples.")
    else:
        data = _read(dataset, bench)
        known = data.modalities
        found = {name: data for name in known if name in (modalities or known)}
    if unknown := set(modalities or ()) - set(known):
        raise UserError(f"The data has no modality '{min(unknown)}'. It has: {', '.join(known)}.")
    return found


def _read(reader: Config, bench: Workbench) -> Data:
    def compute() -> Data:
        with bench.timing("reading"):
            built: Reader = build(reader)
            samples = built.read()
            paths = list(dict.fromkeys(row.path for row in samples.rows))
            with ThreadPoolExecutor(cores()) as threads:
                files = dict(zip(paths, threads.map(content_digest, paths), strict=True))
            contents = []
            for row in samples.rows:
                place = [str(row.details.get(name, "")) for name in PLACE_IN_FILE]
                contents.append(digest(files[row.path] or row.id, place))
            return Data(samples, contents)

    return bench.once(("data", json.dumps(reader)), compute)
