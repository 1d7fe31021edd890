"""Samples → Images."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd
import xxhash

from multibio.cache.code import code_digest
from multibio.cache.keys import digest
from multibio.cache.store import Entry
from multibio.cores import cores
from multibio.errors import UserError
from multibio.pipeline.cell import Cell
from multibio.pipeline.reading import Data
from multibio.pipeline.stage import Stage
from multibio.pipeline.workbench import Workbench
from multibio.progress import progress
from multibio.values.images import Modality
from multibio.values.samples import Sample

CHUNK_SAMPLES = 16


@dataclass(frozen=True, eq=False)
class Images:
    """All samples of one modality of one data set, whatever their roles."""

    data: Data
    modality: str
    stage: Stage
    entry: Entry

    @property
    def key(self) -> str:
        """By the pixels themselves, so that a change which leaves them alone retrains nothing."""
        return self.entry["record"]["digest"]

    @property
    def failures(self) -> dict[str, str]:
        return self.entry["record"]["failures"]

    @property
    def counts(self) -> dict[str, int]:
        return self.entry["record"]["counts"]

    @property
    def rates(self) -> list[str]:
        """A modality's `rates` name pairs of counts, of which the first is a part of the second."""
        counted = [(part, whole) for part, whole in self.entry["record"]["rates"] if self.counts.get(whole)]
        return [f"{p.capitalize()}: {self.counts.get(p, 0) / self.counts[w]:.1%} of {w}." for p, w in counted]

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self.entry["record"]["ids"], dtype=object)


def preprocess(cell: Cell, data: Data, modality: str, bench: Workbench) -> Images:
    stage = Stage.of(cell.part("modality", data.kinds[modality]), bench)

    def compute() -> Images:
        own = [
            pair
            for pair in zip(data.samples.rows, data.contents, strict=True)
            if pair[0].modality == modality
        ]
        key = digest(
            stage.key,
            code_digest([__name__]),
            [(row.id, content, str(dict(row.details))) for row, content in own],
        )
        samples = [row for row, _ in own]
        label = f"Preparing {data.name} {modality}"
        entry = bench.cached("preprocessing", key, lambda: _prepare(stage.build(), samples, label)).value
        return Images(data, modality, stage, entry)

    images = bench.once(("images", stage, data, modality), compute)
    if not len(images.ids):
        name, reason = next(iter(images.failures.items()))
        raise UserError(f"No {modality} sample of {data.name} can be used. The first, {name}: {reason}")
    return images


def _prepare(modality: Modality, samples: list[Sample], label: str) -> Entry:
    record: Entry = {"ids": [], "failures": {}, "counts": Counter(), "rates": getattr(modality, "rates", ())}

    def images() -> Iterator[np.ndarray]:
        pixels, shape = xxhash.xxh3_128(), None
        chunks = list(_chunks(samples))
        threads = ThreadPoolExecutor(cores())
        try:
            with progress(label, len(samples)) as advance:
                for chunk, results in zip(chunks, threads.map(modality.prepare, chunks), strict=True):
                    for sample, result in zip(chunk, results, strict=True):
                        record["counts"].update(result.counts)
                        if result.image is None:
                            record["failures"][sample.id] = result.failure
                            continue
                        if (shape := shape or result.image.shape) != result.image.shape:
                            raise UserError(
                                f"{sample.path} gives values of shape {result.image.shape}, "
                                f"but the samples before it {shape}."
                            )
                        record["ids"].append(sample.id)
                        pixels.update(result.image.tobytes())
                        yield result.image[None]
                    advance(len(chunk))
        finally:
            threads.shutdown(cancel_futures=True)
        record["digest"] = digest(pixels.hexdigest(), shape)

    return {"values": images(), "record": record}  # the record is complete once the images are written


def _chunks(samples: list[Sample]) -> Iterator[list[Sample]]:
    """Chunks that keep the samples of one file together, in an order that ignores where the data lies."""
    first = {sample.path: place for place, sample in reversed(list(enumerate(samples)))}
    chunk: list[Sample] = []
    for _, of_file in groupby(sorted(samples, key=lambda row: first[row.path]), lambda row: row.path):
        chunk += of_file
        if len(chunk) >= CHUNK_SAMPLES:
            yield chunk
            chunk = []
    if chunk:
        yield chunk
