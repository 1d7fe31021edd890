import numpy as np
import pytest
import pywt
from scipy import linalg, stats

from multibio.errors import UserError
from multibio.extractors.fisher_scaler import FisherScaler
from multibio.extractors.nig import nig_parameters
from multibio.extractors.ssa import reconstruct
from multibio.extractors.ssa_nig import SsaNig
from multibio.extractors.wavelet import details, level_filters

IMAGES = np.random.default_rng(0).laplace(128, 20, (3, 32, 24, 1)).clip(0, 255).astype(np.uint8)


def extractor(**changes):
    return SsaNig(**{"window": 5, "components": [1], "segment": 16, "wavelet": "coif1"} | changes)


@pytest.mark.parametrize(("window", "components"), [(5, [1]), (9, [3]), (12, [1, 2]), (30, [2])])
def test_ssa_matches_diagonal_averaging_of_the_svd(window, components):
    signal = np.random.default_rng(window).normal(3, 1, 40)
    u, s, vt = linalg.svd(linalg.hankel(signal[:window], signal[window - 1 :]))
    part = sum(s[n - 1] * np.outer(u[:, n - 1], vt[n - 1]) for n in components)
    expected = [part[::-1].diagonal(k).mean() for k in range(1 - window, part.shape[1])]
    np.testing.assert_allclose(reconstruct(signal, window, components), expected, atol=1e-9)


@pytest.mark.parametrize(("alpha", "delta"), [(1, 1), (0.3, 4), (5, 0.2)])
def test_nig_parameters_invert_scipys_moments(alpha, delta):
    variance, kurtosis = stats.norminvgauss(alpha * delta, 0, scale=delta).stats("vk")
    assert nig_parameters(variance, kurtosis * variance**2) == pytest.approx((alpha, delta))


@pytest.mark.parametrize("fourth", [0.0, -20.0])
def test_light_tails_get_a_nearly_gaussian_nig_of_the_same_variance(fourth):
    alpha, delta = nig_parameters(4.0, fourth)
    assert stats.norminvgauss(alpha * delta, 0, scale=delta).stats("vk") == pytest.approx((4, 0.1))


@pytest.mark.parametrize("wavelet", ["haar", "coif1"])
def test_details_match_pywavelets_away_from_the_edges(wavelet):
    image = np.pad(np.random.default_rng(0).normal(size=(16, 16)), 40)
    expected = pywt.swt2(image, wavelet, 3)[0][1]
    for ours, theirs in zip(details(image, *level_filters(wavelet, 3)), expected, strict=True):
        np.testing.assert_allclose(np.sort(ours, None), np.sort(theirs, None), atol=1e-9)  # up to a shift


def test_a_segments_statistics_match_scipy():
    features = extractor(components=[1, 2, 3, 4]).transform(IMAGES)
    assert features.dtype == np.float32
    component = reconstruct(IMAGES[1].ravel().astype(float), 5, [1, 2, 3, 4]).reshape(32, 24)
    values = component[8:24, 8:24].ravel()
    assert stats.kurtosis(values) > 0.1
    alpha = np.sqrt(3 / (stats.kurtosis(values) * values.var()))
    bands = details(component, *level_filters("coif1", 3))[:, 8:24, 8:24].reshape(3, -1)
    expected = [values.mean(), values.std(), np.log(alpha), np.log(alpha * values.var())]
    expected += [*np.log((bands**2).mean(axis=1)), *stats.skew(bands, axis=1)]
    expected += [*(stats.entropy(bands**2, axis=1) - np.log(256))]
    np.testing.assert_allclose(features[1].reshape(13, 3, 2)[:, 1, 1], expected, atol=0.01)


@pytest.mark.parametrize("grey", [0, 255])
@pytest.mark.parametrize("components", [[1], [3]])
def test_flat_images_give_finite_features(grey, components):
    flat = np.full((1, 21, 37, 3), grey, np.uint8)
    assert np.isfinite(extractor(components=components).transform(flat)).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"window": 1}, "window"),
        ({"window": 10**9}, "window"),
        *(({"components": wrong}, "components") for wrong in ([0], [6], [], [1, 1], 1, "PC1")),
        ({"segment": 25}, "segment"),
        ({"wavelet": "morl"}, "wavelet"),
    ],
)
def test_wrong_settings_are_explained(changes, cause):
    with pytest.raises(UserError, match=cause):
        extractor(**changes).transform(IMAGES)


def test_the_scaler_weights_by_the_ratio_of_variances():
    X = np.array([[0, 0, 7], [2, 10, 7], [10, 2, 7], [12, 12, 7]], np.float32)
    scaled = FisherScaler(0).fit_transform(X, ["a", "a", "b", "b"])
    np.testing.assert_allclose(scaled[:, :2], stats.zscore(X[:, :2]) * [26 / 2, 26 / 50], rtol=1e-4)
    assert not scaled[:, 2].any()


def test_the_scaler_gives_z_scores_with_one_sample_a_class():
    X = np.random.default_rng(0).normal(5, 3, (6, 4))
    np.testing.assert_allclose(FisherScaler(5).fit_transform(X, range(6)), stats.zscore(X), rtol=1e-5)
