"""The base of extractors that learn nothing, so that the pipeline transforms each sample only once."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from multibio.values.images import Rows


class StatelessExtractor(TransformerMixin, BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def fit(self, X: Rows, y: np.ndarray | None = None) -> Self:
        return self
