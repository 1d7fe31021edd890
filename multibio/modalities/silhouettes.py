"""From a frame's change to one walker's silhouette: shadows, specks and holes are removed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from multibio.modalities.sobs import Background, Change

REFERENCE_SIDE = 120  # lengths in pixels are for frames with this short side, and grow with it
SHADOW_SLOPE = 0.07  # a soft shadow's brightness changes by less than this from pixel to pixel
DARKEST_SHADOW = 0.3
LONGEST_REACH = 0.38  # of a foot from the trunk, in body heights; a shadow in sunlight goes further
LEAST_HEIGHT = 16


@dataclass(frozen=True)
class Silhouette:
    mask: np.ndarray  # uint8, 0 or 1, cut to the figure
    top: int
    left: int
    frame_shape: tuple[int, ...]

    @classmethod
    def of(cls, mask: np.ndarray) -> "Silhouette | None":
        """The figure in a whole frame's mask, if there is one."""
        left, top, width, height = cv2.boundingRect(mask)
        if height < LEAST_HEIGHT:
            return None
        return cls(mask[top : top + height, left : left + width].copy(), top, left, mask.shape)

    @property
    def height(self) -> int:
        return len(self.mask)

    @cached_property
    def centre(self) -> float:
        return self.centre_of_top(1)

    def centre_of_top(self, share: float) -> float:
        """The frame's column of the centre of mass of this share of the rows."""
        moments = cv2.moments(self.mask[: max(1, round(share * self.height))])
        return self.left + moments["m10"] / moments["m00"]

    @property
    def cut_at_side(self) -> bool:
        return self.left == 0 or self.left + self.mask.shape[1] == self.frame_shape[1]


def silhouettes_of(frames: Sequence[np.ndarray]) -> list[Silhouette | None]:
    """The walker in each frame of a fixed camera's video."""
    segmenter = _Segmenter(frames)
    return [Silhouette.of(segmenter.walker(frame)) for frame in frames]


class _Segmenter:
    """Removing a shadow costs some of the walker, so each kind is removed only in scenes that have it."""

    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        self.background = Background(frames)
        self.unit = max(1, round(min(frames[0].shape[:2]) / REFERENCE_SIDE))
        self.square = np.ones((2 * self.unit + 1, 2 * self.unit + 1), np.uint8)
        survey = self.background.survey
        dimmed = [(change.brightness < 0.85) & (change.distance > self.background.faint) for change in survey]
        shaded = np.sum([self._soft_shadow(change) for change in survey], where=np.array(dimmed))
        changed = sum(np.sum(change.distance > self.background.sure) for change in survey)
        self.soft_shadows = shaded > 0.5 * changed
        figures = [figure for change in survey if (figure := Silhouette.of(self._figure(change)))]
        middle = [one for one in figures if 0.2 < one.centre_of_top(0.5) / one.frame_shape[1] < 0.8]
        far_reaching = sum(_reach(figure) > LONGEST_REACH for figure in middle)
        self.ground_shadows = self.soft_shadows or far_reaching > 0.4 * len(middle)

    def walker(self, frame: np.ndarray) -> np.ndarray:
        change = self.background.subtract(frame)
        mask = self._figure(change)
        _, top, _, height = cv2.boundingRect(mask)
        if height < LEAST_HEIGHT:
            return mask
        hips = top + round(0.6 * height)
        ankles = top + round(0.88 * height)  # even an overcast sky leaves a faint pool of shade below them
        mask[ankles:] &= (change.brightness[ankles:] > 1) | (
            change.distance[ankles:] > 0.7 * self.background.sure
        )
        if self.ground_shadows:  # flat and sharp, where legs are upright
            upright = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _column(0.11 * height))
            mask[hips:] &= cv2.dilate(upright, self.square, iterations=2)[hips:]
            mask = main_figure(mask, mask)
        chest = slice(top + round(0.2 * height), hips)
        mask[chest] = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _column(0.2 * height))[chest]
        outlines, _ = cv2.findContours(mask[:hips], cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(mask, outlines, -1, (1,), cv2.FILLED)
        return mask

    def _figure(self, change: Change) -> np.ndarray:
        """Faint change counts where it joins sure change: clothes may be nearly as bright as the ground."""
        faint, sure = self.background.faint, self.background.sure
        distance = change.distance
        if self.soft_shadows:
            distance = distance * (1 - self._soft_shadow(change))
            faint = max(faint, sure / 2)
        # The blur is a vote among neighbours, in which the cap keeps strong change from spreading.
        votes = cv2.blur(np.minimum(distance, 1.8 * faint), self.square.shape)
        # Lens blur and compression leave a faint rim round a dark figure.
        rim = distance < 0.25 * cv2.dilate(distance, self.square)
        mask = (votes > faint).view(np.uint8)
        mask = cv2.erode(mask, self.square) | (mask & ~rim)
        return main_figure(mask, distance > sure)

    def _soft_shadow(self, change: Change) -> np.ndarray:
        """What joins the unchanged background with no edge between. A body has an outline."""
        brightness = change.brightness
        across, down = (cv2.Sobel(brightness, cv2.CV_32F, x, 1 - x, scale=self.unit / 8) for x in (1, 0))
        smooth = (cv2.magnitude(across, down) < SHADOW_SLOPE) & (brightness > DARKEST_SHADOW)
        count, labels = cv2.connectedComponents(cv2.erode(smooth.view(np.uint8), self.square), connectivity=4)
        unchanged = np.bincount(labels[change.distance <= self.background.faint], minlength=count)
        outside = unchanged > 100 * self.unit**2
        outside[0] = False
        return cv2.dilate(outside.view(np.uint8).take(labels.astype(np.intp)), self.square)


def main_figure(mask: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """The blob with the most sure pixels, and the sizeable ones above and below it."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask)
    weights = np.bincount(labels[sure > 0], minlength=count)
    weights[0] = 0
    if not weights.any():
        return np.zeros_like(mask)
    main = weights.argmax()
    left, top, width, height, area = boxes.T
    gap_across = np.maximum(left - (left + width)[main], left[main] - (left + width))
    gap_down = np.maximum(top - (top + height)[main], top[main] - (top + height))
    keep = (weights > 0) & (area > 0.02 * area[main]) & (width < 3 * height)
    keep &= (gap_across < 0.1 * height[main]) & (gap_down < 0.25 * len(mask))
    # Clothes that match the ground leave the head and the shoes far apart.
    keep |= (weights > 0.06 * weights[main]) & (gap_across < 0.1 * len(mask)) & (width < 3 * height)
    keep[main] = True
    return keep.view(np.uint8).take(labels)


def _reach(figure: Silhouette) -> float:
    """How far the figure extends sideways from its trunk, over its height."""
    trunk = figure.centre_of_top(0.5) - figure.left
    return max(trunk, figure.mask.shape[1] - trunk) / figure.height


def _column(length: float) -> np.ndarray:
    return np.ones((round(length) | 1, 1), np.uint8)
