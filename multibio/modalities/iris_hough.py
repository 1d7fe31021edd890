"""Hough transforms for the pupil, the limbus and the eyelids (Duda and Hart 1972; Wildes 1997).

Edges vote by their strength, so no edge threshold has to suit the sensor.
"""

import numba
import numpy as np


@numba.njit(cache=True, nogil=True)
def vote_for_circles(dx: np.ndarray, dy: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Votes (y, x, radius) for dark discs: each pixel votes down its gradient, once for each radius."""
    height, width = dx.shape
    votes = np.zeros((height, width, len(radii)), np.float32)
    for y in range(height):
        for x in range(width):
            strength = np.hypot(dx[y, x], dy[y, x])
            if strength == 0:
                continue
            for index, radius in enumerate(radii):
                column = round(x - radius * dx[y, x] / strength)
                row = round(y - radius * dy[y, x] / strength)
                if 0 <= row < height and 0 <= column < width:
                    votes[row, column, index] += strength
    return votes


@numba.njit(cache=True, nogil=True)
def vote_for_curves(edges: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Votes (shape, position): the sum over lines of edges[line, position + shapes[shape, line]]."""
    lines, positions = edges.shape
    votes = np.zeros((len(shapes), positions), np.float32)
    for shape in range(len(shapes)):
        for line in range(lines):
            shift = shapes[shape, line]
            first, last = max(0, -shift), min(positions, positions - shift)
            if first < last:
                total, part = votes[shape, first:last], edges[line, first + shift : last + shift]
                for position in range(last - first):
                    total[position] += part[position]
    return votes


def peak(votes: np.ndarray) -> tuple[int, ...]:
    return tuple(int(index) for index in np.unravel_index(votes.argmax(), votes.shape))
