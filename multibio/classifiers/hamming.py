"""Masked Hamming distance of iris codes, with a search over rotations (Daugman 2004).

The score is (1 − 2 × distance) × √(bits compared), which is Daugman's (2007) rescaling: agreement on few
bits counts for less. Zero is chance, and higher is more alike.
"""

from typing import Self

import joblib
import numba
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from multibio.classifiers.popcount import LANES, count_bits
from multibio.errors import UserError

TILE = 16 * LANES  # references that are compared with every probe while they are in the processor's cache
PROBES_PER_TASK = 16


class Hamming(ClassifierMixin, BaseEstimator):
    """Takes uint8 codes (n, bits or mask, columns, bytes). An identity scores as its best code does."""

    def __init__(self, rotation: int, sectors: int, slack: int, stride: int) -> None:
        self.rotation = rotation
        self.sectors = sectors
        self.slack = slack
        self.stride = stride

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self._check(X)
        order = np.argsort(y, kind="stable")
        self.classes_, self.starts_ = np.unique(np.asarray(y)[order], return_index=True)
        self.count_, self.code_shape_ = len(X), X.shape[1:]
        words = self._words(X[order], np.array([0]))[:, :, 0]
        words = np.pad(words, [(0, -len(X) % TILE), (0, 0), (0, 0), (0, 0)])
        tiles = words.reshape(-1, TILE // LANES, LANES, *words.shape[1:])
        self.references_ = _aligned(tiles.transpose(0, 3, 1, 4, 5, 2))
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        if X.shape[1:] != self.code_shape_:
            raise UserError(f"Iris codes of shape {X.shape[1:]} cannot be compared with {self.code_shape_}.")
        reach = self.rotation + self.slack

        def score(codes: np.ndarray) -> np.ndarray:
            scores = _scores(self._words(codes, np.arange(-reach, reach + 1)), self.references_, self.slack)
            return scores[:, : self.count_]

        tasks = (joblib.delayed(score)(X[i : i + PROBES_PER_TASK]) for i in range(0, len(X), PROBES_PER_TASK))
        threads = min(joblib.cpu_count(), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
        scores = np.concatenate(joblib.Parallel(threads, backend="threading")(tasks))
        return (
            scores if len(self.classes_) == self.count_ else np.maximum.reduceat(scores, self.starts_, axis=1)
        )

    def _words(self, codes: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        """uint64 (code, sector, shift, word, bits or mask)."""
        count, _, columns, depth = codes.shape
        kept = np.arange(0, columns, self.stride).reshape(self.sectors, 1, -1)
        size = kept.shape[2] * depth
        padded = np.zeros((count, 2, self.sectors, len(shifts), size + -size % 8), np.uint8)
        padded[..., :size] = codes.take((kept + shifts[:, None]) % columns, axis=2).reshape(
            *padded.shape[:-1], size
        )
        return np.stack(list(padded.view(np.uint64).swapaxes(0, 1)), axis=-1)

    def _check(self, X: np.ndarray) -> None:
        if X.dtype != np.uint8 or X.ndim != 4 or X.shape[1] != 2:
            raise UserError(
                "The Hamming matcher takes iris codes. Use it with extractor/iris=iris_code, "
                "and for that modality alone: classifier/iris=hamming."
            )
        columns = X.shape[2]
        for name, least in {"rotation": 0, "sectors": 1, "slack": 0, "stride": 1}.items():
            value = getattr(self, name)
            if not isinstance(value, int) or not least <= value <= columns // 2:
                raise UserError(
                    f"The matcher's {name} must be whole, from {least} to {columns // 2}, not {value!r}."
                )
        if columns % (self.sectors * self.stride):
            raise UserError(
                f"The matcher's sectors × stride ({self.sectors} × {self.stride}) must divide the "
                f"{columns} columns of the code."
            )


def _aligned(words: np.ndarray) -> np.ndarray:
    """A contiguous copy in which no vector straddles two cache lines."""
    memory = np.empty(words.size + LANES, np.uint64)
    aligned = memory[-memory.ctypes.data // 8 % LANES :][: words.size].reshape(words.shape)
    aligned[:] = words
    return aligned


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _scores(probes: np.ndarray, references: np.ndarray, slack: int) -> np.ndarray:
    count, sectors, shifts = probes.shape[:3]
    scores = np.empty((count, len(references), TILE), np.float32)
    agreement = np.empty((sectors, shifts, TILE), np.float32)
    compared = np.empty_like(agreement)
    for tile in range(len(references)):
        for probe in range(count):
            for sector in range(sectors):
                for block in range(TILE // LANES):
                    for shift in range(shifts):
                        count_bits(  # type: ignore[call-arg]
                            probes[probe, sector, shift],
                            references[tile, sector, block],
                            agreement[sector, shift, block * LANES :],
                            compared[sector, shift, block * LANES :],
                        )
            _best_rotation(agreement, compared, slack, scores[probe, tile])
    return scores.reshape(count, -1)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _best_rotation(agreement: np.ndarray, compared: np.ndarray, slack: int, best: np.ndarray) -> None:
    """At each rotation, every sector takes its best agreement within `slack` columns of it."""
    sectors, shifts, _ = agreement.shape
    local, total, bits = np.empty(TILE, np.float32), np.empty(TILE, np.float32), np.empty(TILE, np.float32)
    best[:] = np.finfo(np.float32).min
    for rotation in range(slack, shifts - slack):
        total[:], bits[:] = 0, 0
        for sector in range(sectors):
            local[:] = np.finfo(np.float32).min
            for shift in range(rotation - slack, rotation + slack + 1):
                for i in range(TILE):
                    local[i] = max(local[i], agreement[sector, shift, i])
            for i in range(TILE):
                total[i] += local[i]
                bits[i] += compared[sector, rotation, i]
        for i in range(TILE):
            best[i] = max(best[i], total[i] / np.sqrt(max(bits[i], np.float32(1))))
