"""What a network must provide, and how one is run over many rows."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from multibio.trainer.device import Device
from multibio.values.images import Rows

IMAGES_PER_BATCH = {"cpu": 8, "cuda": 128}  # on a CPU, small batches stay in its cache
VECTORS_PER_BATCH = {"cpu": 256, "cuda": 1024}


class Network(nn.Module):
    """Two modules: `embed` turns a batch into features, and `head` turns those into one logit a class.

    A batch comes as stored: uint8 (n, height, width, channels), or float32 (n, features).
    A layer with a method `adapt(rows)` is shown the training rows once, before training.
    """

    def __init__(self, embed: nn.Module, head: nn.Module) -> None:
        super().__init__()
        self.embed, self.head = embed, head


def move(module: nn.Module, device: Device) -> None:
    module.to(device.accelerator, memory_format=torch.channels_last)  # type: ignore[call-overload]


def as_tensor(batch: np.ndarray) -> Tensor:
    dtype = np.uint8 if batch.dtype == np.uint8 else np.float32
    return torch.from_numpy(np.require(batch, dtype, ["C", "W"]))


def batches(rows: Rows, accelerator: str = "cpu") -> Iterator[tuple[np.ndarray, Tensor]]:
    """Row numbers and their values, in order, a bounded amount at a time."""
    size = (IMAGES_PER_BATCH if len(rows.shape) == 4 else VECTORS_PER_BATCH)[accelerator]
    for start in range(0, len(rows), size):
        numbers = np.arange(start, min(start + size, len(rows)))
        yield numbers, as_tensor(rows[numbers]).to(accelerator)


@torch.no_grad()
def infer(network: Network, rows: Rows, device: Device) -> Iterator[tuple[np.ndarray, Tensor, Tensor]]:
    """Row numbers, embeddings and log-probabilities, a batch at a time."""
    network.eval()
    for numbers, batch in batches(rows, device.accelerator):
        with device.autocast():
            embedding = network.embed(batch).float()
        # Scores must not tie: bf16 has too few digits, and float32 rounds a sure answer to log 1.
        yield numbers, embedding, network.head(embedding).double().log_softmax(1).float()
