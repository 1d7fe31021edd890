"""Protocols that enrol and test people whom training never saw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from multibio.errors import UserError
from multibio.splits.closed_set import RandomSplit
from multibio.splits.units import amount, column, generator, shuffled
from multibio.values.split import TEST_ENROL, TEST_PROBE, TRAIN, UNUSED


@dataclass
class SubjectDisjoint:
    """Deal people out to training, validation and test. A size is a share (below 1) or a count."""

    test: float
    validation: float
    enrol: float  # of each identity's samples or captures; the rest are probes
    strangers: float = 0  # of each part's people, who are probes but never enrolled
    keep_apart: str | None = None  # a column whose groups enrolment and probes do not share

    def split(self, table: pd.DataFrame, seed: int) -> list[pd.Series]:
        people = shuffled(np.unique(table["person"]), generator(seed, "people"))
        test, validation = amount(self.test, len(people)), amount(self.validation, len(people))
        if test < 2 or validation == 1 or test + validation > len(people):
            raise UserError(
                f"{len(people)} people are too few to test on {test} and validate on {validation} others. "
                "Each part needs two or more. Change splits.test and splits.validation, or use splits=closed_set."
            )
        enrolled = RandomSplit(train=self.enrol, keep_apart=self.keep_apart).split(table, seed)[0] == TRAIN
        roles = pd.Series(TRAIN, table.index, dtype=object)
        for part, members in (("test", people[:test]), ("validation", people[test : test + validation])):
            known = members[amount(self.strangers, len(members)) :]
            roles[table["person"].isin(members)] = f"{part}_probe"
            roles[table["person"].isin(known) & enrolled] = f"{part}_enrol"
        return [roles]


@dataclass
class CrossView:
    """CASIA-B's standard protocol (Wu et al. 2017): enrol from one view, and probe from all the others.

    Each enrolled view is a fold.
    """

    last_trained: int  # people up to this number are trained on
    gallery: list[str]  # the walks to enrol

    def split(self, table: pd.DataFrame, seed: int) -> list[pd.Series]:
        trained = column(table, "number").astype(int) <= self.last_trained
        if trained.all():
            raise UserError(
                f"This protocol tests on people above number {self.last_trained}, and there are none."
            )
        gallery, views = column(table, "walk").isin(self.gallery), column(table, "view")
        cases = (
            [trained, gallery & (views == view), ~gallery & (views != view)]
            for view in sorted(set(views[~trained]))
        )
        return [
            pd.Series(np.select(case, [TRAIN, TEST_ENROL, TEST_PROBE], UNUSED), table.index) for case in cases
        ]
