"""Score files: CSV that bob reads, or a compact NumPy archive. Both lose nothing."""

from pathlib import Path

import numpy as np

from multibio.errors import UserError
from multibio.scorefiles.columns import GENUINE, PROBE_COLUMNS, REFERENCE_COLUMNS, SCORE
from multibio.values.scores import Scores

TRIALS_AT_ONCE = 1 << 21


def write_scores(scores: Scores, path: Path | str) -> None:
    """The suffix, `.csv` or `.npz`, picks the format."""
    path = Path(path)
    writer = {".csv": _write_csv, ".npz": _write_npz}.get(path.suffix.lower())
    if writer is None:
        raise UserError(f"Cannot write scores to {path}: end the name in .csv or .npz.")
    path.parent.mkdir(parents=True, exist_ok=True)
    writer(scores, path)


def _sides(scores: Scores) -> list[dict[str, np.ndarray]]:
    if scores.probes is None:
        return []
    return [
        {name: np.asarray(column, dtype=str) for name, column in zip(names, side.columns, strict=True)}
        for names, side in zip((PROBE_COLUMNS, REFERENCE_COLUMNS), scores.sides, strict=True)
    ]


def _write_npz(scores: Scores, path: Path) -> None:
    arrays: dict = {SCORE: scores.values, "genuine_bits": np.packbits(scores.genuine.ravel())}
    for side in _sides(scores):
        arrays |= side
    if scores.pairs is not None:
        arrays["pairs"] = np.stack(scores.pairs).astype(np.int32)
    with path.open("wb") as file:
        np.savez(file, **arrays)


def _write_csv(scores: Scores, path: Path) -> None:
    import polars as pl  # slow to import, and archives do not need it

    sides = [pl.DataFrame(side) for side in _sides(scores)]
    values, genuine = scores.values.ravel(), scores.genuine.ravel()
    with path.open("wb") as file:
        for start in range(0, max(len(values), 1), TRIALS_AT_ONCE):
            trials = np.arange(start, min(start + TRIALS_AT_ONCE, len(values)))
            table = pl.DataFrame({GENUINE: genuine[trials].astype(np.int8), SCORE: values[trials]})
            if sides:
                probes, references = scores.locate(trials)
                table = sides[0][probes].hstack(sides[1][references]).hstack(table)
            table.write_csv(file, include_header=start == 0)
