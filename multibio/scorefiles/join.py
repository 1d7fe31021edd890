"""Several systems' scores on the same trials, joined by key and never by position."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from multibio.errors import UserError
from multibio.scorefiles.read import dense_if_complete
from multibio.values.scores import Scores, Side


@dataclass(frozen=True)
class Joined:
    """Every trial that any system has. A system that lacks a trial has NaN there."""

    trials: Scores  # its values are not used
    systems: np.ndarray  # the shape of the trials × systems

    def scored(self, values: np.ndarray) -> Scores:
        return replace(self.trials, values=values)

    def of_probes(self, mask: np.ndarray) -> "Joined":
        kept = mask if self.trials.pairs is None else self.trials.by_probe(mask)
        return Joined(self.trials.of_probes(mask), self.systems[kept])


def join(files: Mapping[str, Scores]) -> Joined:
    """A trial's key is the id and the subject of its probe and of its reference."""
    for name, scores in files.items():
        if scores.probes is None:
            raise UserError(
                f"{name} has no probe and reference ids, so its trials cannot be joined to another file's. "
                "Use a format with ids, such as 'claimed real probe score'."
            )
    probes, probe_places = _union([scores.sides[0] for scores in files.values()])
    references, reference_places = _union([scores.sides[1] for scores in files.values()])
    keys = [
        (scores.by_probe(rows) * len(references) + scores.by_reference(columns)).ravel()
        for scores, rows, columns in zip(files.values(), probe_places, reference_places, strict=True)
    ]
    every = np.sort(np.concatenate(keys))
    every = every[np.diff(every, prepend=-1) > 0]
    pairs = np.divmod(every, len(references))

    def describe(trial: np.integer) -> str:
        return f"probe '{probes.ids[pairs[0][trial]]}' against '{references.ids[pairs[1][trial]]}'"

    systems = np.full((len(every), len(files)), np.nan)
    genuine, seen = np.zeros((2, len(every)), bool)
    for system, ((name, scores), own) in enumerate(zip(files.items(), keys, strict=True)):
        places, labels = every.searchsorted(own), scores.genuine.ravel()
        if (times := np.bincount(places)).max() > 1:
            raise UserError(
                f"{name} scores {describe(times.argmax())} {times.max()} times, so it cannot be joined by "
                "key. Give each probe and each reference an id of its own."
            )
        if system and not seen[places].any():
            raise UserError(f"{name} shares no trial with the files before it. Use the same ids in all.")
        if (clash := seen[places] & (genuine[places] != labels)).any():
            trial = describe(places[clash.argmax()])
            raise UserError(f"{name} and an earlier file differ on whether {trial} is genuine. Mend one.")
        systems[places, system], genuine[places], seen[places] = scores.values.ravel(), labels, True
    trials = dense_if_complete(Scores(systems[:, 0], genuine, probes, references, pairs))
    return Joined(trials, systems.reshape(*trials.values.shape, -1))


def _union(sides: Sequence[Side]) -> tuple[Side, list[np.ndarray]]:
    """The distinct members, and each side's places among them."""
    every = Side.joined(sides)
    keys = np.rec.fromarrays([every.ids.astype(str), every.identities.astype(str)])
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    return every.take(first), np.split(places, np.cumsum([len(side) for side in sides])[:-1])
