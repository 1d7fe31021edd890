"""Samples → Split: draw, assign roles, augment, pair, and check."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from multibio.errors import Leak, UserError
from multibio.pipeline.cell import Cell, Config
from multibio.pipeline.reading import Data, is_chimeric, read
from multibio.pipeline.stage import build
from multibio.pipeline.workbench import Workbench
from multibio.splits.closed_set import KFold
from multibio.splits.pairing import InOrder, presentations, with_presentations
from multibio.splits.separation import LEVELS, copies_across_roles, separation
from multibio.values.split import TEST_ENROL, TEST_PROBE, TRAIN, UNUSED, Items, Split, Splitter

INNER_FOLDS = 3
SEEDS_PER_RUN = 100_003  # so that the draws of different runs' seeds never coincide


@dataclass(frozen=True, eq=False)
class Fold:
    """A split, with what is derived from it once for all the cells that use it."""

    split: Split
    pairing: Any
    missing: float
    seed: int
    copies: pd.Series  # samples left out, each with the identical sample that made it so

    @property
    def pairs_every_sample_once(self) -> bool:
        return isinstance(self.pairing, InOrder)

    @cached_property
    def presentations(self) -> Items:
        return presentations(self.pairing(self.split, self.seed), self.split, self.missing, self.seed)

    @cached_property
    def inner(self) -> list["Fold"]:
        """Folds within the training part, for scores that nothing was fitted on."""
        train = self.split.table[self.split.table["role"] == TRAIN]
        # Seen as files of their own, an image's variants go by their original and stay together.
        as_files = train.assign(source=train.index)
        roles = KFold(INNER_FOLDS, "capture").split(as_files, self.seed) if len(train) else []
        if not roles:
            raise UserError(
                "Fusion and thresholds are fitted on held-out scores, and this split has none. "
                "Give it a validation part, or two or more training samples an identity."
            )
        splits = [replace(self.split, table=train.assign(role=role)) for role in roles]
        return [Fold(split, self.pairing, 0, self.seed, self.copies[:0]) for split in splits]


def make_folds(cell: Cell, data: dict[str, Data], bench: Workbench) -> list[Fold]:
    dataset, splits = cell.config["dataset"], cell.splits
    if is_chimeric(dataset) and not splits["draw"]["identities"]:
        data = read(dataset, None, bench)  # the smallest data set decides how many people there are
    if cell.strict and (splits["augment_first"] or splits["fit_fusion_on_test"]):
        raise Leak("augment_first and fit_fusion_on_test leak test data, so they belong under splits.paper.")
    if splits["draws"] < 1:
        raise UserError(f"splits.draws must be 1 or more, not {splits['draws']}.")
    if splits["separates"] not in LEVELS:
        raise UserError(f"splits.separates is '{splits['separates']}'. Use image, capture or person.")
    chimeric, missing = is_chimeric(dataset), cell.config["missing"]
    if chimeric:
        tables = [one.table[one.table["modality"] == modality] for modality, one in data.items()]
    else:
        tables = [next(iter(data.values())).table]
    settings = json.dumps([splits | {"draws": 0}, chimeric and list(data), missing])
    sources = tuple(dict.fromkeys(data.values()))
    with bench.timing("splitting"):
        parts = bench.once(("splitters", settings), lambda: build(splits))

        def folds_of(draw: int) -> list[Fold]:
            seed = cell.config["seed"] * SEEDS_PER_RUN + draw
            return bench.once(
                ("folds", settings, sources, seed),
                lambda: _split(parts, parts["draw"](tables, seed, chimeric), draw, seed, missing),
            )

        return [fold for draw in range(splits["draws"]) for fold in folds_of(draw)]


def _split(parts: Config, table: pd.DataFrame, draw: int, seed: int, missing: float) -> list[Fold]:
    def augmented(rows: pd.DataFrame) -> pd.DataFrame:
        for modality, augment in parts["augment"].items():
            own = (rows["modality"] == modality) & (parts["augment_first"] or rows["role"] == TRAIN)
            if own.any():
                rows = pd.concat([rows[~own], augment(rows[own], seed)])
        return rows

    table = with_presentations(table)
    if parts["augment_first"]:
        table = augmented(table)
    folds = []
    splitter: Splitter = parts["roles"]
    for number, roles in enumerate(splitter.split(table, seed)):
        rows = table.assign(role=roles)
        copies = roles[:0] if parts["augment_first"] else copies_across_roles(rows, parts["all_pairs"])
        rows.loc[copies.index, "role"] = UNUSED
        if not (rows["role"] == TEST_PROBE).any():
            raise UserError(
                "The split leaves nothing to test. Each identity needs two or more different samples."
            )
        rows = rows if parts["augment_first"] else augmented(rows)
        folds.append(
            Fold(Split(rows, draw, number, parts["all_pairs"]), parts["pairing"], missing, seed, copies)
        )
    return folds


def reached_separation(
    cell: Cell, fold: Fold, modalities: list[str], pretraining: list[Split], bench: Workbench
) -> str:
    """What the test part has to itself, pretraining included. Strict stops if that is less than it claims."""

    def compute() -> str:
        seen = [split.table[~split.table["role"].isin([TEST_PROBE, TEST_ENROL])] for split in pretraining]
        own = fold.split.table[fold.split.table["modality"].isin(modalities)]
        related = [
            rows[rows["owner"].isin(own["owner"]) | rows["original"].isin(own["original"])] for rows in seen
        ]
        return separation(pd.concat([own, *related], ignore_index=True) if related else own)

    with bench.timing("splitting"):
        reached = bench.once(("separation", fold, *modalities, *pretraining), compute)
    claimed = cell.splits["separates"]
    if cell.strict and LEVELS.index(reached) < max(1, LEVELS.index(claimed)):
        shared = LEVELS[LEVELS.index(reached) + 1]
        raise Leak(
            f"Test samples share their {shared} with samples that were trained or pretrained on, and this "
            f"strict protocol must keep each {claimed} apart. Choose other splits, or other pretraining data."
        )
    return reached
