"""What matchers of binary templates share: an identity scores as its best template does."""

from abc import ABC, abstractmethod
from typing import Self

import joblib
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from multibio.classifiers.popcount import LANES
from multibio.cores import cores
from multibio.errors import UserError

PROBES_PER_TASK = 16


class BitMatcher(ClassifierMixin, BaseEstimator, ABC):
    templates: str  # what messages call them

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self._check(X)
        order = np.argsort(y, kind="stable")
        self.classes_, self.starts_ = np.unique(np.asarray(y)[order], return_index=True)
        self.count_, self.shape_ = len(X), X.shape[1:]
        self.references_ = _aligned(self._references(X[order]))
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        if X.shape[1:] != self.shape_:
            raise UserError(f"{self.templates} of shape {X.shape[1:]} cannot be compared with {self.shape_}.")

        def score(probes: np.ndarray) -> np.ndarray:
            return self._score(probes)[:, : self.count_]

        tasks = (joblib.delayed(score)(X[i : i + PROBES_PER_TASK]) for i in range(0, len(X), PROBES_PER_TASK))
        scores = np.concatenate(joblib.Parallel(cores(), backend="threading")(tasks))
        if len(self.classes_) == self.count_:
            return scores
        return np.maximum.reduceat(scores, self.starts_, axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(axis=1)]

    def _check_limits(self, **limits: tuple[int, int]) -> None:
        for name, (least, most) in limits.items():
            if not isinstance(value := getattr(self, name), int) or not least <= value <= most:
                raise UserError(f"The matcher's {name} must be whole, from {least} to {most}, not {value!r}.")

    @abstractmethod
    def _check(self, X: np.ndarray) -> None:
        """Refuse other kinds of template, and settings that do not fit these."""

    @abstractmethod
    def _references(self, X: np.ndarray) -> np.ndarray:
        """The templates as uint64 words, padded and in the order in which `_score` reads them."""

    @abstractmethod
    def _score(self, probes: np.ndarray) -> np.ndarray:
        """A column for each reference, and then any for the padding."""


def _aligned(words: np.ndarray) -> np.ndarray:
    """A contiguous copy in which no vector straddles two cache lines."""
    memory = np.empty(words.size + LANES, np.uint64)
    aligned = memory[-memory.ctypes.data // 8 % LANES :][: words.size].reshape(words.shape)
    aligned[:] = words
    return aligned
