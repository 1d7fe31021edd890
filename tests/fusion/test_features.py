import numpy as np
import pytest
from scipy.linalg import subspace_angles

from multibio.fusion.catalogue import shipped_rules


def blocks():
    random = np.random.default_rng(0)
    shared = random.normal(size=(200, 2))
    return [
        scale * (shared @ random.normal(size=(2, width)) + random.normal(size=(200, width)))
        for width, scale in ((4, 1000), (9, 1))
    ]


def test_no_block_dominates():
    fused = shipped_rules()["concatenate"].fit(blocks()).transform(blocks())
    assert fused[:, :4].var(axis=0).sum() == pytest.approx(fused[:, 4:].var(axis=0).sum(), rel=1e-4)
    plain = shipped_rules()["concatenate"].set_params(scaling="none").fit(blocks()).transform(blocks())
    assert plain == pytest.approx(np.hstack(blocks()), rel=1e-6)


@pytest.mark.parametrize("name", ["concatenate", "cca"])
def test_missing_modalities(name):
    given = [*blocks(), blocks()[1] ** 2]
    given[0][:2] = given[1][1] = given[2][1] = np.nan
    fitted = shipped_rules()[name].fit(given)
    assert np.flatnonzero(np.isnan(fitted.transform(given)).any(axis=1)).tolist() == [1]
    rejecting = fitted.set_params(missing="reject").transform(given)
    assert np.flatnonzero(np.isnan(rejecting).any(axis=1)).tolist() == [0, 1]


def test_cca_finds_the_canonical_correlations():
    first, second = blocks()
    fitted = shipped_rules()["cca"].set_params(shrinkage=0).fit([first, second])
    left, right = fitted.transform([first, second * np.nan]), fitted.transform([first * np.nan, second])
    expected = np.cos(subspace_angles(first - first.mean(axis=0), second - second.mean(axis=0)))[::-1]
    assert np.corrcoef(left.T, right.T).diagonal(4) == pytest.approx(expected, abs=1e-3)
