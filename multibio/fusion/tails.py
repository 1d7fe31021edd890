"""Logarithms of scores from 0 to 1, so that products of softmax tails keep their order."""

import numpy as np

SMALLEST = np.finfo(float).tiny  # stands for 0, which would erase what the other systems said
LOG_KNEE = np.log(1e-302)


def to_log(scores: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(scores, SMALLEST))


def from_log(logs: np.ndarray) -> np.ndarray:
    """exp, except that below 1e-302 it falls slowly, so that nothing underflows into a tie."""
    return np.exp(np.maximum(logs, LOG_KNEE)) / (1 + np.maximum(LOG_KNEE - logs, 0))
