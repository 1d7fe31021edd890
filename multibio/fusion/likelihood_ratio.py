"""Likelihood-ratio fusion with Gaussian mixtures (Nandakumar, Chen, Dass and Jain 2008)."""

from dataclasses import dataclass

import numpy as np
from sklearn.mixture import GaussianMixture

from multibio.errors import UserError
from multibio.fusion.evidence import EvidenceRule, Model

MOST_TRIALS = 10_000  # of each kind
TRIALS_A_COMPONENT = 50
ADDED_VARIANCE = 1e-3  # of each system's own, so that no component collapses on tied scores


class LikelihoodRatio(EvidenceRule):
    """log p(scores | genuine) − log p(scores | impostor). BIC picks each mixture's size."""

    def __init__(self, normaliser: str, missing: str, components: int, random_state: int = 0) -> None:
        super().__init__(normaliser, missing)
        self.components = components
        self.random_state = random_state

    def _model(self, scores: np.ndarray, genuine: np.ndarray) -> Model:
        if not isinstance(self.components, int) or self.components < 1:
            raise UserError(f"fusion.components is {self.components!r}. Give a whole number from 1 up.")
        spread = scores.std(axis=0)
        spread[spread == 0] = 1
        mixtures = (self._mixture(scores[kind] / spread) for kind in (genuine, ~genuine))
        return _Ratio(scores.min(axis=0), scores.max(axis=0), spread, *mixtures)

    def _mixture(self, scores: np.ndarray) -> GaussianMixture:
        scores = np.random.default_rng(self.random_state).permutation(scores)[:MOST_TRIALS]
        distinct = len(np.unique(scores.round(3), axis=0))
        most = max(1, min(self.components, len(scores) // TRIALS_A_COMPONENT, distinct))
        mixtures = (
            GaussianMixture(size, reg_covar=ADDED_VARIANCE, max_iter=500, random_state=self.random_state)
            for size in range(1, most + 1)
        )
        return min((mixture.fit(scores) for mixture in mixtures), key=lambda mixture: mixture.bic(scores))


@dataclass(frozen=True)
class _Ratio:
    lowest: np.ndarray
    highest: np.ndarray
    spread: np.ndarray
    genuine: GaussianMixture
    impostor: GaussianMixture

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        # Past the fitted range the wider Gaussian would win on either side. There the ratio stays as at
        # the edge, and moves with the score.
        inside = np.clip(scores, self.lowest, self.highest)
        beyond = ((scores - inside) / self.spread).sum(axis=1)
        inside /= self.spread
        return _log_density(self.genuine, inside) - _log_density(self.impostor, inside) + beyond


def _log_density(mixture: GaussianMixture, scores: np.ndarray) -> np.ndarray:
    """`score_samples` less a constant, and several times faster for so few dimensions."""
    terms = np.array(
        [
            np.log(weight * root.diagonal().prod()) - np.square(root.T @ (scores - mean).T).sum(axis=0) / 2
            for weight, mean, root in zip(
                mixture.weights_, mixture.means_, mixture.precisions_cholesky_, strict=True
            )
        ]
    )
    top = terms.max(axis=0)
    return top + np.log(np.exp(terms - top).sum(axis=0))
