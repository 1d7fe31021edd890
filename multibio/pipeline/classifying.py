"""Features → Scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from multibio.cache.code import code_digest
from multibio.cache.keys import digest
from multibio.cache.store import Entry
from multibio.errors import UserError
from multibio.pipeline import fitting
from multibio.pipeline.extracting import Features, Model, fit
from multibio.pipeline.stage import Stage
from multibio.pipeline.workbench import Lazy, Workbench
from multibio.values.scores import Scores
from multibio.values.split import TRAIN, Items

MAX_TRIALS = 300_000_000


@dataclass(frozen=True)
class System:
    """Everything from images to scores, fitted under one split."""

    items: Items
    scores: Callable[[str], Lazy[Scores]]  # by part: "train", "validation" or "test"
    models: tuple[Model, ...]


@cache
def pipeline_code() -> str:
    return code_digest(["multibio.pipeline.pipeline"])


def classify(stage: Stage, features: Features, seed: int, bench: Workbench) -> System:
    """Fit on each part's gallery, and score its probes. A probe without features has only NaN."""
    items = features.items
    # A network that was trained on the gallery has already classified every probe.
    by_network = stage.traits["takes_network_output"] and np.array_equal(
        items.gallery("test"), items.rows(TRAIN)
    )
    models: dict[str, Model] = {}

    def model_for(part: str) -> Model:
        gallery = items.gallery(part)
        if (name := digest(gallery)) not in models:
            models[name] = fit(stage, features, gallery, items.labels, seed, bench)
        return models[name]

    @cache
    def scores(part: str) -> Lazy[Scores]:
        probes, model, references = items.probes(part), model_for(part), items.references(part)

        def compute() -> Entry:
            present = features.present(probes)
            values = np.full((len(probes), len(references)), np.nan)
            if not len(present):
                return {"values": values}
            if by_network and "probabilities" in (entry := features.entry.value):
                found, classes = entry["probabilities"][features.rows[present]], entry["classes"]
            else:
                classifier = model.estimator.value
                found, classes = fitting.class_scores(classifier, features.of(present)), classifier.classes_
            values[np.ix_(features.rows[probes] >= 0, np.searchsorted(references.ids, classes))] = found
            return {"values": values}

        key = digest(
            model.estimator.key, features.key_of(probes), references.ids, by_network, pipeline_code()
        )
        entry = bench.cached("classification", key, compute)
        return dense_scores(key, lambda: entry.value["values"], items, part)

    return System(items, scores, (*features.models, model_for("test")))


def dense_scores(key: str, values: Callable[[], np.ndarray], items: Items, part: str) -> Lazy[Scores]:
    probes, references = items.side.take(items.probes(part)), items.references(part)
    if len(probes) * len(references) > MAX_TRIALS:
        raise UserError(
            f"{len(probes):,} probes against {len(references):,} references are more than the limit of "
            f"{MAX_TRIALS:,} trials in a fold. Test on a smaller share, or in more folds."
        )
    return Lazy(
        digest(key, probes.columns, references.columns), lambda: Scores.dense(values(), probes, references)
    )


def on_presentations(system: System, presentations: Items, modality: str) -> System:
    """One modality's scores for each presentation, joined by id: NaN where the modality is missing."""
    samples, members = system.items, presentations.members[modality]

    @cache
    def scores(part: str) -> Lazy[Scores]:
        own, references = system.scores(part), presentations.reference_rows(part)
        labels = np.append(samples.labels, "")[members] if samples.all_pairs else presentations.labels
        rows = _places(members[presentations.probes(part)], samples.probes(part))
        columns = _places(labels[references], samples.references(part).ids)

        def values() -> np.ndarray:
            return np.pad(own.value.values, (0, 1), constant_values=np.nan)[np.ix_(rows, columns)]

        return dense_scores(digest(own.key, rows, columns), values, presentations, part)

    return System(presentations, scores, system.models)


def _places(wanted: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each value stands in a sorted array, or -1."""
    return np.where(np.isin(wanted, among), np.searchsorted(among, wanted), -1)


def each_pair_once(square: Lazy[Scores]) -> Lazy[Scores]:
    """From all probes against all, the list without a sample against itself or a pair's mirror image."""

    def compute() -> Scores:
        scores = square.value
        probes, references = scores.sides
        pairs = np.nonzero(np.searchsorted(references.ids, probes.ids)[:, None] < np.arange(len(references)))
        return Scores(scores.values[pairs], scores.genuine[pairs], probes, references, (pairs[0], pairs[1]))

    return Lazy(digest("each pair once", square.key), compute)
