"""Everything that one training is given."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from multibio.trainer.device import Device
from multibio.trainer.network import Network
from multibio.trainer.recipe import Recipe
from multibio.values.images import Rows

Labelled = tuple[Rows, np.ndarray]  # with class numbers; -1 is a class that training lacks


class Job(NamedTuple):
    network: Network
    recipe: Recipe
    device: Device
    train: Labelled
    validation: Labelled | None
    checkpoints: Path | None
