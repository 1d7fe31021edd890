"""Template matching, which enrols an identity without any training."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize

from multibio.errors import UserError


class CosineTemplates(ClassifierMixin, BaseEstimator):
    def __init__(self, combine: str) -> None:
        self.combine = combine

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        if self.combine not in ("mean", "max"):
            raise UserError(f"classifier.combine is '{self.combine}'. Use mean or max.")
        order = np.argsort(y, kind="stable")
        self.classes_, self.starts_ = np.unique(np.asarray(y)[order], return_index=True)
        self.templates_ = normalize(X.reshape(len(X), -1)[order])
        if self.combine == "mean":
            self.templates_ = normalize(np.add.reduceat(self.templates_, self.starts_))
            self.starts_ = np.arange(len(self.classes_))
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(normalize(X.reshape(len(X), -1)) @ self.templates_.T, self.starts_, axis=1)
