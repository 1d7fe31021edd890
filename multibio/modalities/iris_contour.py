"""An active contour (Kass, Witkin and Terzopoulos 1988) on rays, and the circle that fits it.

The contour's energy is minimised exactly, by dynamic programming (Amini, Weymouth and Jain 1990).
"""

from typing import NamedTuple

import cv2
import numba
import numpy as np


class Circle(NamedTuple):
    x: float
    y: float
    radius: float

    def scaled(self, factor: float) -> "Circle":
        """The same circle in an image that is resized by `factor`."""
        return Circle((self.x + 0.5) * factor - 0.5, (self.y + 0.5) * factor - 0.5, self.radius * factor)

    def points(self, angles: np.ndarray, offsets: np.ndarray | float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """x and y at `offsets` outside the circle. Angles run clockwise on the screen from three o'clock."""
        radii = self.radius + offsets
        return self.x + radii * np.cos(angles), self.y + radii * np.sin(angles)


def sample(image: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    x, y = x.astype(np.float32), y.astype(np.float32)
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def outward_edges(image: np.ndarray, circle: Circle, angles: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """How fast a float image brightens outwards, as (angle, offset), from -1 to 1.

    Edges level off at the strength of a typical ray's best, so a few lashes cannot outvote a faint boundary.
    """
    edges = np.gradient(sample(image, *circle.points(angles[:, None], offsets)), axis=1)
    return np.tanh(edges / max(float(np.median(edges.max(axis=1))), 1e-3))


@numba.njit(cache=True, nogil=True)
def active_contour(edges: np.ndarray, tension: float) -> np.ndarray:
    """The position on each ray that maximises the sum of edges less `tension` × squared steps."""
    rays, positions = edges.shape
    best = np.empty((rays, positions))
    came_from = np.zeros((rays, positions), np.int64)
    for ray in range(rays):
        for here in range(positions):
            so_far = -np.inf if ray else 0.0
            for before in range(positions if ray else 0):
                candidate = best[ray - 1, before] - tension * (here - before) ** 2
                if candidate > so_far:
                    so_far, came_from[ray, here] = candidate, before
            best[ray, here] = so_far + edges[ray, here]
    contour = np.empty(rays, np.int64)
    contour[-1] = best[-1].argmax()
    for ray in range(rays - 1, 0, -1):
        contour[ray - 1] = came_from[ray, contour[ray]]
    return contour


def fit_circle(
    start: Circle, angles: np.ndarray, offsets: np.ndarray, pull: tuple[float, float], to: tuple[float, float]
) -> Circle:
    """The circle through a contour at `offsets` from `start`, by least squares that discount outliers.

    `pull` draws x and y of the centre `to` a point, with the weight of that many contour points.
    """
    design = np.column_stack([np.cos(angles), np.sin(angles), np.ones_like(angles)])
    prior = np.diag([*pull, 0.0])
    target = prior @ [to[0] - start.x, to[1] - start.y, 0]
    change = np.zeros(3)
    for _ in range(3):
        weighted = design.T / (1 + ((offsets - design @ change) / 2) ** 2)
        change = np.linalg.solve(weighted @ design + prior, weighted @ offsets + target)
    return Circle(*(change + start).tolist())
