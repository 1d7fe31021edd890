"""The region of interest (ROI) of a finger vein image, with the finger lying from left to right.

Each edge of the finger is the path of strongest contrast along it, found by dynamic programming. The
image is turned until the line midway between the edges is level, and cropped inside them. An upright
finger is turned anticlockwise, which puts FV-USM's fingertips on the right, where SDUMLA's are.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from multibio.errors import BadSample
from multibio.modalities.images import ImageModality, checked_size, read_image, resize, shrunk
from multibio.values.images import Prepared
from multibio.values.samples import Sample

SEARCH_SIDE = 320
END_MARGIN = 0.06  # of the finger's length; the scanner's frame shows at both ends
EDGE_MARGIN = 0.04  # of its width; light leaks round the edges
BEND_COST = 0.6  # of a step sideways; keeps an edge straight where the finger fades into the dark
LEAST_STRENGTH = 0.05


class FingerVein(ImageModality):
    """`roi` says whether an image already is a ROI. Without it, an image over twice as long as wide is."""

    def __init__(self, height: int, width: int) -> None:
        self.size = checked_size(height, width)

    def prepare_sample(self, sample: Sample) -> Prepared:
        image = read_image(sample.path, self.colour)
        said = str(sample.details.get("roi")).strip().lower()  # a manifest gives text
        if said in ("true", "yes", "1"):
            return self._ready(image)
        return self._cropped(image) if said in ("false", "no", "0") else self.prepare_image(image)

    def prepare_image(self, image: np.ndarray) -> Prepared:
        return self._ready(image) if max(image.shape) > 2 * min(image.shape) else self._cropped(image)

    def _ready(self, roi: np.ndarray) -> Prepared:
        lying = np.rot90(roi) if roi.shape[0] > roi.shape[1] else roi
        return Prepared(resize(lying, *self.size), counts={"ready ROIs": 1})

    def _cropped(self, image: np.ndarray) -> Prepared:
        if min(image.shape) < 32 or max(image.shape) > 8 * min(image.shape):
            raise BadSample("the image is too small or too narrow to show a finger's edges")
        small, step = shrunk(image, SEARCH_SIDE)
        options = [finger_edges(np.rot90(small[..., 0], turns)) for turns in (0, 1)]
        turns = int(options[1].strength > options[0].strength)
        edges = options[turns]
        if edges.strength < LEAST_STRENGTH:
            raise BadSample("no finger was found; if the image already is a ROI, set `roi` to true")
        corner, along, across = _inner_rectangle(edges)
        length, breadth = (max(1, round(float(np.hypot(*side)) * step)) for side in (along, across))
        source = np.column_stack([along / length, across / breadth, corner + 0.5]) * step - [0, 0, 0.5]
        roi = cv2.warpAffine(
            np.ascontiguousarray(np.rot90(image, turns)),
            source,
            (length, breadth),
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        preview = np.rot90(small[..., 0], turns).copy()
        outline = np.rint([corner, corner + along, corner + along + across, corner + across]).astype(np.int32)
        cv2.polylines(preview, [outline], True, (255,))
        return Prepared(resize(roi, *self.size), counts={"ROIs cropped": 1}, preview=preview)


class Edges(NamedTuple):
    upper: np.ndarray  # a row for each column
    lower: np.ndarray
    strength: float  # of the weaker edge


def finger_edges(image: np.ndarray) -> Edges:
    """Of a finger that lies across the image and is brighter than what is beside it."""
    # The root evens out the contrast of the dark and the bright stretches of an edge.
    rise = cv2.Sobel(
        cv2.GaussianBlur(np.sqrt(image, dtype=np.float32), (5, 5), 1), cv2.CV_32F, 0, 1, scale=1 / 8
    )
    rows = len(image)
    light = (image.mean(axis=1) - image.mean(axis=1).min()) ** 2 + 1e-9
    middle = int(np.clip(np.average(np.arange(rows), weights=light), rows / 4, rows * 3 / 4))
    upper, lower = strongest_path(rise[:middle]), middle + strongest_path(-rise[middle:])
    columns = np.arange(image.shape[1])
    return Edges(upper, lower, float(min(rise[upper, columns].mean(), -rise[lower, columns].mean())))


@njit(cache=True, nogil=True)
def strongest_path(strength: np.ndarray) -> np.ndarray:
    """The row in each column that gives the greatest sum, moving by one row a column at most."""
    rows, columns = strength.shape
    total = np.zeros((columns + 1, rows))
    came_from = np.empty((columns, rows), np.int64)
    for x in range(columns):
        for y in range(rows):
            best, source = total[x, y], y
            for near in (y - 1, y + 1):
                if 0 <= near < rows and total[x, near] - BEND_COST > best:
                    best, source = total[x, near] - BEND_COST, near
            total[x + 1, y], came_from[x, y] = best + strength[y, x], source
    path = np.empty(columns, np.int64)
    path[-1] = total[columns].argmax()
    for x in range(columns - 1, 0, -1):
        path[x - 1] = came_from[x, path[x]]
    return path


def _inner_rectangle(edges: Edges) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The top left corner and the two sides, as (x, y), of the level rectangle between the edges."""
    widths = edges.lower - edges.upper
    finger = np.flatnonzero(widths > 0.6 * np.quantile(widths, 0.75))  # the edges close in at a fingertip
    margin = round(END_MARGIN * len(finger))
    x = finger[margin : len(finger) - margin]
    upper, lower = np.column_stack([x, edges.upper[x]]), np.column_stack([x, edges.lower[x]])
    angle = np.arctan(np.polyfit(x, (upper[:, 1] + lower[:, 1]) / 2, 1)[0])
    along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    left, right = (upper + lower)[[0, -1]] @ along / 2
    top, bottom = np.quantile(upper @ across, 0.9), np.quantile(lower @ across, 0.1)
    if bottom - top < 8:
        raise BadSample("the finger's edges were not found")
    inset = EDGE_MARGIN * (bottom - top)
    return left * along + (top + inset) * across, (right - left) * along, (bottom - top - 2 * inset) * across
