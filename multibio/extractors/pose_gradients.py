"""Histograms of oriented gradients (Dalal and Triggs 2005) of a step's poses, split into shape and motion.

Clothes change the mean outline far more than they change how it moves, and the trunk more than the head
and the legs, so each has a weight.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import normalize

from multibio.errors import UserError
from multibio.extractors.stateless import StatelessExtractor

DIRECTIONS = 12
COLUMNS = 8


class PoseGradients(StatelessExtractor):
    """Takes the channels of the modality `step_poses`. Motion has the weight 1."""

    def __init__(self, bands: Sequence[float], shape: float, cadence: float) -> None:
        self.bands = bands
        self.shape = shape
        self.cadence = cadence

    def transform(self, X: np.ndarray) -> np.ndarray:
        if X.ndim != 4 or X.shape[3] < 4:
            raise UserError("This extractor needs the poses of a step. Add modality/gait=step_poses.")
        if not isinstance(self.bands, Sequence) or not self.bands:
            raise UserError(f"The extractor's bands must be a list such as [1,0.5,1], not {self.bands!r}.")
        return np.array([self._features(image) for image in X], np.float32)

    def _features(self, image: np.ndarray) -> np.ndarray:
        poses = np.moveaxis(image[..., :-1], -1, 0).astype(np.float32)
        cells = _histograms(poses, len(self.bands)) * np.array(self.bands)[:, None]
        mean = cells.mean(axis=0)
        motion = (cells - mean) / np.sqrt(len(poses))
        duration = image[0, 0, -1] / 128 - 1
        return np.concatenate([motion.ravel(), self.shape * mean.ravel(), [self.cadence * duration]])


def _histograms(poses: np.ndarray, rows: int) -> np.ndarray:
    """(poses, directions, rows, columns). Each pose has unit length, after a square root."""
    down, across = np.gradient(poses, axis=(1, 2))
    direction = np.arctan2(down, across)[:, None] * (DIRECTIONS / (2 * np.pi))
    offset = np.abs(direction % DIRECTIONS - np.arange(DIRECTIONS, dtype=np.float32)[:, None, None])
    votes = np.hypot(down, across)[:, None] * np.maximum(0, 1 - np.minimum(offset, DIRECTIONS - offset))
    cells = np.sqrt(_pooling(rows, poses.shape[1]) @ votes @ _pooling(COLUMNS, poses.shape[2]).T)
    return normalize(cells.reshape(len(poses), -1)).reshape(cells.shape)


def _pooling(cells: int, pixels: int) -> np.ndarray:
    """Overlapping Gaussian windows, so that a slight shift changes little."""
    side = pixels / cells
    return np.exp(-2 * ((np.arange(pixels) + 0.5) / side - np.arange(cells)[:, None] - 0.5) ** 2)
