"""Convolution, dropout, pooling and ReLU in one pass, for the first block of the face and gait CNN.

Layer by layer, a CPU spends more time on that block's 224 × 224 × 32 map than on the whole rest of the
network. These kernels never store the map, and take each pixel's dropout mask from one random 32-bit word.
"""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

FILTERS = 32
BITS = (1 << np.arange(FILTERS)).astype(np.int32)
NO_WINNER = 4  # every pixel of the pooling window was dropped or negative


class Stem(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(nn.Conv2d(1, FILTERS, 3, padding=1), nn.Dropout(0.5), nn.MaxPool2d(2), nn.ReLU())

    def forward(self, images: Tensor) -> Tensor:
        if images.device.type != "cpu":
            return super().forward(images)
        _use_torchs_threads()
        n, _, height, width = images.shape
        convolution: Any = self[0]
        weights = torch.cat([convolution.weight.reshape(FILTERS, 9).T, convolution.bias[None]])
        if self.training:  # dropout doubles what it keeps
            return _Fused.apply(images, 2 * weights, random_words(n, height, width))
        return _Fused.apply(images, weights, torch.full((n, height, width), -1, dtype=torch.int32))


def _use_torchs_threads() -> None:
    threads = torch.get_num_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    if torch.get_num_threads() != threads:  # numba's first call resets the OpenMP pool that they share
        torch.set_num_threads(threads)


def random_words(n: int, height: int, width: int) -> Tensor:
    return torch.empty(n, height, width // 2, dtype=torch.int64).random_(-(1 << 63), None).view(torch.int32)


class _Fused(torch.autograd.Function):
    """`weights` has a row for each of the nine taps and one for the bias. Images get no gradient."""

    @staticmethod
    def forward(context: Any, images: Tensor, weights: Tensor, kept: Tensor) -> Tensor:
        n, _, height, width = images.shape
        padded = pad(images[:, 0].float(), (1, 1, 1, 1))
        pooled = torch.empty(n, height // 2, width // 2, FILTERS)
        winners = torch.empty_like(pooled, dtype=torch.uint8)
        _forward(padded.numpy(), weights.numpy(), kept.numpy(), pooled.numpy(), winners.numpy())
        context.save_for_backward(padded, winners)
        return pooled.permute(0, 3, 1, 2)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor, None]:
        padded, winners = context.saved_tensors
        by_image = torch.zeros(len(padded), 10, FILTERS)
        gradient = gradient.permute(0, 2, 3, 1).contiguous()
        _backward(padded.numpy(), winners.numpy(), gradient.numpy(), by_image.numpy())
        return None, by_image.sum(0), None


@numba.njit(inline="always")
def _window(padded: np.ndarray, n: np.int64, y: int, x: int) -> tuple[float, ...]:
    a, b, c = padded[n, y], padded[n, y + 1], padded[n, y + 2]
    return a[x], a[x + 1], a[x + 2], b[x], b[x + 1], b[x + 2], c[x], c[x + 1], c[x + 2]


@numba.njit(cache=True, nogil=True, parallel=True)
def _forward(
    padded: np.ndarray, weights: np.ndarray, kept: np.ndarray, pooled: np.ndarray, winners: np.ndarray
) -> None:
    for n in numba.prange(len(padded)):
        _forward_image(np.int64(n), padded, weights, kept, pooled, winners)


@numba.njit(cache=True, nogil=True, parallel=True)
def _backward(padded: np.ndarray, winners: np.ndarray, gradient: np.ndarray, by_image: np.ndarray) -> None:
    for n in numba.prange(len(padded)):
        _backward_image(np.int64(n), padded, winners, gradient, by_image)


@numba.njit(cache=True, fastmath=True)
def _forward_image(
    n: np.int64,
    padded: np.ndarray,
    weights: np.ndarray,
    kept: np.ndarray,
    pooled: np.ndarray,
    winners: np.ndarray,
) -> None:
    taps = weights.copy()  # a new array overlaps no other, which lets the compiler vectorise over filters
    best, winner = np.empty(FILTERS, np.float32), np.empty(FILTERS, np.int32)
    for i, j in np.ndindex(pooled.shape[1:3]):
        for f in range(FILTERS):
            best[f], winner[f] = 0, NO_WINNER
        for corner in range(4):
            y, x = 2 * i + corner // 2, 2 * j + corner % 2
            window, word = _window(padded, n, y, x), kept[n, y, x]
            for f in range(FILTERS):
                value = taps[9, f]
                for tap in range(9):
                    value += taps[tap, f] * window[tap]
                wins = (value > best[f]) & (np.int32(word & BITS[f]) != 0)
                best[f] = value if wins else best[f]
                winner[f] = corner if wins else winner[f]
        for f in range(FILTERS):
            pooled[n, i, j, f], winners[n, i, j, f] = best[f], winner[f]


@numba.njit(cache=True, fastmath=True)
def _backward_image(
    n: np.int64, padded: np.ndarray, winners: np.ndarray, gradient: np.ndarray, by_image: np.ndarray
) -> None:
    sums = np.zeros((10, FILTERS), np.float32)
    for i, j in np.ndindex(winners.shape[1:3]):
        for corner in range(4):
            window = _window(padded, n, 2 * i + corner // 2, 2 * j + corner % 2)
            for f in range(FILTERS):
                share = gradient[n, i, j, f] * np.float32(winners[n, i, j, f] == corner)
                sums[9, f] += share
                for tap in range(9):
                    sums[tap, f] += share * window[tap]
    by_image[n] = sums
