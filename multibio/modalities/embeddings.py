"""Feature vectors that the user made elsewhere."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from multibio.errors import BadSample
from multibio.modalities.images import or_failure
from multibio.values.images import Prepared
from multibio.values.samples import Sample


class Embeddings:
    """A file holds one vector, or one a `row`. In an .npz with several arrays, `key` names the array."""

    def prepare(self, samples: Sequence[Sample]) -> list[Prepared]:
        load = cache(_load)

        def vector(sample: Sample) -> Prepared:
            array, row = load(sample.path, sample.details.get("key") or None), sample.details.get("row")
            if row not in (None, ""):
                if array.ndim < 2 or not 0 <= row < len(array):
                    raise BadSample(f"an array of shape {array.shape} has no vector in row {row}")
                array = array[row]
            if array.size == 0 or array.squeeze().ndim > 1:
                raise BadSample(
                    f"an array of shape {array.shape} is not one vector; give the manifest a row column"
                )
            if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
                raise BadSample("the vector holds values that are not finite numbers")
            return Prepared(array.astype(np.float32).ravel())

        return [or_failure(vector, sample) for sample in samples]


def _load(path: Path, key: str | None) -> np.ndarray:
    try:
        found = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(found, np.ndarray):
            return found
        with found:
            if key not in found.files and (key or len(found.files) != 1):
                raise BadSample(
                    f"the manifest's key column must name one of the arrays: {', '.join(found.files)}"
                )
            return found[key or found.files[0]]
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise BadSample(f"cannot read it as an array of numbers: {error}") from error
