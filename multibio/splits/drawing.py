"""A seeded draw of identities and samples, and their pairing into chimeric people."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from multibio.errors import UserError
from multibio.splits.units import generator


@dataclass
class Draw:
    identities: int | None = None  # None: as many as the smallest data set has
    samples: int | None = None  # of each identity; those with fewer are passed over
    one_per_person: bool = False  # one eye or finger of each person

    def __call__(self, tables: list[pd.DataFrame], seed: int, chimeric: bool) -> pd.DataFrame:
        """Draw from each data set. Chimeric person k owns the k-th identity drawn from each."""
        if not chimeric and self == Draw():
            return tables[0]
        candidates = [self._candidates(table, seed) for table in tables]
        count = self.identities or min(map(len, candidates))
        drawn = []
        for table, identities in zip(tables, candidates, strict=True):
            if len(identities) < max(count, 2):
                raise UserError(
                    f"The draw needs {max(count, 2)} identities with {self.samples or 1} or more "
                    f"{table['modality'].iloc[0]} samples, and the data has {len(identities)}. "
                    "Lower splits.draw.identities or splits.draw.samples."
                )
            table = table[table["identity"].isin(identities[:count])]
            if self.samples:
                mixed = table.sample(
                    frac=1, random_state=generator(seed, "samples", table["modality"].iloc[0])
                )
                table = mixed.groupby(["identity", "modality"]).head(self.samples).sort_index()
            if chimeric:
                names = table["identity"].map(
                    {old: f"chimeric/{k:04d}" for k, old in enumerate(identities, 1)}
                )
                table = table.assign(identity=names, person=names)
            drawn.append(table)
        return pd.concat(drawn)

    def _candidates(self, table: pd.DataFrame, seed: int) -> np.ndarray:
        fewest = (
            table.groupby(["person", "identity", "modality"]).size().groupby(["person", "identity"]).min()
        )
        enough = fewest[fewest >= (self.samples or 1)].index.to_frame(index=False)
        mixed = enough.sample(frac=1, random_state=generator(seed, "identities", table["modality"].iloc[0]))
        return (mixed.drop_duplicates("person") if self.one_per_person else mixed)["identity"].to_numpy()
