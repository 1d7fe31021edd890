"""The LightningModule for metric learning: ArcFace's additive angular margin (Deng et al. 2019)."""

from typing import Any

import torch
from torch import Tensor

from multibio.trainer.job import Job
from multibio.trainer.loop import Training

RAMP = 0.3  # share of all steps over which the margin grows; in full from the start, it can stall training


class MarginTraining(Training):
    """Takes a network whose head gives `scale` times the cosine to each class's centre."""

    def __init__(self, job: Job, margin: float, scale: float) -> None:
        super().__init__(job)
        self.margin, self.scale = margin, scale

    def training_step(self, step: int) -> Tensor:
        done = (len(self.history) + step / self.steps_per_epoch) / self.recipe.epochs
        targets = self.targets(step)

        def penalise(_head: Any, _embeddings: Any, logits: Tensor) -> Tensor:
            return self.scale * with_margin(logits / self.scale, targets, self.margin * min(1, done / RAMP))

        with self.network.head.register_forward_hook(penalise):
            return super().training_step(step)


def with_margin(cosines: Tensor, targets: Tensor, margin: float) -> Tensor:
    """Widen each row's angle to its own class by `margin` radians."""
    own = cosines.gather(1, targets[:, None])
    angles = own.clamp(-1 + 1e-6, 1 - 1e-6).acos() + margin
    # Past a half turn the cosine would rise again, so it is mirrored to keep falling.
    return cosines.scatter(
        1, targets[:, None], torch.where(angles < torch.pi, angles.cos(), -2 - angles.cos())
    )
