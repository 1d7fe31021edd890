import numpy as np
import pytest

from multibio.classifiers.ridge import Ridge
from multibio.errors import UserError


@pytest.mark.parametrize(("features", "names"), [(5, "ba"), (40, "cab")])
def test_scores_are_the_closed_form_at_any_scale(features, names):
    random = np.random.default_rng(0)
    X, probes, y = (
        random.normal(3, 1, (12, features)),
        random.normal(3, 1, (4, features)),
        np.resize(list(names), 12),
    )
    centred, targets = X - X.mean(0), y[:, None] == np.array(sorted(names))
    penalty = 0.3 * np.square(centred).sum(1).mean() * np.eye(features)
    weights = np.linalg.solve(centred.T @ centred + penalty, centred.T @ targets)
    scores = Ridge(0.3).fit(1000 * X, y).decision_function(1000 * probes)
    np.testing.assert_allclose(scores, (probes - X.mean(0)) @ weights + targets.mean(0), atol=1e-4)


def test_a_wrong_penalty_is_explained():
    with pytest.raises(UserError, match="above 0"):
        Ridge(0).fit(np.eye(2), [0, 1])
