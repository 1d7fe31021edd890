import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from multibio.classifiers.fuzzy_knn import FuzzyKNN
from multibio.errors import UserError

RANDOM = np.random.default_rng(0)
X, PROBES = RANDOM.normal(size=(30, 4)), RANDOM.normal(size=(20, 4))
Y = RANDOM.permutation(np.repeat(list("abcdefghij"), 3))


@pytest.mark.parametrize(("k", "fuzzifier"), [(1, 2), (5, 2), (9, 1.5), (100, 3)])
def test_votes_follow_kellers_rule_and_other_classes_rank_below_by_distance(k, fuzzifier):
    keller = KNeighborsClassifier(min(k, 30), weights=lambda d: d ** (-2 / (fuzzifier - 1))).fit(X, Y)
    model = FuzzyKNN(k, fuzzifier, unit_length=False).fit(X, Y)
    np.testing.assert_array_equal(model.predict(PROBES), keller.predict(PROBES))
    nearest = np.column_stack([cdist(PROBES, X[label == Y]).min(axis=1) for label in model.classes_])
    rows = zip(model.predict_proba(PROBES), keller.predict_proba(PROBES), nearest, strict=True)
    for ours, theirs, distances in rows:
        voted = theirs > 0
        assert ours.sum() == pytest.approx(1)
        np.testing.assert_allclose(ours[voted] / ours[voted].sum(), theirs[voted], rtol=1e-3)
        assert (ours[~voted] < ours[voted].min()).all()
        assert (np.diff(ours[~voted][np.argsort(distances[~voted])]) < 0).all()


def test_a_probe_that_equals_a_sample_gets_its_class_and_still_ranks_the_rest():
    memberships = FuzzyKNN(9, 1.5, unit_length=True).fit(X, Y).predict_proba(X)
    np.testing.assert_array_equal(np.unique(Y)[memberships.argmax(axis=1)], Y)
    assert all(len(set(row)) == 10 for row in memberships.astype(np.float32))


def test_equally_near_classes_tie():
    model = FuzzyKNN(1, 2, unit_length=False).fit(np.zeros((2, 1)), ["a", "b"])
    np.testing.assert_array_equal(model.predict_proba(np.array([[0.0], [3.0]])), 0.5)


def test_unit_length_ignores_a_probes_size():
    model = FuzzyKNN(5, 2, unit_length=True).fit(X, Y)
    np.testing.assert_allclose(model.predict_proba(7 * PROBES), model.predict_proba(PROBES))


@pytest.mark.parametrize(("k", "fuzzifier"), [(0, 2), (2.5, 2), (3, 1), (3, "two")])
def test_wrong_settings_are_explained(k, fuzzifier):
    with pytest.raises(UserError, match="Fuzzy k-NN needs"):
        FuzzyKNN(k, fuzzifier, unit_length=False).fit(X, Y)
