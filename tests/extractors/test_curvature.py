import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from multibio.errors import UserError
from multibio.extractors.curvature import CurvatureCode, MaximumCurvature, _centres, derivatives

Y, X = np.mgrid[:64, :96].astype(np.float32)


def images(*greys):
    return np.rint(greys).astype(np.uint8)[..., None]


def valley(distance):
    return np.exp(-(distance**2) / 8)


def test_derivatives_of_a_quadratic():
    slopes, bends = derivatives((3 * Y**2 + X**2 + 2 * X * Y).astype(float), 1.5)
    y, x = 6 * 30 + 2 * 40, 2 * 40 + 2 * 30
    np.testing.assert_allclose(slopes[30, 40], [y, x, (y + x) / 2**0.5, (y - x) / 2**0.5])
    np.testing.assert_allclose(bends[30, 40], [6, 2, 6, 2])


def test_a_peak_scores_its_curvature_times_the_width():
    profile = np.array([1, -1, 1, 3, 2, 0, 2, 5], np.float32)
    expected = np.array([1, 0, 0, 9, 0, 0, 0, 10])
    np.testing.assert_array_equal(_centres(profile[None], 0, 1)[0], expected)
    np.testing.assert_array_equal(
        _centres(np.fliplr(np.diag(profile)).copy(), 1, -1), np.fliplr(np.diag(expected))
    )


def test_maximum_curvature_marks_dark_lines_and_not_bright_ones():
    noise = np.random.default_rng(0).normal(0, 1, Y.shape)
    image = 120 - 40 * valley(Y - 20) + 40 * valley(Y - 44) + noise
    veins = MaximumCurvature([32, 48], 1.5).transform(images(image))[0, ..., 0]
    assert veins[10, 2:-2].all()
    assert veins[[8, 12, 22]].mean(axis=1).max() < 0.5  # the stronger half of the noise is kept too


def test_the_code_gives_a_vein_to_the_plane_that_crosses_it():
    code = CurvatureCode([32, 48], 1.3).transform(images(150 - 60 * valley((Y + X - 80) / 2**0.5)))[0]
    rows = np.arange(4, 28)
    assert code[rows, 40 - rows, 2].all()
    assert not code[rows, 35 - rows, 2].any()


def test_the_code_survives_a_change_of_exposure():
    one, other = 120 + 200 * gaussian_filter(np.random.default_rng(1).normal(size=(2, 64, 96)) / 2, (0, 2, 2))
    codes = CurvatureCode([32, 48], 1.3).transform(images(one, one * (0.4 + X / 150), other))
    assert (codes[0] == codes[1]).mean() > 0.9
    assert (codes[0] == codes[2]).mean() < 0.6


@pytest.mark.parametrize("kind", [CurvatureCode, MaximumCurvature])
def test_blank_images_and_mistakes(kind):
    blank = np.full((1, 100, 300, 3), 90, np.uint8)
    maps = kind([16, 24], 1.5).transform(blank)
    assert maps.shape[:3] == (1, 16, 24)
    assert not maps.any()
    with pytest.raises(UserError, match="takes images"):
        kind([16, 24], 1.5).transform(np.zeros((2, 9)))
    with pytest.raises(UserError, match="size must be"):
        kind(16, 1.5).transform(blank)
    with pytest.raises(UserError, match="sigma must be"):
        kind([16, 24], 0).transform(blank)
