"""The one LightningModule, which trains any classification network."""

import logging
import math
import signal
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy
from torch import Tensor
from torch.nn.functional import cross_entropy, nll_loss

from multibio.errors import UserError
from multibio.progress import progress
from multibio.trainer.checkpoint import Checkpoint
from multibio.trainer.job import Job
from multibio.trainer.network import Network, infer, move
from multibio.trainer.ranks import on_every_device
from multibio.trainer.resident import batch_reader
from multibio.values.images import Rows
from multibio.values.views import Selection

Outcome = tuple[dict[str, Tensor], list[dict[str, float]], float]  # weights, history and seconds


class Training(pl.LightningModule):
    """Each epoch is seeded by its number, so a resumed training ends with the same weights."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        network, recipe, self.where, train, self.validation_rows, checkpoints = job
        self.network, self.recipe, self.train_rows = network, recipe, train
        self.steps_per_epoch = math.ceil(len(train[1]) / recipe.batch_size)
        self.history: list[dict[str, float]] = []
        self.best: dict[str, Tensor] = {}
        self.seconds = 0.0
        weight_bytes = sum(parameter.nbytes for parameter in network.parameters())
        # The weights, the best weights, and Adam's two moments.
        self.checkpoint = Checkpoint(checkpoints, 4 * weight_bytes) if checkpoints else None
        self.optimiser: torch.optim.Optimizer
        self.advance: Callable[[int], None]

    def run(self) -> None:
        """Train, and leave the network with the weights of its best epoch."""
        state = self.checkpoint.load() if self.checkpoint else None
        devices = self.where.count
        if devices == 1:
            outcome = self._train(state, 0)
        elif (smallest := len(self.train_rows[1]) // self.steps_per_epoch) < 2 * devices:
            raise UserError(
                f"A batch of {smallest} cannot give two samples to each of {devices} devices. "
                "Lower trainer.devices, or raise the network's batch_size."
            )
        else:
            outcome = on_every_device(partial(self._train, state), self.where)
        weights, self.history, self.seconds = outcome
        self.network.load_state_dict(weights)

    def _train(self, state: dict[str, Any] | None, rank: int) -> Outcome:
        move(self.network, self.where)
        self.optimiser = torch.optim.AdamW(
            self.network.parameters(), betas=(0.9, 0.99), weight_decay=self.recipe.weight_decay, fused=True
        )
        if self.recipe.centre_weights:
            _centre_weights(self.network)
        if state:
            self.network.load_state_dict(state["network"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.history, self.best, self.seconds = state["history"], state["best"], state["seconds"]
        epochs = self.recipe.epochs - len(self.history)
        label = f"Training {type(self.network).__name__}"
        shown = progress(label, epochs * self.steps_per_epoch) if rank == 0 else nullcontext(lambda _: None)
        with _quiet_lightning(), shown as self.advance:
            trainer = pl.Trainer(
                accelerator=self.where.accelerator,
                devices=self.where.count,
                # A static graph allows layers that never run, as in a backbone cut at a middle stage.
                strategy=DDPStrategy(static_graph=True) if self.where.count > 1 else "auto",
                precision="bf16-mixed" if self.where.precision == "bf16" else "32-true",
                max_epochs=epochs,
                barebones=True,
                plugins=[LightningEnvironment()],  # a Slurm job is one process here, not a rank
            )
            self.read = batch_reader(self.train_rows[0], self.where.accelerator)
            _fit(trainer, self)
            del self.read  # frees the device's memory
        weights = self.best or self.network.state_dict()
        return {name: tensor.cpu() for name, tensor in weights.items()}, self.history, self.seconds

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.optimiser

    def train_dataloader(self) -> range:
        """Step numbers. A step reads its whole batch at once, which a DataLoader would do row by row."""
        return range(self.steps_per_epoch)

    def on_train_epoch_start(self) -> None:
        self.started = time.monotonic()
        random = np.random.default_rng([self.recipe.seed, len(self.history)])
        torch.manual_seed(random.integers(1 << 62) + self.global_rank)
        self.order = np.array_split(random.permutation(len(self.train_rows[1])), self.steps_per_epoch)
        self.totals = torch.zeros(2, device=self.device)
        self.network.train()

    def training_step(self, step: int) -> Tensor:
        rate = self.recipe.rate(len(self.history) * self.steps_per_epoch + step, self.steps_per_epoch)
        self.optimiser.param_groups[0]["lr"] = rate
        targets = self.targets(step)
        logits = self.network.head(self.network.embed(self.read(self._share(self.order[step])))).float()
        self.totals += _loss_and_hits(logits.detach().log_softmax(1), targets)
        self.advance(1)
        # DDP averages the devices' gradients, though their shares may differ in size.
        weight = len(targets) * self.where.count / len(self.order[step])
        return weight * cross_entropy(logits, targets, label_smoothing=self.recipe.label_smoothing)

    def targets(self, step: int) -> Tensor:
        return torch.from_numpy(self.train_rows[1][self._share(self.order[step])]).to(self.device)

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        if self.recipe.centre_weights:
            _centre_weights(self.network)

    def on_train_epoch_end(self) -> None:
        loss, accuracy = (self._summed(self.totals) / len(self.train_rows[1])).tolist()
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
        if self.checkpoint and self.global_rank == 0 and len(self.history) < self.recipe.epochs:
            self.checkpoint.save_if_due(self._state())

    def _validate(self, rows: Rows, labels: np.ndarray) -> list[float]:
        if self.where.count > 1:
            for statistics in self.network.buffers():  # so that all devices judge the network that is kept
                torch.distributed.broadcast(statistics, 0)
        share = self._share(np.arange(len(labels)))
        totals = torch.zeros(2, device=self.device)
        for numbers, _, scores in infer(self.network, Selection(rows, share), self.where):
            totals += _loss_and_hits(scores, torch.from_numpy(labels[share[numbers]]).to(self.device))
        return (self._summed(totals) / int(np.count_nonzero(labels >= 0))).tolist()

    def _share(self, numbers: np.ndarray) -> np.ndarray:
        """This device's rows. No row is repeated to make the shares equal."""
        return np.sort(numbers)[self.global_rank :: self.where.count]

    def _summed(self, totals: Tensor) -> Tensor:
        return self.trainer.strategy.reduce(totals, reduce_op="sum")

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
