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
from multibio.values.split import Items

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
    by_network = stage.traits["takes_network_output"] and not any(
        "_enrol" in role for role in set(items.roles)
    )
    models: dict[str, Model] = {}

    def model_for(part: str) -> Model:
        gallery = items.gallery(part)
        if (name := digest(gallery)) not in models:
            models[name] = fit(stage, features, gallery, seed, bench)
        return models[name]

    @cache
    def scores(part: str) -> Lazy[Scores]:
        probes, model = items.probes(part), model_for(part)
        _refuse_too_many(len(probes), len(set(items.side.identities[items.gallery(part)])))

        def compute() -> Entry:
            present, references = features.present(probes), items.references(part)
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
            model.estimator.key,
            features.key_of(probes),
            items.side.identities[items.gallery(part)],
            by_network,
        )
        entry = bench.cached("classification", key, compute)
        return dense_scores(digest(key, pipeline_code()), lambda: entry.value["values"], items, part)

    return System(items, scores, (*features.models, model_for("test")))


def dense_scores(key: str, values: Callable[[], np.ndarray], items: Items, part: str) -> Lazy[Scores]:
    probes = items.side.take(items.probes(part))
    key = digest(key, probes.ids, probes.identities, probes.people, items.side.people[items.gallery(part)])
    return Lazy(key, lambda: Scores.dense(values(), probes, items.references(part)))


def on_presentations(system: System, presentations: Items, modality: str) -> System:
    """One modality's scores for each presentation, joined by id: NaN where the modality is missing."""

    @cache
    def scores(part: str) -> Lazy[Scores]:
        own = system.scores(part)
        members = presentations.members[modality][presentations.probes(part)]
        _refuse_too_many(len(members), len(set(presentations.side.identities[presentations.gallery(part)])))

        def values() -> np.ndarray:
            references = presentations.references(part)
            shown = np.full((len(system.items.probes(part)) + 1, len(references)), np.nan)
            shown[:-1, np.searchsorted(references.ids, system.items.references(part).ids)] = own.value.values
            return shown[np.where(members >= 0, np.searchsorted(system.items.probes(part), members), -1)]

        references = presentations.side.identities[presentations.gallery(part)]
        return dense_scores(digest(own.key, members, references), values, presentations, part)

    return System(presentations, scores, system.models)


def _refuse_too_many(probes: int, references: int) -> None:
    if probes * references > MAX_TRIALS:
        raise UserError(
            f"{probes:,} probes against {references:,} identities are more than the limit of {MAX_TRIALS:,} "
            "trials in a fold. Test on a smaller share, or in more folds."
        )
