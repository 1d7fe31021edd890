"""The symmetric normal inverse Gaussian (NIG) distribution, fitted by cumulants (Hanssen and Øigård 2001)."""

import numpy as np

LEAST_EXCESS_KURTOSIS = 0.1


def cumulants(m1: np.ndarray, m2: np.ndarray, m3: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The second and third cumulants, from the means of x, x² and x³."""
    return np.maximum(m2 - m1 * m1, 0), m3 - m1 * (3 * m2 - 2 * m1 * m1)


def fourth_cumulant(m1: np.ndarray, m2: np.ndarray, m3: np.ndarray, m4: np.ndarray) -> np.ndarray:
    return m4 - 4 * m1 * m3 - 3 * m2 * m2 + 6 * m1 * m1 * (2 * m2 - m1 * m1)


def nig_parameters(second: np.ndarray, fourth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Steepness α and scale δ, from a positive second cumulant and the fourth.

    Every NIG has a positive fourth cumulant. Lighter tails get a nearly Gaussian NIG of their variance.
    """
    alpha = np.sqrt(3 * second / np.maximum(fourth, LEAST_EXCESS_KURTOSIS * second * second))
    return alpha, alpha * second
