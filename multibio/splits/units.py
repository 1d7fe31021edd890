"""What must stay together when an identity's samples are dealt out, and in which order."""

from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from multibio.errors import UserError


def generator(seed: int, *names: str) -> np.random.Generator:
    """Random numbers of their own for each name, so that one modality's draw ignores the others."""
    return np.random.default_rng([seed, *(crc32(name.encode()) for name in names)])


def column(table: pd.DataFrame, name: str) -> pd.Series:
    if name not in table:
        known = ", ".join(sorted(set(table.columns) - {"path", "source", "original", "owner", "role"}))
        raise UserError(f"These samples have no column '{name}'. They have: {known}.")
    return table[name]


def smallest_units(table: pd.DataFrame) -> np.ndarray:
    """Presentations where the data names them, else images, of which identical files are one."""
    if "presentation" in table:
        return table["presentation"].to_numpy(object)
    augmented = table.index != table["source"]
    return np.where(augmented, table.index, table["original"])


@dataclass(frozen=True)
class Hand:
    """One identity's samples, as they are dealt out."""

    rows: np.ndarray
    units: np.ndarray
    groups: np.ndarray  # of `keep_apart` where the identity has several, else the units
    rng: np.random.Generator


def hands(table: pd.DataFrame, keep_apart: str | None, seed: int) -> Iterator[Hand]:
    """Modalities that were recorded together are dealt together, and the others each on their own."""
    units, owners = smallest_units(table), table["owner"].to_numpy(object)
    groups = column(table, keep_apart).fillna("").to_numpy(object) if keep_apart else units
    together = "presentation" in table or (keep_apart and recorded_together(table, keep_apart))
    if keep_apart and "presentation" in table:  # groups that share a presentation become one
        keys = [table["identity"].to_numpy(object) + "\n" + each.astype(str) for each in (groups, units)]
        groups = pd.Series(groups).groupby(linked(*keys)).transform("min").to_numpy(object)
    modalities = np.full(len(table), "") if together else table["modality"]
    for (identity, modality), rows in table.groupby([table["identity"], modalities]).indices.items():
        if keep_apart and len(distinct(groups[rows])) > 1:
            # Seeded by the person, so that one sitting has one role for all her fingers.
            yield Hand(rows, units[rows], groups[rows], generator(seed, owners[rows[0]], modality))
        else:
            yield Hand(rows, units[rows], units[rows], generator(seed, identity, modality))


def recorded_together(table: pd.DataFrame, name: str) -> bool:
    known = table[table[name].fillna("") != ""]
    return bool(known.groupby(["owner", name])["modality"].nunique().gt(1).any())


def linked(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """A number for each row, shared by rows that a chain of equal values in either column joins."""
    rows, columns = (pd.factorize(np.asarray(values), sort=True)[0] for values in (first, second))
    links = coo_array((np.ones(len(rows)), (rows, columns)))
    return connected_components(links @ links.T)[1][rows]


def distinct(units: np.ndarray) -> list:
    return list(dict.fromkeys(units.tolist()))


def shuffled(units: np.ndarray, rng: np.random.Generator) -> list:
    found = distinct(units)
    return [found[place] for place in rng.permutation(len(found))]


def amount(size: float, available: int) -> int:
    """A count as it is, or a share rounded to at least one."""
    if size < 0 or (size >= 1 and size != int(size)):
        raise UserError(f"A part of a split is a share below 1 or a whole number, not {size}.")
    return int(size) if size >= 1 or size == 0 else max(1, int(size * available + 0.5))
