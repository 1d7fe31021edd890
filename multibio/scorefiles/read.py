"""Reading score files of any format."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from multibio.errors import UserError
from multibio.values.scores import Scores


@dataclass(frozen=True)
class ScoreFile:
    scores: Scores
    attacks: int = 0  # presentation attacks, which are neither genuine nor impostor and are left out
    notes: list[str] = field(default_factory=list)


def read_scores(path: Path | str, second: Path | str | None = None, distance: bool = False) -> ScoreFile:
    """`second` holds the impostor scores, or the true pairs. Distances are negated."""
    path = Path(path)
    if path.suffix.lower() == ".npz":
        from multibio.scorefiles.archive import read_archive

        if second is not None:
            raise UserError(f"{path} holds both genuine and impostor trials. Give it on its own.")
        file = ScoreFile(read_archive(path))
    else:
        from multibio.scorefiles.formats import read_text  # polars is slow to import

        file = ScoreFile(*read_text(path, None if second is None else Path(second)))
    scores = file.scores
    scored = ~np.isnan(scores.values)
    for kind, trials in (("genuine", scores.genuine), ("impostor", ~scores.genuine)):
        if not (trials & scored).any():
            raise UserError(
                f"{path} has no {kind} trial with a score, and error rates need both kinds. Check the order "
                "of the columns, and that a subject is spelled the same as probe and as reference."
            )
    if distance:
        scores = replace(scores, values=-scores.values.astype(float))
    return replace(file, scores=dense_if_complete(scores))


def is_search(scores: Scores) -> bool:
    """Whether ranks mean something: at least half of all pairs were compared, and none of them twice."""
    if scores.probes is None or scores.pairs is None:
        return scores.probes is not None
    shape = len(scores.sides[0]), len(scores.sides[1])
    if 2 * len(scores.values) < shape[0] * shape[1]:
        return False
    seen = np.zeros(shape, bool)
    seen[scores.pairs] = True
    return bool(np.count_nonzero(seen) == len(scores.values))


def dense_if_complete(scores: Scores) -> Scores:
    if scores.pairs is None:
        return scores
    shape = len(scores.sides[0]), len(scores.sides[1])
    if len(scores.values) != shape[0] * shape[1] or not is_search(scores):
        return scores
    values, genuine = np.empty(shape, scores.values.dtype), np.empty(shape, bool)
    values[scores.pairs], genuine[scores.pairs] = scores.values, scores.genuine
    return Scores(values, genuine, scores.probes, scores.references)
