"""The state of an unfinished training, on disk."""

import pickle
import time
from pathlib import Path
from typing import Any

import torch

from multibio.progress import console

TRAINING_PER_SAVING = 20  # so that saving a big network takes a twentieth of the time at most
BYTES_PER_SECOND = 300e6  # assumed until a save has been timed


class Checkpoint:
    """One file of tensors and plain values in a folder that belongs to this training alone."""

    def __init__(self, folder: Path, expected_bytes: int) -> None:
        self.path = folder / "checkpoint.pt"
        self._wait(expected_bytes / BYTES_PER_SECOND)

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        try:
            return torch.load(self.path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            console.print(f"{self.path} is damaged, so this training starts again.")
            return None

    def save_if_due(self, state: dict[str, Any]) -> None:
        if (started := time.monotonic()) < self.due:
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_suffix(".partial")
        try:
            torch.save(state, partial)
            partial.replace(self.path)
        except (RuntimeError, OSError) as error:  # torch reports a full disk as a RuntimeError
            partial.unlink(missing_ok=True)
            console.print(f"Training goes on without a new checkpoint, as {partial} failed: {error}")
        self._wait(time.monotonic() - started)

    def _wait(self, saving_seconds: float) -> None:
        self.due = time.monotonic() + TRAINING_PER_SAVING * saving_seconds
