"""The eyelids, as parabolas found by a Hough transform (Wildes 1997)."""

from typing import NamedTuple

import cv2
import numpy as np

from multibio.modalities.iris_circles import shrink
from multibio.modalities.iris_contour import Circle, sample
from multibio.modalities.iris_hough import peak, vote_for_curves

ACROSS = np.linspace(-1.1, 1.1, 45)  # in iris radii, as are the lengths below
SLOPES_AND_BENDS = np.array(
    [(slope, bend) for slope in np.linspace(-0.3, 0.3, 15) for bend in np.linspace(0.04, 0.4, 10)]
)
NEAREST, FARTHEST = 0.3, 1.2
# The edge that is found is that of the bright skin. The lid's rim and the roots of its lashes lie inside it.
UPPER_RIM, LOWER_RIM = 0.12, 0.04


class Eyelid(NamedTuple):
    x: float
    y: float
    slope: float
    bend: float

    def height_at(self, x: np.ndarray) -> np.ndarray:
        return self.y + self.slope * (x - self.x) + self.bend * (x - self.x) ** 2


def find_eyelids(eye: np.ndarray, pupil: Circle, limbus: Circle) -> tuple[Eyelid, Eyelid]:
    """The upper and the lower lid."""
    lashless = cv2.morphologyEx(shrink(eye, 2), cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8))
    half = cv2.GaussianBlur(lashless.astype(np.float32), (0, 0), sigmaX=2, sigmaY=1)
    return _find_eyelid(half, pupil, limbus, -1, UPPER_RIM), _find_eyelid(half, pupil, limbus, 1, LOWER_RIM)


def _find_eyelid(half: np.ndarray, pupil: Circle, limbus: Circle, side: int, rim: float) -> Eyelid:
    radius = limbus.radius
    distances = np.arange(0, FARTHEST * radius, 2)
    x, y = np.broadcast_arrays(limbus.x + radius * ACROSS[:, None], limbus.y + side * distances)
    edges = np.gradient(sample(half, x / 2 - 0.25, y / 2 - 0.25), axis=1)
    edges = np.tanh(edges / (2 * np.abs(edges).mean() + 1e-3))
    edges[np.hypot(x - pupil.x, y - pupil.y) < pupil.radius + 8] = 0
    edges[np.abs(np.hypot(x - limbus.x, y - limbus.y) - radius) < 6] = 0
    shapes = np.rint(radius / 2 * SLOPES_AND_BENDS @ np.array([ACROSS, -(ACROSS**2)])).astype(np.int64)
    votes = vote_for_curves(edges, shapes)
    votes[:, distances < NEAREST * radius] = -np.inf
    # Ties go outwards: where nothing shows, nothing is covered.
    shape, index = peak(votes + 1e-4 * distances)
    slope, bend = SLOPES_AND_BENDS[shape]
    return Eyelid(
        limbus.x, limbus.y + side * (distances[index] - rim * radius), side * slope, -side * bend / radius
    )
