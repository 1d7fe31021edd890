"""How each metric is named and how its values are written."""

import math
import re

from multibio.values.results import Estimate

RATE_WORD = re.compile(r"accuracy|rank\d+|eer|hter|fta|far|frr|rate|(fmr|fnmr|fnir|fpir).*")
FRACTION_WORDS = {"f1", "auc"}
SUFFIXES = {"seconds": " s", "mb": " MB"}
ACRONYM = re.compile(r"\b(eer|hter|fta|far|frr|fmr|fnmr|fnir|fpir|auc|f1|mb)\b")
NAMES = {
    "accuracy": "rank-1 accuracy",
    "rank5": "rank-5 accuracy",
    "p_value": "p-value",
    "p_holm": "Holm's p-value",
}


def metric_name(metric: str) -> str:
    return NAMES.get(metric) or ACRONYM.sub(lambda word: word[0].upper(), metric.replace("_", " "))


def is_rate(metric: str) -> bool:
    words = metric.split("_")
    return words[-1] != "threshold" and any(RATE_WORD.fullmatch(word) for word in words)


def is_fraction(metric: str) -> bool:
    return not FRACTION_WORDS.isdisjoint(metric.split("_"))


def known(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else value


def format_value(metric: str, value: float) -> str:
    unit = "%" if is_rate(metric) else SUFFIXES.get(metric.rpartition("_")[2], "")
    return _digits(metric, value) + unit


def format_interval(metric: str, estimate: Estimate) -> str:
    """The interval without its unit, or "" where there is none."""
    low, high = known(estimate.ci_low), known(estimate.ci_high)
    if low is None or high is None:
        return ""
    return (" to " if low < 0 else "–").join([_digits(metric, low), _digits(metric, high)])


def _digits(metric: str, value: float) -> str:
    if is_rate(metric):
        return _short_of_the_ends(100 * value, decimals=2, top=100)
    if is_fraction(metric):
        return _short_of_the_ends(value, decimals=3, top=1)
    if metric in ("p_value", "p_holm"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if metric.endswith("seconds") and value >= 1:
        return f"{value:,.{1 if value < 100 else 0}f}"
    if metric.endswith("_mb"):
        return f"{value:,.2f}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _short_of_the_ends(value: float, decimals: int, top: int) -> str:
    """Add digits until a result with a few errors no longer reads as a perfect one."""
    value = round(value, 9) + 0.0  # drops floating-point dust and the sign of zero
    while value not in (0, top) and round(value, decimals) in (0, top):
        decimals += 1
    return f"{value:.{decimals}f}"
