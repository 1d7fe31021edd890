"""Protocols in which the people who are tested were also trained on."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from multibio.errors import UserError
from multibio.splits.units import (
    amount,
    column,
    distinct,
    generator,
    identity_groups,
    shuffled,
    smallest_units,
)
from multibio.values.split import PROBES, TEST_PROBE, TRAIN, UNUSED, VALIDATION_PROBE


@dataclass
class RandomSplit:
    """Deal each identity's samples out at random. A size is a share (below 1) or a count.

    Either `test` is given and training takes what is left, or `train` is and the test does.
    Shares are of what counts leave. At least one sample always stays for training.
    """

    test: float | None = None
    validation: float = 0
    train: float | None = None
    keep_apart: str | None = None  # a column whose groups stay whole, where an identity has several
    blocks_of: str | None = None  # a column of numbers: deal out runs of neighbours, not at random
    strangers: float = 0  # identities that are never enrolled, half of them probes in each part
    by_modality: dict[str, dict[str, Any]] = field(default_factory=dict)  # other sizes for one modality

    def split(self, table: pd.DataFrame, seed: int) -> list[pd.Series]:
        if (self.train is None) == (self.test is None):
            raise UserError("Give one of splits.train and splits.test, and set the other to null.")
        roles = np.full(len(table), TRAIN, dtype=object)
        units = smallest_units(table)
        groups = column(table, self.keep_apart).to_numpy(object) if self.keep_apart else units
        rules = {name: replace(self, **sizes) for name, sizes in self.by_modality.items()}
        places = {name: table.get(rule.blocks_of) for name, rule in rules.items()}
        for identity, modality, rows in identity_groups(table, self.keep_apart):
            rule, rng = rules.get(modality, self), generator(seed, identity, modality)
            place = places[modality] if modality in rules else table.get(self.blocks_of)
            in_blocks = place is not None and place.iloc[rows].notna().all()
            if in_blocks:
                rows = rows[np.argsort(-place.iloc[rows].to_numpy(float), kind="stable")]
            roles[rows] = rule._deal(units[rows], groups[rows], None if in_blocks else rng)
        return [self._withhold_strangers(pd.Series(roles, table.index), table, seed)]

    def _deal(self, units: np.ndarray, groups: np.ndarray, rng: np.random.Generator | None) -> np.ndarray:
        roles = np.full(len(units), TRAIN, dtype=object)
        if len(distinct(groups)) < 2:
            groups = units
        total = len(distinct(groups))
        sizes = (self.train or 0, self.validation, self.test or 0)
        shared = total - int(sum(size for size in sizes if size >= 1))
        validation = amount(self.validation, shared)
        test = (
            amount(self.test or 0, shared)
            if self.train is None
            else total - validation - amount(self.train, shared)
        )
        for role, count in ((TEST_PROBE, test), (VALIDATION_PROBE, validation)):
            left = roles == TRAIN
            if role == VALIDATION_PROBE and len(distinct(groups[left])) < 2:
                groups = units  # one group is left, so validation takes images from it
                count = amount(self.validation, len(distinct(units[left])))
            order = distinct(groups[left]) if rng is None else shuffled(groups[left], rng)
            taken = set(order[: max(0, min(count, len(order) - 1))])
            roles[left & np.array([group in taken for group in groups])] = role
        return roles

    def _withhold_strangers(self, roles: pd.Series, table: pd.DataFrame, seed: int) -> pd.Series:
        if not self.strangers:
            return roles
        identities = shuffled(np.unique(table["identity"]), generator(seed, "strangers"))
        strangers = identities[: amount(self.strangers, len(identities))]
        parts = PROBES if self.validation else (TEST_PROBE,)
        part = table["identity"].map({name: parts[i % len(parts)] for i, name in enumerate(strangers)})
        return roles.where(part.isna() | (part == roles), UNUSED)


@dataclass
class KFold:
    """Deal each identity's samples, or its groups of `keep_apart`, into folds, and test on each fold."""

    folds: int
    keep_apart: str | None = None

    def split(self, table: pd.DataFrame, seed: int) -> list[pd.Series]:
        if self.folds < 2:
            raise UserError(f"splits.folds must be 2 or more, not {self.folds}.")
        folds = np.full(len(table), -1)
        units = smallest_units(table)
        groups = column(table, self.keep_apart).to_numpy(object) if self.keep_apart else units
        for identity, modality, rows in identity_groups(table, self.keep_apart):
            own = groups[rows] if len(distinct(groups[rows])) > 1 else units[rows]
            order = shuffled(own, generator(seed, identity, modality))
            if len(order) > 1:  # a lone sample can only be trained on
                folds[rows] = [order.index(unit) % self.folds for unit in own]
        return [
            pd.Series(np.where(folds == fold, TEST_PROBE, TRAIN), table.index)
            for fold in range(folds.max() + 1)
        ]


@dataclass
class HeldOut:
    """Test on each value of a column in turn, such as each scenario or sitting, and train on the others."""

    column: str

    def split(self, table: pd.DataFrame, seed: int) -> list[pd.Series]:
        groups = column(table, self.column).fillna("").astype(str)
        values = sorted(set(groups) - {""})
        if len(values) < 2:
            raise UserError(f"Holding out by '{self.column}' needs two or more values in that column.")
        return [pd.Series(np.where(groups == value, TEST_PROBE, TRAIN), table.index) for value in values]
