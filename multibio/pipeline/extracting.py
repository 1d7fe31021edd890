"""Images → Features."""

import shutil
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from multibio.cache.keys import digest
from multibio.cache.store import Entry
from multibio.errors import UserError
from multibio.pipeline import fitting
from multibio.pipeline.cell import Config
from multibio.pipeline.preprocessing import Images
from multibio.pipeline.stage import Stage
from multibio.pipeline.workbench import Lazy, Workbench
from multibio.values.split import TRAIN, VALIDATION_PROBE, Items, Split
from multibio.values.views import Selection, Variants

WORTH_SECONDS = 0.5


@dataclass(frozen=True)
class Model:
    stage: Stage
    estimator: Lazy[Any]
    training: Lazy[Entry] | None = None  # for a network: its weights, with "history" and "seconds"
    label: str = ""


@dataclass(frozen=True)
class Features:
    """Values for the items of a split. Before any extractor they are the images themselves."""

    entry: Lazy[Entry]  # "values"; from a network trained on this split, "probabilities" and "classes" too
    rows: np.ndarray  # each item's row in the values, or -1 where it has none
    items: Items
    label: str
    models: tuple[Model, ...] = ()

    def present(self, chosen: np.ndarray) -> np.ndarray:
        return chosen[self.rows[chosen] >= 0]

    def of(self, chosen: np.ndarray) -> Selection:
        return Selection(self.entry.value["values"], self.rows[chosen])

    def key_of(self, chosen: np.ndarray) -> str:
        return digest(self.entry.key, self.rows[chosen], self.items.side.ids[chosen])


def images_of(images: Images, split: Split, bench: Workbench) -> Features:
    def compute() -> Features:
        table, items = split.by_modality[images.modality], split.samples[images.modality]
        rows, values = images.ids.get_indexer(table["source"]), images.entry["values"]
        label = f"{images.data.name} {images.modality}"
        if "degrees" not in table or table["degrees"].isna().all():
            return Features(Lazy(images.key, lambda: {"values": values}), rows, items, label)
        present = rows >= 0
        changes = (
            table["degrees"].fillna(0).to_numpy(float)[present],
            table["brightness"].fillna(1).to_numpy(float)[present],
        )
        variants = Lazy(
            digest(images.key, rows, changes), lambda: {"values": Variants(values, rows[present], *changes)}
        )
        return Features(variants, renumbered(present), items, label)

    if images.modality not in split.samples:
        raise UserError(f"The split uses no {images.modality} sample.")
    return bench.once(("images of", images, split), compute)


def renumbered(present: np.ndarray) -> np.ndarray:
    return np.where(present, np.cumsum(present) - 1, -1)


def steps(extractor: Config, bench: Workbench) -> list[Stage]:
    """An extractor without a `_target_` is a chain of named steps."""
    own = {
        key: value
        for key, value in extractor.items()
        if key not in ("pretrain", "adapt", "matcher", "vectors")
    }
    return [Stage.of(step, bench) for step in ([own] if "_target_" in own else own.values())]


def extract(extractor: Config, features: Features, seed: int, bench: Workbench) -> Features:
    """Fit each step that learns on the training part, and apply it to every part."""
    for stage in steps(extractor, bench):
        if stage.traits["learns"]:
            model = fit(
                stage, features, features.items.rows(TRAIN), features.items.side.identities, seed, bench
            )
            features = _apply_to_split(model, features, bench)
        else:
            features = _apply_to_all(
                Model(stage, Lazy(stage.seeded_key(seed), partial(stage.build, seed))), features, bench
            )
    return features


def transfer(pretrained: Features, features: Features, bench: Workbench) -> Features:
    """Apply, frozen, the steps that gave another data set's features."""
    for model in pretrained.models:
        features = _apply_to_all(model, features, bench)
    return features


def fit(
    stage: Stage, features: Features, chosen: np.ndarray, labels: np.ndarray, seed: int, bench: Workbench
) -> Model:
    chosen = features.present(chosen)
    if len(set(labels[chosen])) < 2:
        raise UserError(
            f"{stage.name} needs usable {features.label} samples of two or more identities to learn from."
        )
    checked = features.present(features.items.rows(VALIDATION_PROBE))
    checked = checked[np.isin(labels[checked], labels[chosen])]
    fitted_on = [(features.key_of(rows), labels[rows]) for rows in (chosen, checked)]
    key = digest(stage.seeded_key(seed), fitted_on)

    def fitted(checkpoints: Path | None = None) -> Any:
        validation = (features.of(checked), labels[checked]) if len(checked) else None
        return fitting.fit(stage.build(seed), (features.of(chosen), labels[chosen]), validation, checkpoints)

    if not stage.traits["keeps_state"]:
        return Model(stage, Lazy(key, fitted))

    def train() -> Entry:
        checkpoints = bench.store.path("training", key).with_suffix(".checkpoints")
        estimator = fitted(checkpoints)
        shutil.rmtree(checkpoints, ignore_errors=True)
        state = {f"state/{name}": array for name, array in estimator.get_state().items()}
        return state | {"history": estimator.history_, "seconds": estimator.train_seconds_}

    def restored() -> Any:
        estimator = stage.build(seed)
        state = {
            name.removeprefix("state/"): np.array(array)
            for name, array in training.value.items()
            if "/" in name
        }
        estimator.set_state(state)
        return estimator

    training = bench.cached("training", key, train)
    return Model(stage, Lazy(key, restored), training, f"{stage.name} on {features.label}")


def _apply_to_all(model: Model, features: Features, bench: Workbench) -> Features:
    """Once for the whole data set, since the result does not depend on the split."""

    def compute() -> Entry:
        label = f"{model.stage.name} on {features.label}"
        return {
            "values": fitting.in_chunks(
                model.estimator.value.transform, features.entry.value["values"], label
            )
        }

    key = digest(model.estimator.key, features.entry.key)
    entry = bench.once(("features", key), lambda: bench.cached("extraction", key, compute))
    return replace(features, entry=entry, models=(*features.models, model))


def _apply_to_split(model: Model, features: Features, bench: Workbench) -> Features:
    used = features.present(np.arange(len(features.rows)))

    def compute() -> Entry:
        return fitting.transform(
            model.estimator.value, features.of(used), f"{model.stage.name} on {features.label}"
        )

    key = digest(model.estimator.key, features.entry.key, features.rows)
    entry = bench.cached("extraction", key, compute, WORTH_SECONDS)
    return replace(
        features, entry=entry, rows=renumbered(features.rows >= 0), models=(*features.models, model)
    )
