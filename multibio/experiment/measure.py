"""The figures and curves of one cell, from its scores."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple
from functools import cache, cached_property
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from multibio.cache.code import code_digest
from multibio.cache.keys import digest
from multibio.cache.store import Entry
from multibio.errors import UserError
from multibio.metrics import curves
from multibio.metrics.summary import over_draws, summarise
from multibio.pipeline.fusing import DEVELOPMENT
from multibio.pipeline.pipeline import Fitted, Pipeline, pooled
from multibio.pipeline.workbench import Lazy
from multibio.splits.pairing import MISMATCH
from multibio.splits.units import column as samples_column
from multibio.values.results import Estimate
from multibio.values.scores import Scores

RESAMPLES = 1000
NEEDS_THRESHOLD = re.compile(r"hter|fmr|fnmr|threshold|recognition_(accuracy|threshold|far|frr)")
CURVES: dict[str, Callable[[Scores], tuple[ArrayLike, ArrayLike]]] = {
    "cmc": curves.cmc,
    "det": curves.det,
    "roc": curves.recognition_det,
    "fnir": curves.fnir_fpir,
    "threshold": curves.threshold_accuracy,
    "confusion": curves.confusion,
}


@cache
def _code() -> str:
    return code_digest([__name__])


class Measurement:
    """A repetition is one draw under one training seed. Its folds are pooled; repetitions are averaged."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline, self.bench, config = pipeline, pipeline.bench, pipeline.cell.config
        self.seed = config["seed"]
        if config["seeds"] < 1:
            raise UserError(
                f"seeds counts the training seeds, so it must be 1 or more, not {config['seeds']}."
            )
        draws = [list(folds) for _, folds in groupby(pipeline.folds, lambda fold: fold.split.draw)]
        seeds = range(self.seed, self.seed + config["seeds"])
        self.repetitions = [[pipeline.fit(fold, seed) for fold in folds] for seed in seeds for folds in draws]

    def scores(self, part: str = "test", only: str | None = None) -> list[Lazy[Scores]]:
        return [pooled([_part(fitted, part, only) for fitted in folds]) for folds in self.repetitions]

    def estimates(
        self, metrics: Sequence[str], only: str | None = None, resamples: int = RESAMPLES
    ) -> dict[str, Estimate]:
        """The prefix `train_` or `validation_` names another part, and `fusion_` a fitted parameter."""
        found, groups = {}, dict[tuple[str, bool], dict[str, str]]()
        for metric in metrics:
            prefix, _, rest = metric.partition("_")
            if metric == "train_seconds":
                found[metric] = Estimate(
                    sum(training["seconds"] for training in self.trainings.values()) or None
                )
            elif prefix == "fusion":
                found[metric] = self._fusion_parameter(rest)
            else:
                part, name = (prefix, rest) if prefix in ("train", "validation") else ("test", metric)
                groups.setdefault((part, bool(NEEDS_THRESHOLD.fullmatch(name))), {})[metric] = name
        for (part, thresholded), names in groups.items():
            figures = self._summarise(list(names.values()), part, only, thresholded, resamples)
            found |= {metric: Estimate(**figures[name]) for metric, name in names.items()}
        return found

    def curve(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        scores = pooled(self.scores())
        key = digest(kind, scores.key, _code())
        entry = self.bench.cached(
            "metrics", key, lambda: dict(zip("xy", map(np.asarray, CURVES[kind](scores.value)), strict=True))
        ).value
        return entry["x"], entry["y"]

    @cached_property
    def trainings(self) -> dict[str, Entry]:
        """The history and time of each network of the first fold."""
        models = self.repetitions[0][0].system.models
        return {model.label: model.training.value for model in models if model.training}

    def _summarise(
        self, names: list[str], part: str, only: str | None, thresholded: bool, resamples: int
    ) -> Entry:
        if thresholded:  # one fold's development data is another's test data, so folds are not pooled
            each = [fitted for folds in self.repetitions for fitted in folds]
            runs = [(_part(fitted, part, only), fitted.system.scores(DEVELOPMENT)) for fitted in each]
        else:
            runs = [(scores, Lazy("", lambda: None)) for scores in self.scores(part, only)]  # type: ignore[arg-type, return-value]

        def compute() -> Entry:
            drawn = resamples if len(runs) == 1 else 0
            figures = [
                summarise(s.value, names, development=d.value, seed=self.seed, resamples=drawn)
                for s, d in runs
            ]
            return {name: asdict(over_draws([each[name] for each in figures])) for name in names}

        key = digest(names, [(s.key, d.key) for s, d in runs], self.seed, resamples, _code())
        return self.bench.cached("metrics", key, compute).value

    def _fusion_parameter(self, name: str) -> Estimate:
        rules = [fitted.rule() for folds in self.repetitions for fitted in folds if fitted.rule]

        def compute() -> Entry:
            values = [getattr(rule.value, "parameters_", {}).get(name) for rule in rules]
            return {"estimate": astuple(over_draws([Estimate(value) for value in values], rate=False))}

        key = digest(name, [rule.key for rule in rules], _code())
        return Estimate(*self.bench.cached("metrics", key, compute).value["estimate"])


def _part(fitted: Fitted, part: str, only: str | None) -> Lazy[Scores]:
    """`only` is "column:value|value": the probes with one of these values."""
    scores = fitted.system.scores(part)
    if not only:
        return scores
    column, _, values = only.partition(":")
    found = probe_column(fitted, part, column)
    kept = np.isin(found, [values, *values.split("|")])
    return Lazy(digest(scores.key, kept), lambda: scores.value.of_probes(kept))


def probe_column(fitted: Fitted, part: str, column: str) -> np.ndarray:
    """A column of the samples for each probe. `kind` is enrolled, stranger or mismatched."""
    items, tables = fitted.system.items, fitted.fold.split.by_modality
    probes = items.probes(part)
    if column == "kind" and column not in fitted.fold.split.table:
        identities = items.side.identities[probes]
        cases = [np.isin(identities, items.references(part).ids), np.char.find(identities, MISMATCH) >= 0]
        return np.select(cases, ["enrolled", "mismatched"], "stranger")
    values = samples_column(fitted.fold.split.table, column).fillna("").astype(str)
    if not items.members:
        return values[items.side.ids[probes]].to_numpy(str)
    found = np.full(len(probes), "", dtype=object)
    for modality, rows in items.members.items():
        own = np.append(values[tables[modality].index].to_numpy(object), "")[rows[probes]]
        found = np.where(found == "", own, found)
    return found.astype(str)
