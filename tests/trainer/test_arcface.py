from functools import partial

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from torch import nn

from multibio.errors import UserError
from multibio.extractors import fine_tuned, timm_models
from multibio.trainer.arcface import ArcFace
from multibio.trainer.margin_loop import with_margin
from multibio.trainer.network import Network

TRAINER = {"accelerator": "cpu", "precision": "fp32", "devices": 1, "epochs": None}
SETTINGS = {"size": [32, 32], "stage": 1, "grid": [2, 2], "features": 8, "jitter": 0.05}


def linear(input_shape, classes):
    return Network(nn.Linear(input_shape[0], 6), nn.Linear(6, classes))


def arcface(network=linear, **changes):
    return ArcFace(network, TRAINER, 40, 20, 0.03, margin=0.3, scale=16, random_state=0).set_params(**changes)


def people(seed):
    """Six features tell people apart, and six louder ones are noise."""
    random, y = np.random.default_rng(seed), np.arange(160) % 20
    signal = random.normal(size=(20, 6))[y] + random.normal(0, 0.1, (160, 6))
    return np.hstack([signal, random.normal(0, 3, (160, 6))]).astype(np.float32), y


def test_the_margin_widens_only_the_own_angle_and_never_rewards_a_wider_one():
    angles = torch.linspace(0.05, 3.1, 50)
    cosines = torch.stack([torch.zeros(50), angles.cos()], 1)
    result = with_margin(cosines, torch.ones(50, dtype=torch.long), 0.5)
    torch.testing.assert_close(result[:40, 1], (angles[:40] + 0.5).cos())
    assert (result[:, 0] == 0).all()
    assert (result[:, 1].diff() < 0).all()


def test_unseen_people_are_told_apart():
    X, y = people(1)
    embeddings = arcface().fit(*people(0)).transform(X)
    same = (y[:, None] == y).ravel()
    np.testing.assert_allclose(np.linalg.norm(embeddings, axis=1), 1, rtol=1e-5)
    assert roc_auc_score(same, (X @ X.T).ravel()) < 0.7
    assert roc_auc_score(same, (embeddings @ embeddings.T).ravel()) > 0.97


def test_the_margin_is_in_the_loss_and_not_in_the_predictions():
    X, y = people(0)
    plain, wide = (arcface(margin=margin, learning_rate=0, epochs=2).fit(X, y) for margin in (0, 0.5))
    assert wide.history_[-1]["train_loss"] > plain.history_[-1]["train_loss"] + 1
    np.testing.assert_array_equal(wide.decision_function(X), plain.decision_function(X))


@pytest.mark.parametrize(("name", "stage"), [("test_resnet.r160_in1k", 1), ("test_vit.r160_in1k", None)])
def test_a_backbone_starts_from_its_weights_and_is_restored_without_them(monkeypatch, name, stage):
    source = timm_models.create(name, (32, 32), weights=False)
    monkeypatch.setattr(fine_tuned, "pretrained", lambda *_: source)
    X = np.random.default_rng(0).integers(256, size=(8, 20, 40, 1), dtype=np.uint8)
    network = partial(fine_tuned.FineTuned, name=name, **SETTINGS | {"stage": stage})
    model = arcface(network, epochs=2, learning_rate=1e-4).fit(X, np.arange(8) % 2)
    moved = max(
        (weight - source.get_parameter(key)).abs().max()
        for key, weight in model.network_.embed[0].model.named_parameters()
    )
    assert 0 < moved < 1e-3
    monkeypatch.delattr(fine_tuned, "pretrained")
    np.testing.assert_allclose(
        clone(model).set_state(model.get_state()).transform(X), model.transform(X), atol=1e-5
    )
    assert model.describe(X.shape[1:], 2).output_shape == (8,)


@pytest.mark.parametrize("mistake", [{"stage": 9}, {"features": 0}, {"jitter": 2}, {"size": 96}])
def test_a_wrong_network_setting_is_named(mistake):
    with pytest.raises(UserError, match=next(iter(mistake))):
        fine_tuned.FineTuned((32, 32, 1), 2, "test_resnet.r160_in1k", **SETTINGS | mistake)


def test_a_margin_in_degrees_is_refused():
    with pytest.raises(UserError, match="margin is 30"):
        arcface(margin=30).fit(*people(0))
