"""The split that a manifest states."""

import pandas as pd

from multibio.errors import UserError
from multibio.splits.closed_set import RandomSplit
from multibio.splits.units import column
from multibio.values.split import TRAIN


class Given:
    """Follow the `split` column.

    A bare `test` or `validation` is a probe if its identity is trained on. Otherwise the identity
    is new, and half of its samples in that part are enrolled.
    """

    def split(self, table: pd.DataFrame, seed: int) -> list[pd.Series]:
        roles = column(table, "split").fillna("").astype(object)
        if (roles == "").any():
            raise UserError(
                f"Sample {roles.index[roles == ''][0]} has no split. Fill in that column for every row."
            )
        trained = table["identity"].isin(table["identity"][roles == TRAIN])
        for part in ("validation", "test"):
            bare = table[roles == part]
            roles[bare.index] = f"{part}_probe"
            if len(bare) and not trained[bare.index].any() and not (roles == f"{part}_enrol").any():
                enrolled = RandomSplit(train=0.5, keep_apart="capture").split(bare, seed)[0] == TRAIN
                roles[bare.index[enrolled]] = f"{part}_enrol"
        return [roles]
