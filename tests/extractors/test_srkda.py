import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.kernel_ridge import KernelRidge

from multibio.errors import UserError
from multibio.extractors.srkda import MAX_SAMPLES, SRKDA


@pytest.mark.parametrize("sizes", [(1, 1, 1, 1), (2, 5, 3, 9)])
def test_distances_match_kernel_ridge_onto_scaled_indicators(sizes):
    random = np.random.default_rng(0)
    y = random.permutation(np.repeat(list("abcd"), sizes))
    X, probes = random.normal(100, 3, (len(y), 6)), random.normal(100, 3, (7, 6))
    indicators = (y[:, None] == list("abcd")) / np.sqrt(sizes)
    ridge = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.5 / cdist(X, X, "sqeuclidean").mean())
    expected = ridge.fit(X, indicators - indicators.mean(axis=0)).predict(probes)
    projected = SRKDA(gamma=0.5, alpha=0.1).fit(X, y).transform(probes)
    assert projected.shape == (7, 3)
    assert projected.dtype == np.float32
    np.testing.assert_allclose(pdist(projected), pdist(expected), atol=1e-4)


def test_rings_become_separable():
    angles, y = np.random.default_rng(0).uniform(0, 7, 200), np.arange(200) % 2
    X = (1 + y[:, None]) * np.column_stack([np.cos(angles), np.sin(angles)])
    side = SRKDA(gamma=2, alpha=0.01).fit(X[:100], y[:100]).transform(X[100:])[:, 0] > 0
    assert (side == y[100:]).mean() in (0, 1)


def test_identical_samples_give_finite_features():
    assert np.isfinite(SRKDA(1, 0.01).fit_transform(np.ones((4, 3)), [0, 0, 1, 1])).all()


def test_bad_input_is_explained():
    with pytest.raises(UserError, match="two identities"):
        SRKDA(1, 0.01).fit(np.eye(3), [0, 0, 0])
    with pytest.raises(UserError, match="above 0"):
        SRKDA(1, 0).fit(np.eye(3), [0, 1, 2])
    with pytest.raises(UserError, match="up to"):
        SRKDA(1, 0.01).fit(np.zeros((MAX_SAMPLES + 1, 1)), np.arange(MAX_SAMPLES + 1))
    with pytest.raises(UserError, match="larger alpha"):
        SRKDA(1, 1e-30).fit(np.ones((4, 3)), [0, 0, 1, 1])
