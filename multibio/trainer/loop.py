"""The one LightningModule, which trains any classification network."""

import logging
import math
import signal
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from torch import Tensor
from torch.nn.functional import cross_entropy, nll_loss

from multibio.errors import UserError
from multibio.progress import progress
from multibio.trainer.checkpoint import Checkpoint
from multibio.trainer.device import Device
from multibio.trainer.network import Network, as_tensor, infer
from multibio.trainer.recipe import Recipe
from multibio.values.images import Rows

Labelled = tuple[Rows, np.ndarray]  # with class numbers; -1 is a class that training lacks


class Training(pl.LightningModule):
    """Each epoch is seeded by its number, so a resumed training ends with the same weights."""

    def __init__(
        self,
        network: Network,
        recipe: Recipe,
        where: Device,
        train: Labelled,
        validation: Labelled | None,
        checkpoints: Path | None,
    ) -> None:
        super().__init__()
        self.network, self.recipe, self.where = network, recipe, where
        self.train_rows, self.validation_rows = train, validation
        self.steps_per_epoch = math.ceil(len(train[1]) / recipe.batch_size)
        self.optimiser = torch.optim.AdamW(
            network.parameters(), betas=(0.9, 0.99), weight_decay=recipe.weight_decay, fused=True
        )
        self.history: list[dict[str, float]] = []
        self.best: dict[str, Tensor] = {}
        self.seconds = 0.0
        weight_bytes = sum(parameter.nbytes for parameter in network.parameters())
        # The weights, the best weights, and Adam's two moments.
        self.checkpoint = Checkpoint(checkpoints, 4 * weight_bytes) if checkpoints else None
        self.advance: Callable[[int], None]

    def run(self) -> None:
        """Train, and leave the network with the weights of its best epoch."""
        if self.recipe.centre_weights:
            _centre_weights(self.network)
        if self.checkpoint and (state := self.checkpoint.load()):
            self.network.load_state_dict(state["network"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.history, self.best, self.seconds = state["history"], state["best"], state["seconds"]
        epochs = self.recipe.epochs - len(self.history)
        label = f"Training {type(self.network).__name__}"
        with _quiet_lightning(), progress(label, epochs * self.steps_per_epoch) as self.advance:
            trainer = pl.Trainer(
                accelerator=self.where.accelerator,
                devices=1,
                precision="bf16-mixed" if self.where.precision == "bf16" else "32-true",
                max_epochs=epochs,
                barebones=True,
                plugins=[LightningEnvironment()],  # a Slurm job is one process here, not a rank
            )
            _fit(trainer, self)
        if self.best:
            self.network.load_state_dict(self.best)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.optimiser

    def train_dataloader(self) -> range:
        """Step numbers. A step reads its whole batch at once, which a DataLoader would do row by row."""
        return range(self.steps_per_epoch)

    def on_train_epoch_start(self) -> None:
        self.started = time.monotonic()
        random = np.random.default_rng([self.recipe.seed, len(self.history)])
        torch.manual_seed(random.integers(1 << 62))
        self.order = np.array_split(random.permutation(len(self.train_rows[1])), self.steps_per_epoch)
        self.totals = torch.zeros(2, device=self.device)
        self.network.train()

    def training_step(self, step: int) -> Tensor:
        rate = self.recipe.rate(len(self.history) * self.steps_per_epoch + step, self.steps_per_epoch)
        self.optimiser.param_groups[0]["lr"] = rate
        rows, labels = self.train_rows
        numbers = np.sort(self.order[step])
        targets = torch.from_numpy(labels[numbers]).to(self.device)
        logits = self.network.head(self.network.embed(as_tensor(rows[numbers]).to(self.device))).float()
        self.totals += _loss_and_hits(logits.detach().log_softmax(1), targets)
        self.advance(1)
        return cross_entropy(logits, targets, label_smoothing=self.recipe.label_smoothing)

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        if self.recipe.centre_weights:
            _centre_weights(self.network)

    def on_train_epoch_end(self) -> None:
        loss, accuracy = (self.totals / len(self.train_rows[1])).tolist()
        if not math.isfinite(loss):
            raise UserError(
                f"The loss of {type(self.network).__name__} is {loss} in epoch {len(self.history) + 1}. "
                "Lower its learning_rate, and check that its input holds no NaN."
            )
        epoch = {"epoch": len(self.history) + 1.0, "train_loss": loss, "train_accuracy": accuracy}
        self.history.append(epoch)
        if self.validation_rows:
            epoch["validation_loss"], epoch["validation_accuracy"] = self._validate(*self.validation_rows)
            if epoch is max(self.history, key=lambda e: (e["validation_accuracy"], -e["validation_loss"])):
                self.best = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}
        self.seconds += time.monotonic() - self.started
        if self.checkpoint and len(self.history) < self.recipe.epochs:
            self.checkpoint.save_if_due(self._state())

    def _validate(self, rows: Rows, labels: np.ndarray) -> list[float]:
        totals = torch.zeros(2, device=self.device)
        for numbers, _, scores in infer(self.network, rows, self.where):
            totals += _loss_and_hits(scores, torch.from_numpy(labels[numbers]).to(self.device))
        return (totals / int(np.count_nonzero(labels >= 0))).tolist()

    def _state(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "history": self.history,
            "best": self.best,
            "seconds": self.seconds,
        }


@torch.no_grad()
def _centre_weights(network: Network) -> None:
    """Make each unit's weights sum to zero (as in centred weight normalisation).

    Inputs after ReLU share a large positive mean. Without batch norm, steps along it swamp the signal.
    """
    for weight in network.parameters():
        if weight.ndim > 1 and weight.shape[1] > 1:  # not biases, nor filters on a grey image
            weight.sub_(weight.mean(tuple(range(1, weight.ndim)), keepdim=True))


def _loss_and_hits(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    loss = nll_loss(log_probabilities, targets, ignore_index=-1, reduction="sum")
    return torch.stack([loss, (log_probabilities.argmax(1) == targets).sum()])


def _fit(trainer: pl.Trainer, training: Training) -> None:
    """Lightning turns Ctrl-C into an exit and SIGTERM into a success. Callers must see both as they are."""
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        trainer.fit(training)
    except SystemExit as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            signal.signal(signal.SIGINT, on_interrupt)
            raise KeyboardInterrupt from None
        raise SystemExit(128 + signal.SIGTERM if trainer.received_sigterm else stop.code) from None


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        yield
