"""Minimum, maximum, sums and products of scores (Kittler, Hatef, Duin and Matas 1998)."""

from collections.abc import Sequence

import numpy as np

from multibio.errors import UserError
from multibio.fusion.base import numbered
from multibio.fusion.logistic import log_odds_line
from multibio.fusion.score_rule import ScoreRule
from multibio.fusion.tails import from_log, to_log


class Minimum(ScoreRule):
    def combine(self, scores: np.ndarray) -> np.ndarray:
        return scores.min(axis=1)


class Maximum(ScoreRule):
    def combine(self, scores: np.ndarray) -> np.ndarray:
        return scores.max(axis=1)


class Sum(ScoreRule):
    def combine(self, scores: np.ndarray) -> np.ndarray:
        return scores.sum(axis=1)


class Product(ScoreRule):
    unit_scores = True

    def combine(self, scores: np.ndarray) -> np.ndarray:
        return from_log(to_log(scores).sum(axis=1))


class WeightedSum(ScoreRule):
    """Σ wᵢsᵢ. Unless given, the weights are those of a logistic regression, and they add up to 1."""

    def __init__(self, normaliser: str, missing: str, weights: Sequence[float] | None) -> None:
        super().__init__(normaliser, missing)
        self.weights = weights

    def learn(self, scores: np.ndarray, genuine: np.ndarray) -> dict[str, float]:
        if self.weights is None:
            slopes = np.maximum(log_odds_line(scores, genuine).weights, 0)
            self.weights_ = slopes / slopes.sum() if slopes.any() else np.full(len(slopes), 1 / len(slopes))
        else:
            self.weights_ = _checked(self.weights, scores.shape[1])
        return numbered("weight", self.weights_)

    def combine(self, scores: np.ndarray) -> np.ndarray:
        # Not a matrix product, whose rounding depends on a row's position and so would split ties.
        return (scores * self.weights_).sum(axis=1)


class WeightedProduct(WeightedSum):
    """Π sᵢ^wᵢ, which is a weighted sum of logarithms."""

    unit_scores = True

    def learn(self, scores: np.ndarray, genuine: np.ndarray) -> dict[str, float]:
        return super().learn(to_log(scores), genuine)

    def combine(self, scores: np.ndarray) -> np.ndarray:
        return from_log(super().combine(to_log(scores)))


def _checked(given: Sequence[float], systems: int) -> np.ndarray:
    weights = np.array(given)
    numbers = weights.shape == (systems,) and weights.dtype.kind in "if"
    if not (numbers and weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise UserError(
            f"fusion.weights is {given}. Give {systems} numbers, one a system, none negative and not all "
            "zero, or null to have them fitted."
        )
    return weights.astype(float)
