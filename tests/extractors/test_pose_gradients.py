import numpy as np
import pytest

from multibio.errors import UserError
from multibio.extractors.pose_gradients import PoseGradients


def test_a_still_ramp_has_one_direction_and_no_motion():
    image = np.full((1, 64, 48, 7), 192, np.uint8)
    image[..., :6] = 3 * np.arange(64)[:, None, None]  # brighter downwards: 90°, the fourth direction of 12
    (features,) = PoseGradients([1] * 8, 0.25, 0.1).transform(image)
    cells = features[:-1].reshape(7, 12, 8, 8)
    np.testing.assert_allclose(cells[:6], 0, atol=1e-6)
    assert np.linalg.norm(cells[6, 3]) == pytest.approx(0.25, rel=1e-4)
    assert features[-1] == pytest.approx(0.05)


def test_shape_and_motion_share_the_energy_and_bands_weigh_rows():
    images = np.random.default_rng(0).integers(0, 256, (3, 32, 24, 7), np.uint8)
    plain = PoseGradients([1, 1], 1, 0).transform(images)
    np.testing.assert_allclose(np.linalg.norm(plain, axis=1), 1, rtol=1e-5)
    weighted = PoseGradients([0, 2], 1, 0).transform(images)
    expected = plain[:, :-1].reshape(-1, 2, 8) * [[0], [2]]
    np.testing.assert_allclose(weighted[:, :-1].reshape(-1, 2, 8), expected, atol=1e-6)


def test_plain_images_are_refused_with_the_mend():
    with pytest.raises(UserError, match="step_poses"):
        PoseGradients([1], 1, 0).transform(np.zeros((1, 64, 64, 1), np.uint8))
