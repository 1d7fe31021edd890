"""Miura matching: the best correlation of two binary vein maps over all shifts (Miura et al. 2004).

A finger also twists and bends, so the map is cut into blocks along it, and each may lie a few rows off the
common shift. A block scores the correlation of the bits that overlap, times the root of the share that
overlaps, since a small overlap agrees more easily by chance. The score is the blocks' mean, 1 at most.
"""

import numba
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from multibio.classifiers.bit_matcher import BitMatcher
from multibio.classifiers.popcount import LANES, count_bits
from multibio.errors import UserError

TILE = 8 * LANES  # references that are scored side by side


class Miura(BitMatcher):
    """Takes bool maps (n, rows, columns, planes). An identity scores as its best map does."""

    templates = "Vein maps"

    def __init__(self, roll: int, shift: int, blocks: int, slack: int) -> None:
        self.roll = roll
        self.shift = shift
        self.blocks = blocks
        self.slack = slack

    def _references(self, X: np.ndarray) -> np.ndarray:
        veins = np.pad(_words(X.swapaxes(1, 2)), [(0, -len(X) % TILE), (0, 0), (0, 0)])
        # With the veins as the mask too, `count_bits` counts the reference's veins and those that both have.
        words = np.stack([veins, veins], axis=-1).reshape(-1, LANES, *veins.shape[1:], 2)
        return np.moveaxis(words, 1, -1)

    def _score(self, probes: np.ndarray) -> np.ndarray:
        rows, columns, planes = self.shape_
        bounds = np.arange(self.blocks + 1) * columns // self.blocks
        starts = bounds + np.arange(2 * self.shift + 1)[:, None]
        inside = self._rolled(np.ones(self.shape_, bool))

        def bits_in_blocks(words: np.ndarray) -> np.ndarray:
            totals = np.pad(np.bitwise_count(words).sum(axis=2).cumsum(axis=1), [(0, 0), (1, 0)])
            return np.diff(totals[:, starts]).astype(np.float32)  # (roll, shift, block)

        overlap = bits_in_blocks(inside).clip(1)
        scores = []
        for veins in map(self._rolled, probes):
            density = bits_in_blocks(veins) / overlap
            variance = density * (1 - density) * np.diff(bounds) * rows * planes
            weight = np.where(variance > 0, variance, np.inf).astype(np.float32) ** -0.5 / self.blocks
            probe = np.stack([veins, inside], axis=-1)
            scores.append(_scores(probe, overlap, density, weight, self.references_, bounds, self.slack))
        return np.stack(scores)

    def _rolled(self, veins: np.ndarray) -> np.ndarray:
        """uint64 (roll, column, word), with `shift` empty columns at both ends."""
        padded = np.pad(veins.swapaxes(0, 1), [(self.shift,) * 2, (self.roll,) * 2, (0, 0)])
        return _words(sliding_window_view(padded, len(veins), axis=1).transpose(1, 0, 3, 2))

    def _check(self, X: np.ndarray) -> None:
        if X.dtype != bool or X.ndim != 4:
            raise UserError(
                "The Miura matcher takes vein maps. Use it with extractor/vein=vein_best or "
                "maximum_curvature, and for that modality alone: classifier/vein=miura."
            )
        rows, columns = X.shape[1:3]
        self._check_limits(roll=(0, rows - 1), shift=(0, columns - 1), blocks=(1, columns), slack=(0, rows))


def _words(columns: np.ndarray) -> np.ndarray:
    """Pack the last two axes, rows and planes, into uint64."""
    packed = np.packbits(np.ascontiguousarray(columns).reshape(*columns.shape[:2], -1), axis=2)
    return np.pad(packed, [(0, 0), (0, 0), (0, -packed.shape[2] % 8)]).view(np.uint64)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _scores(
    probe: np.ndarray,
    overlap: np.ndarray,
    density: np.ndarray,
    weight: np.ndarray,
    references: np.ndarray,
    bounds: np.ndarray,
    slack: int,
) -> np.ndarray:
    rolls, shifts, blocks = overlap.shape
    best = np.full((len(references) * LANES // TILE, TILE), -1, np.float32)
    agreement, veins = np.empty((rolls, TILE), np.float32), np.empty((rolls, TILE), np.float32)
    total, local = np.empty((rolls, TILE), np.float32), np.empty(TILE, np.float32)
    half, one = np.float32(0.5), np.float32(1)
    for tile in range(len(best)):
        for shift in range(shifts):
            total[:] = 0
            for block in range(blocks):
                start, stop = bounds[block], bounds[block + 1]
                for lane in range(0, TILE, LANES):
                    reference = references[(tile * TILE + lane) // LANES, start:stop]
                    for roll in range(rolls):
                        words = probe[roll, start + shift : stop + shift]
                        count_bits(words, reference, agreement[roll, lane:], veins[roll, lane:])  # type: ignore[call-arg]
                for roll in range(rolls):
                    at = (roll, shift, block)
                    per_bit, excess, scale = one / overlap[at], half - density[at], weight[at]
                    for i in range(TILE):
                        covariance = half * agreement[roll, i] + excess * veins[roll, i]
                        variance = max(veins[roll, i] * (one - veins[roll, i] * per_bit), half)
                        agreement[roll, i] = scale * covariance * np.sqrt(one / variance)
                for roll in range(rolls):
                    local[:] = -1
                    for near in range(max(0, roll - slack), min(rolls, roll + slack + 1)):
                        for i in range(TILE):
                            local[i] = max(local[i], agreement[near, i])
                    for i in range(TILE):
                        total[roll, i] += local[i]
            for roll in range(rolls):
                for i in range(TILE):
                    best[tile, i] = max(best[tile, i], total[roll, i])
    return best.ravel()
