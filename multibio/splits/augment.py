"""Augmentation as rows of a table. The images are made when they are read, and never stored."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from multibio.splits.units import generator


@dataclass
class Augment:
    """Each image gets random rotations, each rotation random brightness levels (Tyagi et al. 2022).

    Of an identity's originals and variants, `draw` are kept.
    """

    rotations: int
    degrees: float
    levels: int
    brightness: float  # levels lie within 1 ± this
    draw: int

    def __call__(self, table: pd.DataFrame, seed: int) -> pd.DataFrame:
        rng = generator(seed, "augment")
        # Per image: the original, then each rotation as it is and at each level.
        degrees = rng.uniform(-self.degrees, self.degrees, (len(table), self.rotations, 1))
        levels = 1 + rng.uniform(
            -self.brightness, self.brightness, (len(table), self.rotations, 1 + self.levels)
        )
        levels[:, :, 0] = 1
        degrees = np.insert(np.broadcast_to(degrees, levels.shape).reshape(len(table), -1), 0, 0, axis=1)
        levels = np.insert(levels.reshape(len(table), -1), 0, 1, axis=1)
        each = levels.shape[1]
        kept = [
            rng.permutation((rows[:, None] * each + np.arange(each)).ravel())[: self.draw]
            for rows in table.groupby("identity").indices.values()
        ]
        rows, variants = np.divmod(np.sort(np.concatenate(kept)), each)
        drawn = table.iloc[rows].assign(degrees=degrees[rows, variants], brightness=levels[rows, variants])
        return drawn.set_axis(
            [f"{name}~{variant}" for name, variant in zip(drawn.index, variants, strict=True)]
        )
