"""Whether one system is better than another on the same trials."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from multibio.errors import UserError
from multibio.metrics.bootstrap import standard_error, student
from multibio.metrics.figures import Figures
from multibio.values.results import Estimate
from multibio.values.scores import Scores


@dataclass(frozen=True)
class Comparison:
    difference: Estimate  # the system's figure minus the baseline's; the interval is not corrected
    p_value: float | None = None  # two-sided
    p_holm: float | None = None  # corrected for the number of systems


def paired_test(
    systems: Mapping[str, Scores],
    baseline: Scores,
    metric: str = "eer",
    *,
    development: Mapping[str, Scores] | None = None,
    baseline_development: Scores | None = None,
    seed: int = 0,
    resamples: int = 1000,
) -> dict[str, Comparison]:
    """A paired bootstrap over people: a t-test of each difference, with the standard error of its draws.

    Development scores are needed only by metrics at a threshold.
    """
    base = Figures(baseline, baseline_development, "reject", resamples, seed)
    comparisons = {}
    for name, scores in systems.items():
        if not _same_trials(scores, baseline):
            raise UserError(f"{name} and the baseline were not scored on the same trials.")
        figures = Figures(scores, (development or {}).get(name), "reject", resamples, seed)
        comparisons[name] = compare(figures, base, metric)
    return corrected(comparisons)


def compare(system: Figures, baseline: Figures, metric: str) -> Comparison:
    """Both must have the same trials, seed and number of resamples."""
    ours, theirs = system[metric], baseline[metric]
    if ours.value is None or theirs.value is None or ours.resample is None or theirs.resample is None:
        return Comparison(Estimate())
    difference, n = float(ours.value - theirs.value), int(ours.n or 0)
    if not system.resamples:
        return Comparison(Estimate(difference, n=n))
    with np.errstate(invalid="ignore", divide="ignore"):  # a draw may lack a class
        (draws, units), (base_draws, _) = ours.resample(), theirs.resample()
        error = standard_error(draws - base_draws, units)
    if np.isnan(error):
        return Comparison(Estimate(difference, n=n))
    p_value = float(2 * stdtr(units - 1, -abs(difference) / max(error, 1e-12)))
    p_value = max(p_value, 0.5 ** (int(units) - 1))  # the chance that everybody leans one way
    half = student(units) * error
    method = f"paired {system.bootstrap.method}"
    return Comparison(Estimate(difference, difference - half, difference + half, n, method), p_value)


def corrected(comparisons: Mapping[str, Comparison]) -> dict[str, Comparison]:
    """Fill in `p_holm` by Holm's (1979) step-down correction."""
    tested = sorted((each.p_value, name) for name, each in comparisons.items() if each.p_value is not None)
    result, highest = dict(comparisons), 0.0
    for place, (p_value, name) in enumerate(tested):
        highest = max(highest, min(1.0, p_value * (len(tested) - place)))
        result[name] = replace(result[name], p_holm=highest)
    return result


def _same_trials(one: Scores, other: Scores) -> bool:
    if not np.array_equal(one.genuine, other.genuine):
        return False
    if one.probes is None or other.probes is None:
        return one.probes is other.probes
    return (
        one.sides[0].same_as(other.sides[0])
        and np.array_equal(one.sides[1].people, other.sides[1].people)
        and all(map(np.array_equal, one.pairs or (), other.pairs or ()))
    )
