"""A small training set is copied to the GPU once, as stored, and not batch by batch."""

from collections.abc import Callable
from math import prod

import numpy as np
import torch
from torch import Tensor

from multibio.trainer.network import as_tensor, batches
from multibio.values.images import Rows
from multibio.values.views import Selection, Variants

MAX_BYTES = {"cpu": 0, "cuda": 1 << 30}


def batch_reader(rows: Rows, accelerator: str) -> Callable[[np.ndarray], Tensor]:
    """A function from row numbers to their values on the device."""

    def read(numbers: np.ndarray) -> Tensor:
        return as_tensor(rows[numbers]).to(accelerator)

    values, most = prod(rows.shape), MAX_BYTES[accelerator]
    if values > most or _is_augmented(rows) or values * (first := read(np.arange(1))).itemsize > most:
        return read
    resident = first.new_empty(rows.shape)
    for numbers, batch in batches(rows, accelerator):
        resident[torch.from_numpy(numbers)] = batch
    return lambda numbers: resident[torch.from_numpy(numbers)]


def _is_augmented(rows: Rows) -> bool:
    return isinstance(rows, Variants) or (isinstance(rows, Selection) and _is_augmented(rows.source))
