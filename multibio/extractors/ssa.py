"""One-dimensional singular spectrum analysis (Golyandina, Nekrutkin and Zhigljavsky 2001)."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def reconstruct(signal: np.ndarray, window: int, components: Sequence[int]) -> np.ndarray:
    """The sum of the signal's components, numbered from 1, the strongest. All of them sum to the signal."""
    trajectory = np.ascontiguousarray(sliding_window_view(signal, window).T)
    eigenvectors = np.linalg.eigh(trajectory @ trajectory.T).eigenvectors
    # Summing the antidiagonals of a rank-one matrix is a convolution of its two vectors.
    chosen = (eigenvectors[:, -number] for number in components)
    sums = np.sum([np.convolve(vector @ trajectory, vector) for vector in chosen], axis=0)
    place = np.arange(1, len(signal) + 1)
    return sums / np.minimum(np.minimum(place, place[::-1]), min(trajectory.shape))
