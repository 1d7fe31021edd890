"""Trials and their scores: the boundary between running and evaluating."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Side:
    """The probes, or the references, of a set of trials. Each field is an array of strings."""

    ids: np.ndarray
    identities: np.ndarray  # a probe whose identity has no reference belongs to nobody enrolled
    people: np.ndarray  # what a bootstrap resamples

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: np.ndarray) -> "Side":
        return Side(self.ids[rows], self.identities[rows], self.people[rows])


@dataclass(frozen=True)
class Scores:
    """Higher means more alike, and NaN means missing.

    Dense: `values` is (probes, references). A list: `values` is (trials,), and `pairs` holds each
    trial's row in `probes` and in `references`. A list from a file without ids has neither side.
    """

    values: np.ndarray
    genuine: np.ndarray  # bool, shaped like `values`
    probes: Side | None = None
    references: Side | None = None
    pairs: tuple[np.ndarray, np.ndarray] | None = None

    @classmethod
    def dense(cls, values: np.ndarray, probes: Side, references: Side) -> "Scores":
        codes = np.unique(np.concatenate([probes.identities, references.identities]), return_inverse=True)[1]
        return cls(values, codes[: len(probes), None] == codes[None, len(probes) :], probes, references)
