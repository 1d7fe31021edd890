"""A network's layers and sizes, found without data or weights, and counted as Keras counts them."""

from collections.abc import Callable
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

import torch
from torch import Tensor, nn

LISTED = (nn.Conv2d, nn.Linear, nn.BatchNorm2d, nn.Dropout, nn.MaxPool2d, nn.ZeroPad2d, nn.Flatten)
WEIGHTED_STEPS = ("ConvolutionBackward0", "AddmmBackward0", "MmBackward0")


@dataclass(frozen=True)
class Layer:
    name: str  # its type: "Conv2d"
    output_shape: tuple[int, ...]  # (height, width, channels) or (features,)
    parameters: int


@dataclass(frozen=True)
class Description:
    """Counts, depths and sizes add up over the steps of a chain."""

    layers: tuple[Layer, ...]  # in running order, without activations and the scaling of the input
    trainable_parameters: int
    frozen_parameters: int  # includes batch norm's running statistics
    depth: int  # convolutions and dense layers on the longest path, the output layer included
    input_shape: tuple[int, ...]  # what the first layer sees, after any resizing
    output_shape: tuple[int, ...]  # what `transform` gives

    @property
    def parameters(self) -> int:
        return self.trainable_parameters + self.frozen_parameters

    @property
    def size_mb(self) -> float:
        """Of the weights as float32, in millions of bytes."""
        return 4 * self.parameters / 1e6


def describe_network(
    build: Callable[[], tuple[nn.Module, nn.Module]], input_shape: tuple[int, ...], *, frozen: bool
) -> Description:
    """Trace the embedding and the head that `build` makes, on tensors that hold no values."""
    layers, inputs = [], []

    def record(layer: nn.Module, arguments: tuple[Tensor, ...], output: Tensor) -> None:
        inputs.append(_shape(arguments[0]))
        layers.append(Layer(type(layer).__name__, _shape(output), _count(layer)))

    with torch.device("meta"), torch.enable_grad():
        whole = nn.Sequential(*build()).eval()
        for layer in whole.modules():
            if isinstance(layer, LISTED) or list(layer.parameters(recurse=False)):
                layer.register_forward_hook(record)
        dtype = torch.uint8 if len(input_shape) == 3 else torch.float32
        embedding = whole[0](torch.empty(1, *input_shape, dtype=dtype))
        depth = _depth(whole[1](embedding))
    trainable = 0 if frozen else sum(p.numel() for p in whole.parameters() if p.requires_grad)
    frozen_count = sum(map(_count, whole.modules())) - trainable
    return Description(tuple(layers), trainable, frozen_count, depth, inputs[0], _shape(embedding))


def _shape(batch: Tensor) -> tuple[int, ...]:
    return (*batch.shape[2:], batch.shape[1])


def _count(layer: nn.Module) -> int:
    statistics = [b for name, b in layer.named_buffers(recurse=False) if name.startswith("running_")]
    return sum(tensor.numel() for tensor in [*layer.parameters(recurse=False), *statistics])


def _depth(output: Tensor) -> int:
    sources: dict[Any, list[Any]] = {}
    pending: list[Any] = [output.grad_fn]
    while pending:
        if (step := pending.pop()) is not None and step not in sources:
            sources[step] = [source for source, _ in step.next_functions if source is not None]
            pending += sources[step]
    depths: dict[Any, int] = {}
    for step in TopologicalSorter(sources).static_order():
        depths[step] = max((depths[s] for s in sources[step]), default=0) + (step.name() in WEIGHTED_STEPS)
    return max(depths.values(), default=0)
