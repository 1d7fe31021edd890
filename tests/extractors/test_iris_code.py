from pathlib import Path

import numpy as np
import pytest
from hydra.utils import instantiate
from omegaconf import OmegaConf

from multibio.errors import UserError
from multibio.extractors.iris_code import IrisCode

CONF = Path(__file__).parents[2] / "conf"


def load(name, **settings):
    return instantiate(OmegaConf.load(CONF / f"{name}.yaml"), _convert_="all", **settings)


def sheets(texture):
    return np.stack([texture, np.full_like(texture, 255)], axis=-1).round().astype(np.uint8)


def test_bits_are_the_phase_quadrant_of_a_wave_and_weak_ones_are_masked():
    phase = 2 * np.pi * np.arange(240) / 10 + 0.1
    texture = np.broadcast_to(128 + 60 * np.cos(phase), (1, 8, 240))
    bits, mask = np.unpackbits(IrisCode([[0, 0.1]], [1, 5], 0.3, 2).transform(sheets(texture))[0], axis=2)
    expected = np.repeat(np.column_stack([np.cos(phase), np.sin(phase)]), 4, axis=1)
    np.testing.assert_array_equal(bits, expected > 0)
    np.testing.assert_array_equal(mask[:, [1, 5]], np.abs(expected[:, [1, 5]]) > 0.3 * 2 / np.pi)


def test_what_is_covered_or_blank_is_masked_and_changes_no_bit():
    X = sheets(np.random.default_rng(0).uniform(60, 180, (1, 24, 240))).repeat(3, axis=0)
    X[:2, :, 50:90, 1], X[1, :, 50:90, 0], X[2, ..., 0] = 0, 255, 100
    codes = load("extractor/iris_code").transform(X)
    np.testing.assert_array_equal(codes[0], codes[1])
    assert codes[0, 1, :50].any() and not codes[0, 1, 50:90].any() and not codes[2, 1].any()


def test_the_default_system_knows_a_tilted_noisy_dimmer_iris():
    random = np.random.default_rng(0)
    irises = random.uniform(60, 180, (4, 24, 240))
    again = 0.6 * np.roll(irises, 11, axis=2) + random.normal(0, 8, irises.shape)
    gallery, probes = (load("extractor/iris_code").transform(sheets(x)) for x in (irises, again))
    scores = load("classifier/hamming").fit(gallery, np.arange(4)).decision_function(probes)
    assert scores.diagonal().min() > 5 * scores[~np.eye(4, dtype=bool)].max()


@pytest.mark.parametrize(
    "setting", [{"frequencies": [6, 12]}, {"sigma": 2}, {"fragile": -1}, {"row_step": 0}]
)
def test_wrong_settings_are_named(setting):
    with pytest.raises(UserError, match=next(iter(setting))):
        load("extractor/iris_code", **setting).transform(np.zeros((1, 24, 240, 2), np.uint8))
