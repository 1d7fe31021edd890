"""Metric learning with any network: embeddings whose cosine also compares people who were not trained on."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from sklearn.utils import check_random_state
from torch import Tensor, nn
from torch.nn.functional import normalize

from multibio.errors import UserError
from multibio.trainer.description import Description, describe_network
from multibio.trainer.device import choose, keep_freed_memory
from multibio.trainer.estimator import NetworkClassifier
from multibio.trainer.network import Network, move
from multibio.trainer.recipe import Recipe
from multibio.values.images import Rows


class CosineHead(nn.Module):
    def __init__(self, features: int, classes: int, scale: float) -> None:
        super().__init__()
        self.centres = nn.Parameter(0.01 * torch.randn(classes, features))
        self.scale = scale

    def forward(self, embeddings: Tensor) -> Tensor:
        # bf16 has too few digits for small angles.
        with torch.autocast("cuda" if embeddings.is_cuda else "cpu", enabled=False):
            return self.scale * (normalize(embeddings.float()) @ normalize(self.centres).T)


class ArcFace(NetworkClassifier):
    """Replaces the network's head with class centres on a sphere. `transform` gives unit vectors."""

    def __init__(
        self,
        network: Callable[..., Network],
        trainer: Mapping[str, Any],
        epochs: int,
        batch_size: int,
        learning_rate: float,
        margin: float,
        scale: float,
        weight_decay: float = 0.0,
        random_state: int | None = None,
    ) -> None:
        super().__init__(
            network, trainer, epochs, batch_size, learning_rate, weight_decay, random_state=random_state
        )
        self.margin = margin
        self.scale = scale

    def fit(
        self,
        X: Rows,
        y: np.ndarray,
        validation: tuple[Rows, np.ndarray] | None = None,
        checkpoints: Path | None = None,
    ) -> Self:
        """Keeps the last epoch: accuracy on known people peaks long before the embedding is at its best."""
        from multibio.trainer.margin_loop import MarginTraining  # Lightning takes seconds to import

        for name, (least, most) in {"margin": (0, 1.5), "scale": (1, 256)}.items():
            if not isinstance(value := getattr(self, name), int | float) or not least <= value <= most:
                raise UserError(f"ArcFace's {name} is {value!r}. Use a number from {least} to {most}.")
        epochs = self.epochs if self.trainer["epochs"] is None else self.trainer["epochs"]
        seed = int(check_random_state(self.random_state).randint(1 << 31, dtype=np.int64))
        recipe = Recipe(epochs, self.batch_size, self.learning_rate, self.weight_decay, 0.0, False, seed)
        device = choose(self.trainer)
        self.classes_, labels = np.unique(np.asarray(y).tolist(), return_inverse=True)
        if len(self.classes_) < 2:
            raise UserError(f"A network needs two identities or more to train on, not {len(self.classes_)}.")
        self.input_shape_ = tuple(X.shape[1:])
        keep_freed_memory()
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            network = self._build()
            for layer in network.modules():
                if callable(adapt := getattr(layer, "adapt", None)):
                    adapt(X)
            move(network, device)
            training = MarginTraining(
                network, recipe, device, (X, labels), None, checkpoints, margin=self.margin, scale=self.scale
            )
            training.run()
        network.zero_grad()
        self.network_, self.history_, self.train_seconds_ = network, training.history, training.seconds
        return self

    def outputs(self, X: Rows) -> tuple[np.ndarray, np.ndarray]:
        embeddings, scores = super().outputs(X)
        return normalize(torch.from_numpy(embeddings)).numpy(), scores

    def describe(self, input_shape: tuple[int, ...], classes: int) -> Description:
        def build() -> tuple[nn.Module, nn.Module]:
            network = self._on_sphere(tuple(input_shape), classes)
            return network.embed, network.head

        return describe_network(build, input_shape, frozen=False)

    def _build(self) -> Network:
        return self._on_sphere(self.input_shape_, len(self.classes_))

    def _on_sphere(self, input_shape: tuple[int, ...], classes: int) -> Network:
        network = self.network(input_shape=input_shape, classes=classes)
        first = next(layer for layer in network.head.modules() if isinstance(layer, nn.Linear))
        network.head = CosineHead(first.in_features, classes, self.scale)
        return network
