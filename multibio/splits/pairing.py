"""Samples of one identity and one role, paired into presentations.

Each pairing gives a table with `role`, `identity`, `person`, and for each modality the row of a
sample among that modality's samples, or NaN.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from multibio.errors import UserError
from multibio.splits.units import generator, recorded_together
from multibio.values.split import PROBES, TEST_PROBE, Items, Split

KEYS = ["role", "identity", "person"]
MAX_PRESENTATIONS = 2_000_000
MISMATCH = "|"  # joins the two identities of a presentation that mixes them


def member(modality: str) -> str:
    return f"row of {modality}"


def with_presentations(table: pd.DataFrame) -> pd.DataFrame:
    """Name the presentations of a user's samples, so that a split keeps each whole.

    Where she does not name them, samples pair in order within each capture. Modalities with captures of their
    own were not recorded together, and are paired only after the split.
    """
    if "order" not in table or table["modality"].nunique() < 2:
        return table.drop(columns="presentation", errors="ignore")
    if (
        "presentation" not in table
        and (table["capture"] != "").any()
        and not recorded_together(table, "capture")
    ):
        return table
    place = (
        table["order"].astype(int).groupby([table["identity"], table["modality"], table["capture"]]).rank()
    )
    by_place = table["capture"] + "#" + place.astype(str)
    named = table["presentation"].fillna("") if "presentation" in table else by_place
    return table.assign(presentation=named.where(named != "", by_place))


def _numbered(split: Split) -> list[pd.DataFrame]:
    return [rows[KEYS].assign(**{member(m): np.arange(len(rows))}) for m, rows in split.by_modality.items()]


def _join(tables: list[pd.DataFrame], keys: list[str]) -> pd.DataFrame:
    return reduce(lambda left, right: left.merge(right, how="outer", on=keys), tables)


class InOrder:
    """The presentations that the data names; or else first with first, second with second."""

    def __call__(self, split: Split, seed: int) -> pd.DataFrame:
        tables = []
        for numbered, rows in zip(_numbered(split), split.by_modality.values(), strict=True):
            numbered["name"] = rows.get("presentation", "")
            tables.append(numbered.assign(place=numbered.groupby([*KEYS, "name"]).cumcount()))
        return _join(tables, [*KEYS, "name", "place"])


class AllCombinations:
    def __call__(self, split: Split, seed: int) -> pd.DataFrame:
        tables = _numbered(split)
        count = (
            pd.concat([table.groupby(KEYS).size() for table in tables], axis=1)
            .astype(float)
            .prod(axis=1)
            .sum()
        )
        if count > MAX_PRESENTATIONS:
            raise UserError(
                f"All combinations would be {count:,.0f} presentations, and the limit is "
                f"{MAX_PRESENTATIONS:,}. Pair the samples in order or at random."
            )
        return _join(tables, KEYS)


@dataclass
class RandomPairs:
    """In each of `repeats` pairings, every identity presents one probe of each modality, drawn at random.

    With `mismatched`, every enrolled identity's first modality is also presented with the other
    modalities of another enrolled identity, which is an impostor.
    """

    repeats: int
    mismatched: bool

    def __call__(self, split: Split, seed: int) -> pd.DataFrame:
        rng = generator(seed, "pairs")
        in_order = InOrder()(split, seed)
        tables = [in_order[~in_order["role"].isin(PROBES)]]
        drawn = []
        for numbered in _numbered(split):
            probes = (
                numbered[numbered["role"].isin(PROBES)]
                .groupby(KEYS)
                .sample(self.repeats, replace=True, random_state=rng)
            )
            drawn.append(probes.assign(place=probes.groupby(KEYS).cumcount()))
        pairs = _join(drawn, [*KEYS, "place"])
        tables.append(pairs)
        others = [member(modality) for modality in list(split.by_modality)[1:]]
        if self.mismatched and others:
            enrolled = pairs[pairs["identity"].isin(tables[0]["identity"])].sample(frac=1, random_state=rng)
            following = enrolled.groupby(["role", "place"])[["identity", *others]].transform(np.roll, 1)
            mixed = enrolled.assign(
                **following[others], identity=enrolled["identity"] + MISMATCH + following["identity"]
            )
            tables.append(mixed[following["identity"] != enrolled["identity"]])
        return pd.concat(tables, ignore_index=True)


def presentations(pairs: pd.DataFrame, split: Split, missing: float, seed: int) -> Items:
    """Name each presentation after its samples. A share `missing` of the test probes lose one modality."""
    rows = pairs[[member(modality) for modality in split.samples]].fillna(-1).to_numpy(int, copy=True)
    ids = [
        np.append(items.side.ids, "-")[own] for items, own in zip(split.samples.values(), rows.T, strict=True)
    ]
    names = pd.Series(["+".join(parts) for parts in zip(*ids, strict=True)], dtype=object)
    repeat = names.groupby(names).cumcount()
    names = names.where(repeat == 0, names + "#" + repeat.astype(str))
    rng = generator(seed, "missing")
    losing = (
        (rng.random(len(rows)) < missing)
        & (pairs["role"] == TEST_PROBE).to_numpy()
        & ((rows >= 0).sum(1) > 1)
    )
    rows[losing, (rng.random(rows.shape) * (rows >= 0)).argmax(1)[losing]] = -1
    return Items.of(pairs.set_axis(names), split.all_pairs, dict(zip(split.samples, rows.T, strict=True)))
