"""Simplified self-organising background subtraction (SOBS; Maddalena and Petrosino 2008).

The model starts as the median frame. A pixel's distance is that to its best match among the model's
3×3 neighbours, in the HSV hexcone, so a slight shake of the camera does no harm. Matching pixels pull the
model towards them. Otsu's threshold on the distances marks what is surely foreground.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

MEDIAN_FRAMES = 15
LEARNING_RATE = 0.05
LEAST_THRESHOLD = 10  # grey levels; Otsu's method would split the noise of an empty scene


@dataclass(frozen=True)
class Change:
    """How each pixel of a frame differs from the background."""

    distance: np.ndarray  # float32, in grey levels
    brightness: np.ndarray  # float32, the frame's value over the background's


@njit(cache=True, nogil=True)
def hexcone(frame: np.ndarray) -> np.ndarray:
    """RGB as the planes (v s cos h, v s sin h, v), in grey levels."""
    rows, columns, _ = frame.shape
    planes = np.zeros((3, rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            red, green, blue = np.int32(frame[y, x, 0]), np.int32(frame[y, x, 1]), np.int32(frame[y, x, 2])
            value = max(red, green, blue)
            chroma = value - min(red, green, blue)
            planes[2, y, x] = value
            if chroma:
                if value == red:
                    sixths = (green - blue) / chroma
                elif value == green:
                    sixths = 2 + (blue - red) / chroma
                else:
                    sixths = 4 + (red - green) / chroma
                hue = np.float32(sixths * np.pi / 3)
                planes[0, y, x], planes[1, y, x] = chroma * np.cos(hue), chroma * np.sin(hue)
    return planes


@njit(cache=True, nogil=True, fastmath=True)
def best_match_distance(planes: np.ndarray, model: np.ndarray) -> np.ndarray:
    _, rows, columns = planes.shape
    squared = np.full((rows, columns), 1e12, np.float32)
    for y in range(rows):
        for near in range(max(y - 1, 0), min(y + 2, rows)):
            for shift in range(-1, 2):
                # Slices that are indexed from 0 let the compiler use vector instructions.
                start, stop = max(-shift, 0), columns - max(shift, 0)
                here, there = slice(start, stop), slice(start + shift, stop + shift)
                best = squared[y, here]
                a, b, v = planes[0, y, here], planes[1, y, here], planes[2, y, here]
                p, q, w = model[0, near, there], model[1, near, there], model[2, near, there]
                for x in range(stop - start):
                    best[x] = min(best[x], (a[x] - p[x]) ** 2 + (b[x] - q[x]) ** 2 + (v[x] - w[x]) ** 2)
    return np.sqrt(squared)


@njit(cache=True, nogil=True)
def _undo_gain(planes: np.ndarray, model: np.ndarray) -> np.ndarray:
    """Scale a frame, in place, so that its typical pixel is as bright as the model's."""
    step = max(1, min(planes.shape[1:]) // 20)
    planes *= np.float32(np.median((model[2, ::step, ::step] + 1) / (planes[2, ::step, ::step] + 1)))
    return planes


class Background:
    """The model of one stretch of video, with its two thresholds in grey levels."""

    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        spread = [hexcone(frames[i]) for i in np.linspace(0, len(frames) - 1, MEDIAN_FRAMES).astype(int)]
        spread = [_undo_gain(planes, spread[MEDIAN_FRAMES // 2]) for planes in spread]
        self.model = np.sort(np.stack(spread, axis=-1))[..., MEDIAN_FRAMES // 2].copy()
        self.survey = [self._change(planes) for planes in spread]

        distances = np.vstack([change.distance for change in self.survey])
        otsu, _ = cv2.threshold(cv2.convertScaleAbs(distances), 0, 1, cv2.THRESH_OTSU)
        noise = float(np.quantile(distances[::3, ::3], 0.8))
        self.sure = max(otsu, LEAST_THRESHOLD)
        self.faint = min(self.sure, max(2.3 * noise, LEAST_THRESHOLD / 2))

    def subtract(self, frame: np.ndarray) -> Change:
        """Compare the next frame, and learn from the pixels that match."""
        planes = _undo_gain(hexcone(frame), self.model)
        change = self._change(planes)
        matched = (change.distance <= self.faint).view(np.uint8)
        for plane, learnt in zip(planes, self.model, strict=True):
            cv2.accumulateWeighted(plane, learnt, LEARNING_RATE, matched)
        return change

    def _change(self, planes: np.ndarray) -> Change:
        return Change(best_match_distance(planes, self.model), (planes[2] + 1) / (self.model[2] + 1))
