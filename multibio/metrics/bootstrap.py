"""Resampling of people, since one person's trials are not independent (Bolle, Ratha and Pankanti 2004).

A draw picks people with replacement, each w times. A trial within one person then counts w times, and a
trial between two counts w₁ + w₂ − 1 times. That is the product w₁w₂ to first order. It keeps the dependence
on both people, and makes all draws one matrix product with each person's counts.
"""

from collections.abc import Iterator
from math import sqrt

import numpy as np
from scipy.special import stdtrit

from multibio.values.scores import Scores

MOST_GROUPS = 2000  # more people or trials than this are dealt at random into groups, and drawn by group
TRIALS_AT_ONCE = 1 << 21


class Bootstrap:
    """The same trials and seed give the same draws, whatever the scores, so that systems can be paired."""

    def __init__(self, scores: Scores, resamples: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.scores = scores
        if scores.probes is None:
            self.method = "bootstrap over trials (no ids)"
            self._trials, self.groups = _grouped(scores.values.size, random)
        else:
            self.method = "bootstrap over people"
            probes, references = scores.sides
            names, people = np.unique(np.concatenate([probes.people, references.people]), return_inverse=True)
            groups, self.groups = _grouped(len(names), random)
            self._probe_people = people[: len(probes)]
            self.probes, self._references = np.split(groups[people], [len(probes)])
        picks = random.integers(self.groups, size=(resamples, self.groups))
        picks += np.arange(resamples)[:, None] * self.groups
        self.weights = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)

    def people_among(self, probes: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self._probe_people[probes])))

    def units_behind(self, trials: np.ndarray) -> int:
        """How many people gave the probes of these trials. Without ids, how many trials they are."""
        if self.scores.probes is None:
            return int(np.count_nonzero(trials))
        pairs = self.scores.pairs
        return self.people_among(np.asarray(trials.any(axis=1)) if pairs is None else pairs[0][trials])

    def count_probes(self, probes: np.ndarray, bins: np.ndarray, size: int) -> np.ndarray:
        """(draws, size): how many of these probes fall in each bin."""
        return self.weights @ self._table(self.probes[probes], bins, size)

    def change_from_rivals(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        """(draws,): misses added by drawing the rivals, given the trials that each decide a miss.

        Part of the spread among rivals is chance, which drawing the probes has counted. That is taken out.
        """
        pairs = self._table(self.probes[probes], self._references[references], self.groups)
        caused = pairs.sum(axis=0) - len(probes) / self.groups
        spread = np.square(caused).sum()
        lasting = max(0, 1 - np.square(pairs).sum() / spread) if spread else 0
        return self.weights @ caused * sqrt(lasting)

    def count_accepted(self, trials: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """(draws, 1 + thresholds): how many of these trials there are, then how many reach each threshold."""
        values, size = self.scores.values, len(thresholds) + 1
        first, second = np.zeros((2, self.groups, size))
        for positions in _positions(trials & (values >= thresholds[0])):
            bins = thresholds.searchsorted(values.ravel()[positions], side="right")
            if self.scores.probes is None:
                first += self._table(self._trials[positions], bins, size)
                continue
            rows, columns = self.scores.locate(positions)
            own, other = self.probes[rows], self._references[columns]
            first += self._table(own, bins, size)
            second += self._table(other, bins * (own != other), size)
        first, second = tail_sums(first), tail_sums(second)
        first[:, 0], second[:, 0] = self._totals(trials)
        return np.maximum(self.weights @ (first + second) - second.sum(axis=0), 0)

    def _totals(self, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each group's trials as the probe, and as another group's reference."""
        scores = self.scores
        if scores.probes is None:
            return np.bincount(self._trials[trials], minlength=self.groups), np.zeros(self.groups)
        own, other = scores.by_probe(self.probes), scores.by_reference(self._references)
        between = trials & (own != other)
        if scores.pairs is not None:
            return np.bincount(own[trials], None, self.groups), np.bincount(other[between], None, self.groups)
        return (
            np.bincount(self.probes, trials.sum(axis=1, dtype=np.int32), self.groups),
            np.bincount(self._references, between.sum(axis=0, dtype=np.int32), self.groups),
        )

    def _table(self, groups: np.ndarray, bins: np.ndarray, size: int) -> np.ndarray:
        cells = groups.astype(np.intp) * size + bins
        return np.bincount(cells, minlength=self.groups * size).reshape(self.groups, size)


def tail_sums(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts[:, ::-1], axis=1)[:, ::-1]


def standard_error(draws: np.ndarray, units: int) -> float:
    """NaN where the draws cannot tell. The factor undoes the bootstrap's bias on small samples."""
    draws = draws[np.isfinite(draws)]
    return float(draws.std(ddof=1)) * sqrt(units / (units - 1)) if min(len(draws), units) > 1 else np.nan


def student(units: int) -> float:
    """How many standard errors make half of a 95% interval."""
    return float(stdtrit(units - 1, 0.975))


def rate_interval(rate: float, error: float, trials: int, units: int) -> tuple[float, float]:
    """Wilson's interval for as many independent trials as would give this standard error.

    The effective size is Korn and Graubard's (1998). A few errors say little about how errors cluster, so
    the size then moves towards one trial a person. Zero errors give Clopper and Pearson's bound for that.
    """
    if rate in (0, 1):
        bound = 0.025 ** (1 / units)
        return (bound, 1.0) if rate else (0.0, 1 - bound)
    size = min(rate * (1 - rate) / error**2, trials) if error > 0 else trials
    errors = min(rate, 1 - rate) * size
    if size > units:
        size *= (units / size) ** (1 / (1 + errors))
    spread = student(units) ** 2 / size
    half = sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    low, high = ((rate + spread / 2 + sign * half) / (1 + spread) for sign in (-1, 1))
    return min(max(low, 0.0), rate), max(min(high, 1.0), rate)


def _grouped(units: int, random: np.random.Generator) -> tuple[np.ndarray, int]:
    if units <= MOST_GROUPS:
        return np.arange(units, dtype=np.int16), units
    return random.integers(MOST_GROUPS, size=units, dtype=np.int16), MOST_GROUPS


def _positions(mask: np.ndarray) -> Iterator[np.ndarray]:
    flat = mask.ravel()
    for start in range(0, len(flat), TRIALS_AT_ONCE):
        yield start + np.flatnonzero(flat[start : start + TRIALS_AT_ONCE])
