"""The figures that come from a threshold, on the scores and in each bootstrap draw."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from multibio.metrics.verification import ErrorCurve, at_crossing

ENOUGH_ERRORS = 30  # Doddington's rule of 30
LANDMARK_STEPS = 48

Draws = tuple[np.ndarray, int]  # the figure in each draw, and how many independent units stand behind it


@dataclass(frozen=True)
class Figure:
    value: float | None = None
    n: int | None = None
    resample: Callable[[], Draws] | None = None  # a threshold has none
    note: str = ""


@dataclass
class Thresholded:
    """The figures of an error curve. Its draws are traced at landmarks, and interpolated between them."""

    curve: ErrorCurve
    choose_threshold: Callable[[], float | None]
    accepted: Callable[[bool, np.ndarray], Draws]  # of the genuine trials or the others, at thresholds

    def figure(self, name: str) -> Figure:
        curve = self.curve
        genuine, impostor = len(curve.genuine), len(curve.impostor)
        if not {"fmr": impostor, "fnmr": genuine}.get(name, curve.has_both_classes):
            return Figure()
        if name == "eer":
            return self._traced(curve.eer(), lambda fmr, fnmr: at_crossing(fnmr, fnmr - fmr))
        if name == "auc":
            return self._traced(curve.auc(), lambda fmr, fnmr: np.trapezoid(1 - fmr, fnmr))
        if self.threshold is None:
            return Figure()
        if name == "threshold":
            return Figure(self.threshold)
        if name == "fmr":
            return Figure(float(curve.fmr(self.threshold)), impostor, lambda: self._at_threshold[0])
        if name == "fnmr":
            return Figure(float(curve.fnmr(self.threshold)), genuine, lambda: self._at_threshold[1])
        share = 0.5 if name == "hter" else genuine / (genuine + impostor)

        def resample() -> Draws:
            (fmr, units), (fnmr, genuine_units) = self._at_threshold
            errors = share * fnmr + (1 - share) * fmr
            return errors if name == "hter" else 1 - errors, min(units, genuine_units)

        hter = (curve.fmr(self.threshold) + curve.fnmr(self.threshold)) / 2
        return Figure(
            float(hter if name == "hter" else curve.accuracy(self.threshold)), genuine + impostor, resample
        )

    def at_fmr(self, target: float) -> Figure:
        if not self.curve.has_both_classes:
            return Figure()
        impostors = len(self.curve.impostor)
        allowed = int(target * impostors + 1e-9)
        if allowed < 1:
            return Figure(
                note=f"too few impostor trials: {impostors:,}, where {ceil(1 / target):,} are needed"
            )
        value = float(self.curve.fnmr(self.curve.threshold_at_fmr(target)))
        figure = self._traced(value, lambda fmr, fnmr: at_crossing(fnmr, target - fmr))
        note = f"few impostor trials: {impostors:,}, where {ceil(ENOUGH_ERRORS / target):,} are advised"
        return replace(figure, n=len(self.curve.genuine), note=note if allowed < ENOUGH_ERRORS else "")

    @cached_property
    def threshold(self) -> float | None:
        return self.choose_threshold()

    def _traced(self, value: float, of_curve: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Figure:
        def resample() -> Draws:
            (fmr, units), (fnmr, genuine_units) = self._trace
            return of_curve(fmr, fnmr), min(units, genuine_units)

        return Figure(value, len(self.curve.genuine) + len(self.curve.impostor), resample)

    @cached_property
    def _trace(self) -> tuple[Draws, Draws]:
        landmarks = self.curve.landmarks(LANDMARK_STEPS)
        # Below the lowest genuine score the curve is straight, and most impostors lie there.
        landmarks = landmarks[(landmarks >= self.curve.genuine[0]) & np.isfinite(landmarks)]
        return self._rates(np.append(landmarks, landmarks.dtype.type(np.inf)))

    @cached_property
    def _at_threshold(self) -> tuple[Draws, Draws]:
        (fmr, units), (fnmr, genuine_units) = self._rates(np.array([self.threshold]))
        return (fmr[:, 1], units), (fnmr[:, 1], genuine_units)

    def _rates(self, thresholds: np.ndarray) -> tuple[Draws, Draws]:
        """FMR and FNMR in each draw: with every trial accepted, and then at each threshold."""
        (impostor, units), (genuine, genuine_units) = (
            self.accepted(kind, thresholds) for kind in (False, True)
        )
        return (impostor / impostor[:, :1], units), (1 - genuine / genuine[:, :1], genuine_units)
