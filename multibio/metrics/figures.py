"""Every named metric: its value on the scores, and its value in each bootstrap draw."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multibio.errors import UserError
from multibio.metrics.bootstrap import Bootstrap, tail_sums
from multibio.metrics.identification import Search, macro_f1
from multibio.metrics.thresholded import Draws, Figure, Thresholded
from multibio.metrics.verification import ErrorCurve, Missing
from multibio.values.scores import Scores

VERIFICATION = ("eer", "auc", "hter", "fmr", "fnmr", "threshold")
RECOGNITION = {f"recognition_{name}": name for name in ("accuracy", "eer", "auc", "threshold")} | {
    "recognition_far": "fmr",
    "recognition_frr": "fnmr",
}
KNOWN = (
    "accuracy",
    "rank5",
    "f1",
    *VERIFICATION,
    "fnmr_at_fmr_0.01",
    "fta",
    "fnir_at_fpir_0.01",
    *RECOGNITION,
)
RANK = re.compile(r"rank([1-9]\d*)")
OPERATING_POINT = re.compile(r"(fnmr_at_fmr|fnir_at_fpir)_(0\.\d*[1-9]\d*|[1-9]e-0*[1-9]\d?)")


def is_success_rate(metric: str) -> bool:
    """Whether higher is better."""
    return metric.removeprefix("recognition_") in ("accuracy", "f1", "auc") or bool(RANK.fullmatch(metric))


@dataclass
class Figures:
    """The figures of one set of scores. What several of them need is computed once."""

    scores: Scores
    development: Scores | None
    missing: Missing
    resamples: int
    seed: int
    threshold: float | None = None  # for verification, in place of that of the development EER

    def __getitem__(self, name: str) -> Figure:
        rank, point = RANK.fullmatch(name), OPERATING_POINT.fullmatch(name)
        if not (rank or point or name in KNOWN):
            raise UserError(
                f"There is no metric {name!r}. The metrics are {', '.join(KNOWN)}; "
                "the rank and the rates in these names can be changed."
            )
        if self.scores.values.size == 0:
            return Figure()
        if name == "fta":
            return self._failure_to_acquire()
        if name in VERIFICATION:
            return self.verification.figure(name)
        if point and point[1] == "fnmr_at_fmr":
            return self.verification.at_fmr(float(point[2]))
        if self.scores.probes is None:
            return Figure()
        if point:
            return self._by_probe(self.search.open_set_scores).at_fmr(float(point[2]))
        if name in RECOGNITION:
            return self._recognition.figure(RECOGNITION[name])
        if not self.search.enrolled.any():
            return Figure()
        if name == "f1":
            return self._f1()
        return self._hit_rate(int(rank[1]) if rank else 1)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.scores, self.resamples, self.seed)

    @cached_property
    def search(self) -> Search:
        return Search(self.scores)

    @cached_property
    def verification(self) -> Thresholded:
        values, genuine = self.scores.values, self.scores.genuine

        def threshold() -> float | None:
            if self.threshold is not None or self.development is None:
                return self.threshold
            curve = ErrorCurve(self.development.values, self.development.genuine, self.missing)
            return curve.eer_threshold() if curve.has_both_classes else None

        def accepted(mated: bool, thresholds: np.ndarray) -> Draws:
            trials = genuine if mated else ~genuine
            if self.missing == "exclude":
                trials = trials & ~np.isnan(values)
            return self.bootstrap.count_accepted(trials, thresholds), self.bootstrap.units_behind(trials)

        return Thresholded(ErrorCurve(values, genuine, self.missing), threshold, accepted)

    @cached_property
    def _recognition(self) -> Thresholded:
        return self._by_probe(self.search.top_scores)

    def _by_probe(self, values: np.ndarray) -> Thresholded:
        """One trial a probe, which is genuine if the probe is enrolled."""

        def threshold() -> float | None:
            if self.development is None or self.development.probes is None:
                return None
            search = self.search if self.development is self.scores else Search(self.development)
            curve = ErrorCurve(search.top_scores, search.enrolled)
            return curve.most_accurate_threshold() if curve.has_both_classes else None

        def accepted(mated: bool, thresholds: np.ndarray) -> Draws:
            probes = self.search.enrolled == mated
            bins = thresholds.searchsorted(values[probes], side="right")
            counts = self.bootstrap.count_probes(probes, bins, len(thresholds) + 1)
            return tail_sums(counts), self.bootstrap.people_among(probes)

        return Thresholded(ErrorCurve(values, self.search.enrolled), threshold, accepted)

    def _hit_rate(self, rank: int) -> Figure:
        enrolled = self.search.enrolled
        hits = self.search.hits if rank == 1 else self.search.ranks <= rank

        def resample() -> Draws:
            counts = self.bootstrap.count_probes(enrolled, hits[enrolled], 2)
            return counts[:, 1] / counts.sum(axis=1) - self._lost_to_rivals(
                rank
            ), self.bootstrap.people_among(enrolled)

        return Figure(hits[enrolled].mean(), int(enrolled.sum()), resample)

    def _lost_to_rivals(self, rank: int) -> np.ndarray:
        """A miss also depends on who else is enrolled: some people attract the probes of many."""
        misses = self.bootstrap.change_from_rivals(*self.search.deciding_rivals(rank))
        return misses / self.search.enrolled.sum()

    def _f1(self) -> Figure:
        enrolled, size = self.search.enrolled, len(self.search.identities[0])
        truth, predicted = self.search.decisions
        tallies = np.where(truth == predicted, truth, size), truth, predicted

        def resample() -> Draws:
            # A draw without some identity would keep the false alarms on it and lose its hits. So the
            # identities are held fixed, and each probe moves the figure by its first-order effect.
            hits, true, named = (self.bootstrap.count_probes(enrolled, bins, size + 1) for bins in tallies)
            seen = np.maximum(counts[1] + counts[2], 1)
            change = 2 * (hits[:, :size] - counts[0] / seen * (true + named)[:, :size]) / seen
            identities = np.count_nonzero(counts[1] + counts[2])
            draws = value + change.sum(axis=1) / identities - self._lost_to_rivals(1)
            return draws, self.bootstrap.people_among(enrolled)

        counts = [np.bincount(bins, minlength=size + 1)[:size] for bins in tallies]
        value = float(macro_f1(*counts))
        return Figure(value, len(truth), resample)

    def _failure_to_acquire(self) -> Figure:
        failed = np.isnan(self.scores.values)

        def resample() -> Draws:
            every = np.ones_like(failed)
            if not failed.any():
                return np.zeros(self.resamples), self.bootstrap.units_behind(every)
            total, scored = self.bootstrap.count_accepted(every, np.array([-np.inf])).T
            return 1 - scored / total, self.bootstrap.units_behind(every)

        return Figure(np.count_nonzero(failed) / failed.size, failed.size, resample)
