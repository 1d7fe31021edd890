import cv2
import numpy as np
import pytest

from multibio.errors import BadSample
from multibio.modalities.finger_edges import finger_edges
from multibio.modalities.unrolled_finger import HALF_ANGLE, SURE_EDGE, UnrolledFinger

Y, X = np.mgrid[:240, :320]
CENTRE, RADIUS = 100 + 0.08 * X, 62 - 0.04 * X


def finger(*veins):
    """A tilted, tapering cylinder with a vein along it at each angle."""
    height = (Y - CENTRE) / RADIUS
    angle = np.arcsin(height.clip(-1, 1))
    skin = 120 - sum(30 * np.exp(-(((angle - vein) / 0.07) ** 2)) for vein in veins)
    return np.where(abs(height) < 1, skin, 10).astype(np.uint8)


def unrolled(image):
    return UnrolledFinger(64, 144).prepare_image(image).image[..., 0].astype(float)


def test_a_roll_becomes_a_shift_of_level_lines():
    rows = np.array([unrolled(finger(angle)).argmin(axis=0) for angle in (-0.7, -0.35, 0, 0.35, 0.7)])
    assert np.ptp(rows, axis=1).max() <= 2
    np.testing.assert_allclose(np.diff(rows.mean(axis=1)), 0.35 * 32 / HALF_ANGLE, rtol=0.2)


def test_light_beyond_the_finger_is_not_taken_for_its_edge():
    image = finger()
    image[195:215] = 200
    np.testing.assert_allclose(finger_edges(image, SURE_EDGE).lower, (CENTRE + RADIUS)[0], atol=2)


def test_an_upright_or_larger_image_gives_the_same_sheet():
    image = finger(-0.4, 0.3)
    for other in (np.rot90(image, -1), cv2.resize(image, None, fx=2.5, fy=2.5)):
        assert abs(unrolled(other) - unrolled(image)).mean() < 1.5


def test_an_image_without_a_finger_is_refused():
    with pytest.raises(BadSample, match="no finger"):
        unrolled(np.full((240, 320), 80, np.uint8))
