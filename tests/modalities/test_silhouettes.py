import colorsys

import numpy as np
import pytest

from multibio.modalities.silhouettes import silhouettes_of
from multibio.modalities.sobs import Background, best_match_distance, hexcone
from multibio.modalities.walks import Walk


def test_hexcone_agrees_with_colorsys():
    frame = np.random.default_rng(0).integers(0, 256, (9, 11, 3), dtype=np.uint8)
    frame[0, 0], frame[0, 1] = 0, 77
    h, s, v = np.apply_along_axis(lambda rgb: colorsys.rgb_to_hsv(*rgb), 2, frame / 1).transpose(2, 0, 1)
    expected = [v * s * np.cos(2 * np.pi * h), v * s * np.sin(2 * np.pi * h), v]
    np.testing.assert_allclose(hexcone(frame), expected, atol=1e-3)


def test_best_match_agrees_with_brute_force():
    planes, model = np.random.default_rng(0).uniform(0, 255, (2, 3, 6, 19)).astype(np.float32)
    distance = best_match_distance(planes, model)
    for y, x in np.ndindex(6, 19):
        near = model[:, max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2]
        assert distance[y, x] == pytest.approx(np.linalg.norm(near.T - planes[:, y, x], axis=2).min(), 1e-4)


def test_the_model_learns_slow_change_but_not_a_walker():
    empty = np.full((60, 60, 3), 100, np.uint8)
    background, frame = Background([empty]), empty.copy()
    frame[:10], frame[-10:] = 104, 20
    for _ in range(60):
        distance = background.subtract(frame).distance
    assert distance[5, 5] < 0.5 and distance[-5, 5] == pytest.approx(80)


@pytest.mark.parametrize(
    "scene",
    [{}, {"drift": 0.25}, {"shadow": 0.45}, {"clothes": (130, 40, 40), "ground": (40, 130, 40)}],
    ids=["plain", "gain drift", "soft shadow", "only the hue differs"],
)
def test_silhouettes_match_the_drawn_figure(walk_masks, film, scene):
    walk = Walk.longest_in(silhouettes_of(film(walk_masks, **scene)))
    overlaps = []
    for frame, figure in zip(walk.frames, walk.figures, strict=True):
        truth = walk_masks[frame]
        assert not truth[:, [0, -1]].sum() > 10
        both = np.sum(
            truth[figure.top :, figure.left :][: figure.height, : figure.mask.shape[1]] & figure.mask
        )
        overlaps.append(both / (truth.sum() + figure.mask.sum() - both))
    assert len(overlaps) > 35 and np.mean(overlaps) > 0.85 and walk.heads_right
    assert len(walk.cycle(20, 25).frames) == 22


def test_a_shadow_in_sunlight_is_cut_off(walk_masks, film):
    masks = [mask.copy() for mask in walk_masks]
    for mask in masks:
        if mask[22].any():
            x = mask[22].argmax()
            mask[101:106, x : x + 70] = 1
    walk = Walk.longest_in(silhouettes_of(film(masks)))
    assert len(walk.frames) > 30 and max(figure.mask.shape[1] for figure in walk.figures) < 50
