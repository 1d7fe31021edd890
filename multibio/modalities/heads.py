"""Square crops, and where a walker's head is."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.polynomial import Polynomial
from scipy.ndimage import gaussian_filter1d, median_filter

from multibio.modalities.walks import Walk

HEAD_HEIGHT = 0.14  # of the body's


class Square(NamedTuple):
    """A centre and a side, in pixels from the picture's top left corner."""

    x: float
    y: float
    side: float

    @classmethod
    def around(cls, box: np.ndarray) -> "Square":
        left, top, right, bottom = map(float, box[:4])
        return cls((left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top))

    def scaled(self, factor: float) -> "Square":
        return self._replace(side=self.side * factor)

    def within(self, height: int, width: int) -> "Square":
        """Moved, and shrunk if need be, to lie inside a picture."""
        half = min(self.side, height, width) / 2
        return Square(min(max(self.x, half), width - half), min(max(self.y, half), height - half), 2 * half)

    def cut_from(self, image: np.ndarray, height: int, width: int) -> np.ndarray:
        """Bicubic, to a fraction of a pixel: a head may be ten pixels high. Edges are repeated."""
        across, down = self.side / width, self.side / height
        if (step := int(min(across, down))) > 1:  # the warp alone would alias
            image = cv2.blur(image, (step | 1, step | 1))
        left, top = self.x + (across - self.side - 1) / 2, self.y + (down - self.side - 1) / 2
        source = np.array([[across, 0, left], [0, down, top]])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, source, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def heads_of(walk: Walk) -> list[Square]:
    """The head, from crown to chin, in each frame of the walk."""
    top, bottom = walk.extents.T.astype(float)
    frames = np.array(walk.frames)
    # The body's height and its course change smoothly, whatever the legs do and the silhouette loses.
    side = HEAD_HEIGHT * Polynomial.fit(frames, bottom - top, 2)(frames)
    across = np.array([figure.centre_of_top(HEAD_HEIGHT * 0.85) + 0.5 for figure in walk.figures])
    course = Polynomial.fit(frames, across, 2)(frames)
    x = course + median_filter(across - course, 3, mode="nearest")
    y = gaussian_filter1d(top, 1, mode="nearest") + side / 2
    return [Square(*head) for head in zip(x, y, side, strict=True)]
