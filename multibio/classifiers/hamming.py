"""Masked Hamming distance of iris codes, with a search over rotations (Daugman 2004).

The score is (1 − 2 × distance) × √(bits compared), which is Daugman's (2007) rescaling: agreement on few
bits counts for less. Zero is chance, and higher is more alike.
"""

import numba
import numpy as np

from multibio.classifiers.bit_matcher import BitMatcher
from multibio.classifiers.popcount import LANES, count_bits
from multibio.errors import UserError

TILE = 16 * LANES  # references that are compared with every probe while they are in the processor's cache


class Hamming(BitMatcher):
    """Takes uint8 codes (n, bits or mask, columns, bytes). An identity scores as its best code does."""

    templates = "Iris codes"

    def __init__(self, rotation: int, sectors: int, slack: int, stride: int) -> None:
        self.rotation = rotation
        self.sectors = sectors
        self.slack = slack
        self.stride = stride

    def _references(self, X: np.ndarray) -> np.ndarray:
        words = self._words(X, np.array([0]))[:, :, 0]
        words = np.pad(words, [(0, -len(X) % TILE), (0, 0), (0, 0), (0, 0)])
        tiles = words.reshape(-1, TILE // LANES, LANES, *words.shape[1:])
        return tiles.transpose(0, 3, 1, 4, 5, 2)

    def _score(self, probes: np.ndarray) -> np.ndarray:
        reach = self.rotation + self.slack
        return _scores(self._words(probes, np.arange(-reach, reach + 1)), self.references_, self.slack)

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
        half = columns // 2
        self._check_limits(rotation=(0, half), sectors=(1, half), slack=(0, half), stride=(1, half))
        if columns % (self.sectors * self.stride):
            raise UserError(
                f"The matcher's sectors × stride ({self.sectors} × {self.stride}) must divide the "
                f"{columns} columns of the code."
            )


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
