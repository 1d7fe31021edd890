"""Triangular norms as fusion rules (Hanmandlu, Grover, Gureja and Gupta 2011), computed on logarithms."""

from functools import reduce
from typing import ClassVar

import numpy as np

from multibio.errors import UserError
from multibio.fusion.base import check_both_classes
from multibio.fusion.score_rule import ScoreRule
from multibio.fusion.tails import SMALLEST, from_log, to_log
from multibio.metrics.verification import ErrorCurve


class TNorm(ScoreRule):
    """A family with one parameter. Unless it is given, the candidate with the lowest EER is taken.

    Equal EERs go to the higher AUC, and then to the earlier candidate.
    """

    unit_scores = True
    parameter: ClassVar[str]
    candidates: ClassVar[tuple[float, ...]]
    lower_limit: ClassVar[float] = 0

    def learn(self, scores: np.ndarray, genuine: np.ndarray) -> dict[str, float]:
        def errors(value: float) -> tuple[float, float]:
            curve = ErrorCurve(self._apply(scores, value), genuine)
            return curve.eer(), -curve.auc()

        value = getattr(self, self.parameter)
        if value is None:
            check_both_classes(genuine)
            value = min(self.candidates, key=errors)
        elif not (isinstance(value, int | float) and self.lower_limit < value < np.inf):
            raise UserError(
                f"fusion.{self.parameter} is {value!r}. Give a number above {self.lower_limit}, "
                "or null to have it fitted."
            )
        return {self.parameter: float(value)}

    def combine(self, scores: np.ndarray) -> np.ndarray:
        return self._apply(scores, self.parameters_[self.parameter])

    def _apply(self, scores: np.ndarray, value: float) -> np.ndarray:
        with np.errstate(divide="ignore"):  # the logarithm of a flat zero
            return from_log(self._log_norm(scores, value))

    def _log_norm(self, scores: np.ndarray, value: float, /) -> np.ndarray:
        raise NotImplementedError


class Frank(TNorm):
    """log_s(1 + (sˣ − 1)(sʸ − 1) / (s − 1)). It is the product at s = 1."""

    parameter = "s"
    candidates = (2, 0.5, 10, 0.1, 100, 0.01, 1e4, 1e-4)

    def __init__(self, normaliser: str, missing: str, s: float | None) -> None:
        super().__init__(normaliser, missing)
        self.s = s

    def _log_norm(self, scores: np.ndarray, s: float) -> np.ndarray:
        if s == 1:
            return to_log(scores).sum(axis=1)
        log_s = np.log(s)
        log_share = to_log(np.expm1(scores * log_s) / np.expm1(log_s)).sum(axis=1)
        # The norm is log1p(z) / log s with z = (s − 1) × share, and log1p(z) / z is 1 in the tails.
        z = np.maximum((s - 1) * np.exp(np.maximum(log_share, np.log(SMALLEST) / 2)), np.nextafter(-1, 0))
        return np.minimum(log_share + np.log((s - 1) / log_s * np.log1p(z) / z), 0)


class Yager(TNorm):
    """max(0, 1 − ((1 − x)ᵖ + (1 − y)ᵖ)^(1/p)). Low scores fall on its flat zero, where they tie."""

    parameter = "p"
    candidates = (2, 1, 3, 5, 10, 30, 100)

    def __init__(self, normaliser: str, missing: str, p: float | None) -> None:
        super().__init__(normaliser, missing)
        self.p = p

    def _log_norm(self, scores: np.ndarray, p: float) -> np.ndarray:
        log_distance = reduce(np.logaddexp, p * np.log1p(-scores.T)) / p
        return np.log(-np.expm1(np.minimum(log_distance, 0)))


class SchweizerSklar(TNorm):
    """max(0, xᵖ + yᵖ − 1)^(1/p). It is the product at p = 0, and has a flat zero for p > 0."""

    parameter = "p"
    candidates = (-1, -0.5, -0.1, -2, -5, 0.1, 0.5, 1, 2)
    lower_limit = -np.inf

    def __init__(self, normaliser: str, missing: str, p: float | None) -> None:
        super().__init__(normaliser, missing)
        self.p = p

    def _log_norm(self, scores: np.ndarray, p: float) -> np.ndarray:
        if p == 0:
            return to_log(scores).sum(axis=1)

        def log_sum_less_one(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            low, high = np.minimum(first, second), np.maximum(first, second)
            if p < 0:
                return high + np.log1p(-np.exp(low - high) * np.expm1(-low))
            log_deficit = np.log(-np.expm1(high)) - np.maximum(low, np.finfo(float).min)
            return low + np.log1p(-np.exp(np.minimum(log_deficit, 0)))

        return reduce(log_sum_less_one, p * to_log(scores.T)) / p
