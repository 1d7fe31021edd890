"""How a network is trained: AdamW on cross-entropy, with a warm-up and then a linear decay."""

from dataclasses import dataclass

from multibio.errors import UserError

WARM_UP = 0.15  # share of all steps


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    label_smoothing: float
    centre_weights: bool
    seed: int

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size"):
            if not isinstance(value := getattr(self, name), int) or value < 1:
                raise UserError(f"A network's {name} is {value!r}. Use a whole number from 1 up.")
        for name in ("learning_rate", "weight_decay", "label_smoothing"):
            if not isinstance(value := getattr(self, name), int | float) or not 0 <= value <= 1:
                raise UserError(f"A network's {name} is {value!r}. Use a number from 0 to 1.")

    def rate(self, step: int, steps_per_epoch: int) -> float:
        done = (step + 0.5) / (self.epochs * steps_per_epoch)
        return self.learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
