"""Binary maps of veins, which are valleys in brightness: across one, the profile curves upwards.

Both extractors give bool (n, rows, columns, planes), for the Miura matcher.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import cv2
import numpy as np
from numba import njit

from multibio.errors import UserError
from multibio.extractors.stateless import StatelessExtractor
from multibio.values.images import Rows

CELL = 2  # pixels of the resized image to a side of a map's cell
MAX_CELLS = 256
ROUNDING = 1e-6  # a smaller curvature is float32's noise on a flat, saturated patch
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))  # steps in row and column


class VeinMap(StatelessExtractor, ABC):
    def __init__(self, size: Sequence[int], sigma: float) -> None:
        self.size = size
        self.sigma = sigma

    def transform(self, X: Rows) -> np.ndarray:
        if len(X.shape) != 4:
            raise UserError(f"{type(self).__name__} takes images. Make it the first step of the extractor.")
        match self.size:
            case [int(rows), int(columns)] if 8 <= min(rows, columns) <= max(rows, columns) <= MAX_CELLS:
                pixels = (CELL * columns, CELL * rows)
            case _:
                raise UserError(
                    f"The extractor's size must be [rows, columns], from 8 to {MAX_CELLS}, not {self.size!r}."
                )
        if not isinstance(self.sigma, int | float) or not 0.5 <= self.sigma <= 20:
            raise UserError(f"The extractor's sigma must be a number from 0.5 to 20, not {self.sigma!r}.")
        greys = (image.mean(axis=2, dtype=np.float32) for image in X[:])
        return np.stack([self._map(cv2.resize(grey, pixels, interpolation=cv2.INTER_AREA)) for grey in greys])

    @abstractmethod
    def _map(self, image: np.ndarray) -> np.ndarray: ...


class MaximumCurvature(VeinMap):
    """The centre lines of veins, in one plane (Miura, Nagasaka and Miyatake 2007).

    In each of four directions, the peak of every stretch of positive curvature scores its curvature times
    the stretch's width. Scores with neighbours on both sides are joined, and the stronger half is kept.
    """

    def _map(self, image: np.ndarray) -> np.ndarray:
        slopes, bends = derivatives(image / 255, self.sigma)
        curvatures = np.where(bends > ROUNDING, bends / (1 + slopes**2) ** 1.5, 0)
        centres = np.pad(sum(_centres(curvatures[..., i], *step) for i, step in enumerate(DIRECTIONS)), 2)

        def beside(down: int, right: int) -> np.ndarray:
            return np.maximum(*(np.roll(centres, (k * down, k * right), (0, 1)) for k in (1, 2)))

        joined = np.max([np.minimum(beside(y, x), beside(-y, -x)) for y, x in DIRECTIONS], axis=0)[2:-2, 2:-2]
        veins = joined > (np.median(joined[joined > 0]) if joined.any() else 0)
        return _cells(veins.astype(np.float32))[..., None] > 0


class CurvatureCode(VeinMap):
    """A plane for each of the same four directions, set where the valley is deeper than its row's median.

    Whole valleys, with their direction, survive blur and a change of exposure better than centre lines do.
    """

    DARK = 10  # grey levels added before the logarithm, so that noise in the dark is not blown up
    STREAK = (12, 2)  # pixels along and across; the finger's own shading curves in such long streaks
    CONTRAST = 3  # pixels over which contrast is evened out
    FLOOR = 0.3  # of the median contrast

    def _map(self, image: np.ndarray) -> np.ndarray:
        valleys = derivatives(np.log(image + self.DARK), self.sigma)[1].clip(0)
        valleys -= cv2.GaussianBlur(valleys, (0, 0), self.STREAK[0], sigmaY=self.STREAK[1])
        contrast = cv2.GaussianBlur(np.einsum("yxd,yxd->yx", valleys, valleys), (0, 0), self.CONTRAST)
        cells = _cells(valleys / np.sqrt(contrast + self.FLOOR * np.median(contrast) + 1e-12)[..., None])
        return cells > np.median(cells, axis=1, keepdims=True)


def derivatives(image: np.ndarray, sigma: float) -> tuple[np.ndarray, np.ndarray]:
    """The first and second derivatives of the smoothed image: (height, width, direction) each."""
    smooth = np.pad(cv2.GaussianBlur(image - image.min(), (0, 0), sigma), 1, "reflect", reflect_type="odd")
    rows, columns = (smooth[2:] - smooth[:-2]) / 2, (smooth[:, 2:] - smooth[:, :-2]) / 2
    y, x, xy = rows[:, 1:-1], columns[1:-1], (rows[:, 2:] - rows[:, :-2]) / 2
    yy, xx = np.diff(smooth[:, 1:-1], 2, axis=0), np.diff(smooth[1:-1], 2, axis=1)
    slopes = np.dstack([y, x, (y + x) / 2**0.5, (y - x) / 2**0.5])
    return slopes, np.dstack([yy, xx, (yy + xx) / 2 + xy, (yy + xx) / 2 - xy])


def _cells(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)


@njit(cache=True, nogil=True)
def _centres(curvature: np.ndarray, down: int, right: int) -> np.ndarray:
    rows, columns = curvature.shape
    scores = np.zeros_like(curvature)
    for top in range(rows):
        for left in range(columns):
            y, x = top - down, left - right
            if curvature[top, left] <= 0 or (y >= 0 and 0 <= x < columns and curvature[y, x] > 0):
                continue  # no stretch starts here
            y, x, peak, width = top, left, (top, left), 0
            while y < rows and 0 <= x < columns and curvature[y, x] > 0:
                if curvature[y, x] > curvature[peak]:
                    peak = (y, x)
                y, x, width = y + down, x + right, width + 1
            scores[peak] = curvature[peak] * width
    return scores
