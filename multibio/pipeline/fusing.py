"""Several modalities → one, before the classifier or after it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from multibio.cache.keys import digest
from multibio.cache.store import Entry
from multibio.pipeline.classifying import System, pipeline_code
from multibio.pipeline.extracting import Features, renumbered
from multibio.pipeline.stage import Stage
from multibio.pipeline.workbench import Lazy, Workbench
from multibio.values.scores import Scores
from multibio.values.split import TRAIN, Items

DEVELOPMENT = "development"


def fuse_features(
    stage: Stage, features: dict[str, Features], presentations: Items, seed: int, bench: Workbench
) -> Features:
    rows = {name: np.append(own.rows, -1)[presentations.members[name]] for name, own in features.items()}
    enough = np.all if stage.config.get("missing") == "reject" else np.any
    present = enough([own >= 0 for own in rows.values()], axis=0)
    trained = (presentations.roles == TRAIN)[present]
    labels = presentations.side.identities[present][trained]

    def compute() -> Entry:
        blocks = []
        for name, own in features.items():
            block = (
                own.entry.value["values"][rows[name][present]].reshape(present.sum(), -1).astype(np.float32)
            )
            block[rows[name][present] < 0] = np.nan
            blocks.append(block)
        with bench.timing("fusion"):
            return {
                "values": stage.build(seed)
                .fit([block[trained] for block in blocks], labels)
                .transform(blocks)
            }

    key = digest(stage.seeded_key(seed), [own.entry.key for own in features.values()], rows, trained, labels)
    models = tuple(model for own in features.values() for model in own.models)
    return Features(Lazy(key, compute), renumbered(present), presentations, "+".join(features), models)


def fuse_scores(
    stage: Stage, systems: list[System], seed: int, bench: Workbench
) -> tuple[System, Callable[[], Lazy[Any]]]:
    """Fit the rule on the systems' development scores. Returns the fused system, and the fitted rule."""

    def stacked(part: str) -> tuple[np.ndarray, Scores]:
        each = [system.scores(part).value for system in systems]
        return np.stack([scores.values for scores in each], axis=-1), each[0]

    def keys(part: str) -> list[str]:
        return [system.scores(part).key for system in systems]

    @cache
    def rule() -> Lazy[Any]:
        def compute() -> Any:
            values, trials = stacked(DEVELOPMENT)
            with bench.timing("fusion"):
                return stage.build(seed).fit(values, trials.genuine)

        return Lazy(digest(stage.seeded_key(seed), keys(DEVELOPMENT), pipeline_code()), compute)

    def apply(fitted: Any, values: np.ndarray, genuine: np.ndarray) -> np.ndarray:
        with bench.timing("fusion"):
            return fitted.decision_function(
                values, *([genuine] if getattr(fitted, "uses_labels", False) else [])
            )

    def cross_fitted(values: np.ndarray, trials: Scores) -> np.ndarray:
        """Each half of the people is fused by a rule fitted on the other, so that rules compare fairly."""
        half = np.unique(trials.sides[0].people, return_inverse=True)[1] % 2 == 0
        half = half if trials.pairs is None else half[trials.pairs[0]]
        fused = np.empty(trials.values.shape)
        for own in (half, ~half):
            with bench.timing("fusion"):
                fitted = stage.build(seed).fit(values[~own], trials.genuine[~own])
            fused[own] = apply(fitted, values[own], trials.genuine[own])
            if stage.traits["level"] == "score":  # the two rules' scores need one scale
                fused[own] = _quantiles(fused[own], apply(fitted, values[~own], trials.genuine[~own]))
        return fused

    @cache
    def scores(part: str) -> Lazy[Scores]:
        def compute() -> Scores:
            if part == "validation":
                values, trials = stacked(part)
                return replace(trials, values=cross_fitted(values, trials))
            fitted, (values, trials) = rule().value, stacked(part)
            return replace(trials, values=apply(fitted, values, trials.genuine))

        return Lazy(digest(rule().key, keys(part), part), compute)

    models = tuple(model for system in systems for model in system.models)
    return System(systems[0].items, scores, models), rule


def _quantiles(scores: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Where the scores fall among the known ones, from 0 to 1, and beyond that by their distance."""
    steps, counts = np.unique(known[np.isfinite(known)], return_counts=True)
    if not len(steps):
        return scores
    beyond = scores - np.clip(scores, steps[0], steps[-1])
    return np.interp(scores, steps, (np.cumsum(counts) - counts / 2) / counts.sum()) + beyond
