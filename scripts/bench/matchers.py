"""Matching iris codes and vein maps. A baseline is timed on the first probes, against all references."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.signal import fftconvolve

from multibio.classifiers.hamming import Hamming
from scripts.bench.parts import part, settings
from scripts.bench.rows import Row, scaled, timed

ROTATION = 8


def iris(scale: float) -> Iterator[Row]:
    count = scaled(2639, scale**0.5, least=8)
    random = np.random.default_rng(0)
    codes = random.integers(256, size=(count, 2, 240, 6), dtype=np.uint8)
    codes[:, 1] |= random.integers(256, size=codes[:, 1].shape, dtype=np.uint8)  # a quarter is masked
    bits, masks = np.unpackbits(codes, axis=3).astype(np.float32).swapaxes(0, 1)
    signs, masks, some = (2 * bits - 1) * masks, masks.copy(), count // 8

    def products(vectors: np.ndarray, shift: int) -> np.ndarray:
        return np.roll(vectors[:some], shift, axis=1).reshape(some, -1) @ vectors.reshape(count, -1).T

    def plain() -> np.ndarray:
        shifts = range(-ROTATION, ROTATION + 1)
        return np.max([products(signs, shift) / np.sqrt(products(masks, shift)) for shift in shifts], axis=0)

    work = f"All pairs of {count:,} masked iris codes, {2 * ROTATION + 1} shifts"
    matcher = Hamming(rotation=ROTATION, sectors=1, slack=0, stride=1)
    yield _row(work, matcher, codes, "float32 matrix products", *timed(plain))


def vein(scale: float) -> Iterator[Row]:
    count = scaled(636, scale**0.5, least=4)
    maps = np.random.default_rng(0).random((count, *settings("extractor/curvature_code")["size"], 4)) < 0.5
    matcher = part("classifier/miura")
    bounds = np.arange(matcher.blocks + 1) * maps.shape[2] // matcher.blocks
    margins = [(matcher.roll,) * 2, (matcher.shift,) * 2, (0, 0)]
    inside = np.pad(np.ones(maps.shape[1:], np.float32), margins)
    probes = [np.pad(veins.astype(np.float32), margins) for veins in maps[:2]]
    total = np.zeros((len(probes), count, 2 * matcher.roll + 1, 2 * matcher.shift + 1))
    seconds = 0.0

    for start, stop in pairwise(bounds):
        # What depends on one map alone is left out of the baseline's time.
        blocks, reach = maps[:, :, start:stop].astype(np.float32), np.s_[:, start : stop + 2 * matcher.shift]
        whole = np.ones_like(blocks[0])
        overlap = _correlation(inside[reach], whole)
        veins = np.array([_correlation(inside[reach], block) for block in blocks])
        spread = np.sqrt(np.maximum(veins * (1 - veins / overlap), 0.5))
        for probe, sums in zip(probes, total, strict=True):
            density = _correlation(probe[reach], whole) / overlap
            taken, shared = timed(partial(_correlations, probe[reach], blocks))
            scores = (shared - density * veins) / spread / np.sqrt(density * (1 - density) * whole.size)
            sums += maximum_filter1d(scores, 2 * matcher.slack + 1, axis=1) / matcher.blocks
            seconds += taken
    work = f"All pairs of {count:,} vein maps"
    yield _row(work, matcher, maps, "`fftconvolve` for each pair", seconds, total.max(axis=(2, 3)))


def _correlation(image: np.ndarray, block: np.ndarray) -> np.ndarray:
    return fftconvolve(image, block[::-1, ::-1], "valid", axes=(0, 1)).sum(axis=2)


def _correlations(image: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    return np.array([_correlation(image, block) for block in blocks])


def _row(
    work: str, matcher: Any, samples: np.ndarray, baseline: str, plain_seconds: float, expected: np.ndarray
) -> Row:
    labels = np.arange(len(samples))
    seconds, scores = timed(lambda: matcher.fit(samples, labels).decision_function(samples), runs=2)
    gap = float(np.abs(scores[: len(expected)] - expected).max())
    return Row(
        work,
        f"{baseline} (scaled from {len(expected)} probes)",
        plain_seconds * len(samples) / len(expected),
        seconds,
        gap < 1e-4,
        f"scores within {gap:.0e}",
        5,
    )
