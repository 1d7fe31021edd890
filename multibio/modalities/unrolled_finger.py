"""A finger aligned by its edges and unrolled as a cylinder (after Huang et al. 2010).

Every column runs from one edge to the other in equal steps of angle. The finger's tilt, bend and taper
are gone, and a roll about its axis becomes a plain shift up or down, which a matcher can search.
"""

import cv2
import numpy as np
from numpy.polynomial import Polynomial

from multibio.errors import BadSample
from multibio.modalities.images import resize, shrunk
from multibio.modalities.vein import LEAST_STRENGTH, SEARCH_SIDE, Edges, FingerVein, strongest_path
from multibio.values.images import Prepared

HALF_ANGLE = 1.2  # radians of the cylinder on each side of the centre line
INNER_SHARE = 0.92  # of the finger's width; light leaks round the edges
END_MARGIN = 0.045  # of the image's length; the scanner's frame shows at both ends
SURE_EDGE = 1.0  # a stronger contrast than this counts no more
EDGE_WIDTH = 6  # pixels
STRAY_PIXELS = 1.5  # points further than this from the fitted curve lose their weight


class UnrolledFinger(FingerVein):
    """An image that already is a ROI has no edges to go by, and is only resized."""

    def _cropped(self, image: np.ndarray) -> Prepared:
        if min(image.shape) < 32 or max(image.shape) > 8 * min(image.shape):
            raise BadSample("the image is too small or too narrow to show a finger's edges")
        small = shrunk(image, SEARCH_SIDE)[0][..., 0]
        views = [(inner_edges(view), view) for view in (small, np.rot90(small))]
        edges, view = max(views, key=lambda pair: pair[0].strength)
        if edges.strength < LEAST_STRENGTH or np.median(edges.lower - edges.upper) < 8:
            raise BadSample("no finger was found; if the image already is a ROI, set `roi` to true")
        # The source is sampled at its own resolution or finer, and then shrunk without aliasing.
        source = image if view is small else np.rot90(image)
        scale = max(1.0, 2 * self.size[1] / view.shape[1])
        source = shrunk(source, round(scale * max(view.shape)))[0]
        scale = source.shape[1] / view.shape[1]
        grid = _cylinder(edges, *source.shape[:2])
        x, y = (grid + 0.5) * scale - 0.5
        sheet = cv2.remap(source, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        preview = view.copy()
        outline = np.concatenate([grid[:, 0].T, grid[:, -1].T[::-1]])
        cv2.polylines(preview, [np.rint(outline).astype(np.int32)], True, (255,))
        return Prepared(resize(sheet, *self.size), counts={"fingers unrolled": 1}, preview=preview)


def inner_edges(image: np.ndarray) -> Edges:
    """The first falls in brightness on the way out from the middle, as light may leak in beyond them."""
    smooth = cv2.GaussianBlur(np.sqrt(image, dtype=np.float32), (5, 5), 1)
    rise = cv2.Sobel(smooth, cv2.CV_32F, 0, 1, scale=1 / 8)
    rows, light = len(image), image.mean(axis=1)
    centre = np.average(np.arange(rows), weights=(light - light.min()) ** 2 + 1e-9)
    middle = int(np.clip(centre, rows / 4, rows * 3 / 4))
    (up, above), (down, below) = _first_fall(rise[:middle][::-1]), _first_fall(-rise[middle:])
    return Edges(middle - 1 - up, middle + down, min(above, below))


def _first_fall(fall: np.ndarray) -> tuple[np.ndarray, float]:
    strength = np.minimum(fall, SURE_EDGE)
    strength[EDGE_WIDTH:] -= np.maximum.accumulate(strength.clip(0))[:-EDGE_WIDTH]
    path = strongest_path(strength)
    return path, float(fall[path, np.arange(len(path))].mean())


def _curve(edge: np.ndarray) -> Polynomial:
    """A cubic that passes by the stretches where the path followed something else."""
    x, weights = np.arange(len(edge)), np.ones(len(edge))
    for _ in range(6):
        curve = Polynomial.fit(x, edge, 3, w=weights)
        weights = (1 + ((curve(x) - edge) / STRAY_PIXELS) ** 2) ** -0.75
    return curve


def _cylinder(edges: Edges, rows: int, columns: int) -> np.ndarray:
    """The x and y in the image of each point of the sheet: (2, rows, columns)."""
    along = np.linspace(END_MARGIN, 1 - END_MARGIN, columns) * (len(edges.upper) - 1)
    upper, lower = _curve(edges.upper)(along), _curve(edges.lower)(along)
    centre, radius = (upper + lower) / 2, (lower - upper) / 2
    across = INNER_SHARE * np.sin(np.linspace(-HALF_ANGLE, HALF_ANGLE, rows)) / np.sin(HALF_ANGLE)
    offsets = across[:, None] * radius
    tilt = np.polyfit(along, centre, 1)[0]
    return np.stack([along - tilt * offsets, centre + offsets]).astype(np.float32)
