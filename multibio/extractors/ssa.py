"""One-dimensional singular spectrum analysis (Golyandina, Nekrutkin and Zhigljavsky 2001)."""

from collections.abc import Sequence
from functools import lru_cache, reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def reconstruct(signal: np.ndarray, window: int, components: Sequence[int]) -> np.ndarray:
    """The sum of the signal's components, numbered from 1, the strongest. All of them sum to the signal."""
    trajectory = np.ascontiguousarray(sliding_window_view(signal, window).T)
    eigenvectors = np.linalg.eigh(trajectory @ trajectory.T).eigenvectors
    # Summing the antidiagonals of a rank-one matrix is a convolution of its two vectors.
    chosen = (eigenvectors[:, -number] for number in components)
    sums = reduce(np.add, (np.convolve(vector @ trajectory, vector) for vector in chosen))
    return sums / _antidiagonal_lengths(*trajectory.shape)


@lru_cache(8)
def _antidiagonal_lengths(rows: int, columns: int) -> np.ndarray:
    return np.convolve(np.ones(rows), np.ones(columns))
