"""Named metrics with their 95% intervals."""

from collections.abc import Sequence

import numpy as np

from multibio.metrics.bootstrap import rate_interval, standard_error, student
from multibio.metrics.figures import Figures
from multibio.metrics.verification import Missing
from multibio.values.results import Estimate
from multibio.values.scores import Scores


def summarise(
    scores: Scores,
    metrics: Sequence[str],
    *,
    development: Scores | None = None,
    seed: int = 0,
    resamples: int = 1000,
    missing: Missing = "reject",
    threshold: float | None = None,
) -> dict[str, Estimate]:
    """Thresholds are set on `development`, unless given. A figure that the scores cannot give is empty.

    A missing score is a rejection. `missing="exclude"` leaves it out of the verification rates instead,
    as ISO/IEC 19795-1 defines FMR and FNMR, and `fta` then has to be reported beside them.
    """
    figures = Figures(scores, development, missing, resamples, seed, threshold)
    return {name: estimate(figures, name) for name in metrics}


def estimate(figures: Figures, name: str) -> Estimate:
    figure = figures[name]
    if figure.value is None:
        return Estimate(ci_method=figure.note)
    value = float(figure.value)
    if figure.n is None or figure.resample is None:
        return Estimate(value)
    n = int(figure.n)
    if not figures.resamples:
        return Estimate(value, n=n, ci_method=figure.note)
    with np.errstate(invalid="ignore", divide="ignore"):  # a draw may lack a class
        draws, units = figure.resample()
    error = standard_error(draws, int(units))
    if np.isnan(error):
        return Estimate(value, n=n, ci_method="too few people or trials for an interval")
    bound = "a bound, as every trial came out alike" if value in (0, 1) else ""
    method = "; ".join(filter(None, [figures.bootstrap.method, bound, figure.note]))
    return Estimate(value, *rate_interval(value, error, n, int(units)), n, method)


def over_draws(estimates: Sequence[Estimate], *, rate: bool | None = None) -> Estimate:
    """The mean over draws or seeds, with Student's interval. `n` is that of one draw, as draws reuse data.

    The interval of a rate is kept within [0, 1]. Unless told, values within [0, 1] are taken for rates.
    """
    known = [each for each in estimates if each.value is not None]
    if len(known) < 2:
        return (known or estimates or [Estimate()])[0]
    values = np.array([each.value for each in known])
    counts = [each.n for each in known if each.n is not None]
    mean = float(values.mean())
    half = student(len(values)) * float(values.std(ddof=1) / np.sqrt(len(values)))
    low, high = mean - half, mean + half
    if rate or (rate is None and values.min() >= 0 and values.max() <= 1):
        low, high = max(low, 0.0), min(high, 1.0)
    n = round(sum(counts) / len(counts)) if counts else None
    method = f"t interval over {len(values)} draws"
    if rate is not False and n and n > 1 and low == high and mean in (0, 1):
        low, high = rate_interval(mean, 0, n, n)
        method = f"a bound from the trials of one draw, as all {len(values)} draws came out alike"
    return Estimate(mean, low, high, n, method)
