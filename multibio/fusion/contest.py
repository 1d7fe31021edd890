"""Fusion rules and single systems side by side, with the winner picked on development data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from multibio.errors import UserError
from multibio.fusion.base import Rule
from multibio.metrics.comparison import Comparison, compare, corrected
from multibio.metrics.figures import Figures, is_success_rate
from multibio.metrics.identification import enrolled
from multibio.metrics.summary import estimate, summarise
from multibio.progress import progress
from multibio.scorefiles.join import Joined
from multibio.values.results import Estimate
from multibio.values.scores import Scores

FOLDS = 3
SINGLE = "single"


@dataclass(frozen=True)
class Entry:
    level: str  # a rule's level, or "single"
    development: float  # the deciding metric, cross-validated
    estimates: dict[str, Estimate]  # on the evaluation trials
    parameters: dict[str, float]


@dataclass(frozen=True)
class Outcome:
    entries: dict[str, Entry]
    baseline: str  # the best single system on development data
    recommended: str
    comparisons: dict[str, Comparison]  # of each rule with the baseline
    scores: Scores  # the recommended entry's, on the evaluation trials


@dataclass(frozen=True)
class _Fitted:
    level: str
    parameters: dict[str, float]
    score: Callable[[Joined], Scores]


def run_contest(
    development: Joined,
    evaluation: Joined,
    systems: Sequence[str],
    rules: Mapping[str, Rule],
    metrics: Sequence[str],
    resamples: int,
    seed: int,
) -> Outcome:
    """The first metric decides. Equal figures go to the higher AUC, and then to the earlier entry."""
    deciding = metrics[0]
    entrants: dict[str, Rule | int] = {**{name: column for column, name in enumerate(systems)}, **rules}
    folds = _folds(development, seed)
    sign = -1 if is_success_rate(deciding) else 1
    entries, comparisons, losses = {}, {}, {}
    with progress("Comparing rules", 2 * len(entrants)) as advance:
        for name, entrant in entrants.items():
            value, auc = _cross_validated(entrant, development, folds, deciding)
            losses[name] = sign * value, -auc
            advance(1)
        baseline = min(systems, key=losses.__getitem__)
        # Ranks compare a trial with the probe's other trials, which a system that verifies does not have.
        by_rank = deciding in ("accuracy", "f1") or deciding.startswith("rank")
        eligible = [name for name, rule in rules.items() if by_rank or rule.level != "rank"]
        recommended = min([*eligible, *systems], key=losses.__getitem__)
        for name in dict.fromkeys([baseline, *entrants]):
            fitted = _fit(entrants[name], development)
            figures = Figures(fitted.score(evaluation), fitted.score(development), "reject", resamples, seed)
            estimates = {metric: estimate(figures, metric) for metric in metrics}
            entries[name] = Entry(fitted.level, sign * losses[name][0], estimates, fitted.parameters)
            if name == baseline:
                base = figures
            if name in rules:
                comparisons[name] = compare(figures, base, deciding)
            if name == recommended:
                scores = figures.scores
            advance(1)
    ordered = {name: entries[name] for name in entrants}
    return Outcome(ordered, baseline, recommended, corrected(comparisons), scores)


def _fit(entrant: Rule | int, trials: Joined) -> _Fitted:
    if isinstance(entrant, int):
        return _Fitted(SINGLE, {}, lambda new: new.scored(np.ascontiguousarray(new.systems[..., entrant])))
    rule = clone(entrant).fit(trials.systems, trials.trials.genuine)
    return _Fitted(rule.level, rule.parameters_, lambda new: new.scored(rule.decision_function(new.systems)))


def _folds(development: Joined, seed: int) -> np.ndarray:
    """Each probe's fold. A person's probes stay together, and enrolled people are spread evenly."""
    trials = development.trials
    people = np.unique(trials.sides[0].people, return_inverse=True)[1]
    known = np.bincount(people, enrolled(trials)) > 0
    if known.sum() < 2:
        raise UserError("The development files need genuine trials of two people or more, to pick a rule.")
    order = np.lexsort([np.random.default_rng(seed).random(len(known)), ~known])
    return np.argsort(order)[people] % min(FOLDS, known.sum())


def _cross_validated(entrant: Rule | int, development: Joined, folds: np.ndarray, metric: str) -> np.ndarray:
    """The metric and the AUC on each fold with the rule fitted on the others, averaged."""
    values = []
    for fold in range(folds.max() + 1):
        rest, held_out = development.of_probes(folds != fold), development.of_probes(folds == fold)
        fitted = _fit(entrant, rest)
        thresholds_from = None if metric in ("eer", "auc", "accuracy") else fitted.score(rest)
        found = summarise(fitted.score(held_out), [metric, "auc"], development=thresholds_from, resamples=0)
        for name, figure in found.items():
            if figure.value is None:
                cause = figure.ci_method or "it lacks a kind of trial"
                raise UserError(
                    f"A fold of the development files gives no {name}: {cause}. Give more trials."
                )
        values.append([found[metric].value, found["auc"].value])
    return np.array(values).mean(axis=0)
