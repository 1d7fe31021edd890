"""Reading the `.npz` files that `write_scores` makes."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from multibio.errors import UserError
from multibio.scorefiles.columns import PROBE, PROBE_COLUMNS, REFERENCE_COLUMNS, SCORE
from multibio.scorefiles.limits import check_bytes, check_trials
from multibio.values.scores import Scores, Side


def read_archive(path: Path) -> Scores:
    try:
        with ZipFile(path) as packed:
            check_bytes(path, sum(member.file_size for member in packed.infolist()))
        with np.load(path, allow_pickle=False) as archive:
            scores = _unpacked(dict(archive))
    except (BadZipFile, EOFError, KeyError, MemoryError, TypeError, ValueError, zlib.error):
        raise UserError(
            f"{path} is damaged, or is not a score archive that multibio wrote. Give the scores as text."
        ) from None
    check_trials(path, scores.values.size)
    return scores


def _unpacked(arrays: dict[str, np.ndarray]) -> Scores:
    values = arrays[SCORE]
    genuine = np.unpackbits(arrays["genuine_bits"])[: values.size].reshape(values.shape).view(bool)
    _require(values.dtype.kind in "fiu")
    if PROBE not in arrays:
        return Scores(values.ravel(), genuine.ravel())
    sides = [Side(*(arrays[name] for name in names)) for names in (PROBE_COLUMNS, REFERENCE_COLUMNS)]
    _require(all(column.shape == (len(side),) for side in sides for column in side.columns))
    probes, references = sides
    if "pairs" not in arrays:
        _require(values.shape == (len(probes), len(references)))
        return Scores(values, genuine, probes, references)
    rows, columns = pairs = arrays["pairs"]
    _require(pairs.dtype.kind == "i" and rows.shape == values.shape == (values.size,))
    _require(pairs.min() >= 0 and rows.max() < len(probes) and columns.max() < len(references))
    return Scores(values, genuine, probes, references, (rows, columns))


def _require(condition: bool | np.bool_) -> None:
    if not condition:
        raise ValueError
