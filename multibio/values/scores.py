"""Trials and their scores: the boundary between running and evaluating."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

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

    @property
    def columns(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.ids, self.identities, self.people

    def same_as(self, other: "Side") -> bool:
        return all(map(np.array_equal, self.columns, other.columns))

    @classmethod
    def joined(cls, sides: Sequence["Side"]) -> "Side":
        return cls(*map(np.concatenate, zip(*(side.columns for side in sides), strict=True)))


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

    @classmethod
    def pooled(cls, parts: Sequence["Scores"]) -> "Scores":
        """Folds as one: dense where their references are equal, else a list. Each fold keeps its probes."""
        if len(parts) == 1:
            return parts[0]
        values = np.concatenate([part.values.ravel() for part in parts])
        genuine = np.concatenate([part.genuine.ravel() for part in parts])
        if any(part.probes is None for part in parts):
            return cls(values, genuine)
        probes, references = zip(*(part.sides for part in parts), strict=True)
        if all(part.pairs is None for part in parts) and all(map(references[0].same_as, references[1:])):
            shape = (-1, len(references[0]))
            return cls(values.reshape(shape), genuine.reshape(shape), Side.joined(probes), references[0])
        starts = np.cumsum([(0, 0), *zip(map(len, probes), map(len, references), strict=True)], axis=0)
        pairs = [
            np.stack(part.locate(np.arange(part.values.size))) + start[:, None]
            for part, start in zip(parts, starts, strict=False)
        ]
        rows, columns = np.concatenate(pairs, axis=1)
        return cls(values, genuine, Side.joined(probes), Side.joined(references), (rows, columns))

    @property
    def sides(self) -> tuple[Side, Side]:
        if self.probes is None or self.references is None:
            raise ValueError("These scores have no ids.")
        return self.probes, self.references

    def locate(self, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows in `probes` and in `references` of these positions in `values.ravel()`."""
        if self.pairs is None:
            return np.divmod(trials, self.values.shape[1])
        return self.pairs[0][trials], self.pairs[1][trials]

    def by_probe(self, values: np.ndarray) -> np.ndarray:
        """One value a probe, arranged to broadcast against the trials."""
        return values[:, None] if self.pairs is None else values[self.pairs[0]]

    def by_reference(self, values: np.ndarray) -> np.ndarray:
        return values[None, :] if self.pairs is None else values[self.pairs[1]]

    def of_probes(self, mask: np.ndarray) -> "Scores":
        """The trials of the probes where the boolean `mask` holds."""
        probes = self.sides[0].take(mask)
        if self.pairs is None:
            return replace(self, values=self.values[mask], genuine=self.genuine[mask], probes=probes)
        rows, columns = self.pairs
        kept = mask[rows]
        pairs = (np.cumsum(mask) - 1)[rows[kept]], columns[kept]
        return Scores(self.values[kept], self.genuine[kept], probes, self.references, pairs)
