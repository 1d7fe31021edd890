import numpy as np
import pytest

from multibio.classifiers.miura import Miura
from multibio.errors import UserError


def plain_score(probe, reference, roll, shift, blocks, slack):
    rows, columns, _ = probe.shape
    padded = np.pad(probe.astype(float), [(roll, roll), (shift, shift), (0, 0)], constant_values=np.nan)
    bounds = np.arange(blocks + 1) * columns // blocks
    scores = np.zeros((2 * roll + 1, 2 * shift + 1, blocks))
    for y, x, block in np.ndindex(scores.shape):
        a = padded[y : y + rows, x : x + columns][:, bounds[block] : bounds[block + 1]].ravel()
        b = reference[:, bounds[block] : bounds[block + 1]].ravel()
        inside = ~np.isnan(a)
        if inside.any() and a[inside].std() and b[inside].std():
            scores[y, x, block] = np.corrcoef(a[inside], b[inside])[0, 1] * np.sqrt(inside.mean())
    return max(scores[max(0, y - slack) : y + slack + 1].max(0).mean(1).max() for y in range(len(scores)))


@pytest.mark.parametrize(
    ("shape", "density", "settings"),
    [((32, 12, 4), 0.5, (3, 2, 3, 1)), ((19, 11, 5), 0.2, (2, 1, 1, 0)), ((9, 10, 1), 0.3, (4, 4, 3, 2))],
)
def test_scores_are_those_of_a_plain_search(shape, density, settings):
    maps = np.random.default_rng(0).random((72, *shape)) < density
    found = Miura(*settings).fit(maps[2:], np.arange(70)).decision_function(maps[:2])
    for probe, reference in [(0, 0), (0, 9), (1, 63), (1, 69)]:
        expected = plain_score(maps[probe], maps[2 + reference], *settings)
        assert found[probe, reference] == pytest.approx(expected, abs=1e-4)


def test_an_identity_scores_as_its_best_map_and_shifted_maps_are_found():
    maps = np.random.default_rng(1).random((20, 16, 24, 2)) < 0.5
    names = np.array(["d", "b", "a", "c"] * 5)
    probes = np.roll(maps, (3, -2), (1, 2))
    matcher = Miura(4, 3, 2, 1).fit(maps, names)
    each = Miura(4, 3, 2, 1).fit(maps, np.arange(20)).decision_function(probes)
    best = np.column_stack([each[:, names == name].max(axis=1) for name in "abcd"])
    np.testing.assert_allclose(matcher.decision_function(probes), best, atol=1e-6)
    assert list(matcher.predict(probes)) == list(names)


def test_a_blank_map_scores_zero():
    maps = np.random.default_rng(2).random((2, 16, 24, 1)) < 0.5
    maps[0] = False
    scores = Miura(2, 2, 2, 1).fit(maps, [0, 1]).decision_function(maps)
    np.testing.assert_allclose(scores, [[0, 0], [0, 1]], atol=1e-5)


def test_mistakes_are_named():
    maps = np.zeros((2, 8, 8, 1), bool)
    with pytest.raises(UserError, match="takes vein maps"):
        Miura(1, 1, 1, 0).fit(np.zeros((2, 64), np.float32), [0, 1])
    with pytest.raises(UserError, match="roll must be whole, from 0 to 7"):
        Miura(8, 1, 1, 0).fit(maps, [0, 1])
    with pytest.raises(UserError, match="cannot be compared"):
        Miura(1, 1, 1, 0).fit(maps, [0, 1]).decision_function(maps[:, :4])
