import numpy as np
import pytest
import torch
from PIL import Image

from multibio.errors import UserError
from multibio.trainer.inputs import LocalContrast, Pixels, StandardiseFeatures, StandardiseImage


def test_pixels_match_pillow():
    image = np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8)
    expected = Image.fromarray(image).convert("L").resize((30, 50), Image.Resampling.BILINEAR)
    pixels = Pixels((50, 30, 1))(torch.from_numpy(image[None]))
    np.testing.assert_allclose(255 * pixels[0, 0], np.asarray(expected), atol=1.5)


def test_features_are_not_pixels():
    with pytest.raises(UserError, match="first step"):
        Pixels((8, 8, 1))(torch.zeros(2, 64))


@pytest.mark.parametrize("layer", [LocalContrast(), StandardiseImage()])
def test_exposure_is_taken_out(layer):
    x = torch.rand(2, 1, 64, 64, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(layer(0.5 * x + 0.2), layer(x), atol=0.01, rtol=0)
    assert not layer(0 * x).any()


def test_local_contrast_evens_out_a_shadow():
    x = torch.rand(1, 1, 64, 128, generator=torch.Generator().manual_seed(0))
    x[..., :64] *= 0.3
    evened = LocalContrast()(x)
    assert evened[..., :32].std() / evened[..., 96:].std() > 0.9


def test_features_are_standardised_over_several_batches():
    X = np.random.default_rng(0).normal(50, [1, 2, 0], size=(600, 3))
    layer = StandardiseFeatures(3)
    layer.adapt(X)
    expected = (X - X.mean(0)) / np.sqrt(X.var(0) + layer.FLOOR * X.var(0).mean())
    np.testing.assert_allclose(layer(torch.from_numpy(X)), expected, atol=1e-3)
