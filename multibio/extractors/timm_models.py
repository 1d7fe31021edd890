"""timm's networks without their classifiers, and the input that they expect."""

from functools import lru_cache
from typing import Any

import timm
import torch
from torch import Tensor, nn

from multibio.errors import MissingData, UserError
from multibio.trainer.inputs import Pixels

Size = tuple[int, int] | None  # None is the size that the network was trained on


def create(name: str, size: Size, *, weights: bool) -> Any:
    if name not in timm.list_pretrained(f"{name.partition('.')[0]}.*"):
        raise UserError(
            f"timm has no weights named {name!r}. Give a model and its tag, such as densenet121.tv_in1k; "
            "`timm.list_pretrained()` has all the names."
        )
    try:
        model: Any = timm.create_model(name, pretrained=weights, num_classes=0)
    except (OSError, RuntimeError) as error:
        if not weights:
            raise
        raise MissingData(
            f"The weights of {name} could not be loaded from Hugging Face ({type(error).__name__}).\n"
            "Check the connection, or set HF_HOME to a copy of a Hugging Face cache that has them."
        ) from error
    model.pre_logits = nn.Identity()  # timm keeps VGG's two dense layers when it drops the classifier
    if size and hasattr(model, "set_input_size"):  # a transformer, whose position codes are made for one size
        model.set_input_size(img_size=size)
    return model


@lru_cache(maxsize=1)  # `transform` is called once a chunk
def pretrained(name: str, size: Size) -> Any:
    """Shared by all callers, so none may train it."""
    with torch.random.fork_rng(devices=[]):
        return create(name, size, weights=True).eval()


def pixels_for(model: Any, size: Size) -> Pixels:
    channels, *own_size = model.pretrained_cfg["input_size"]
    return Pixels((*(size or own_size), channels))


def standardised(x: Tensor, model: Any) -> Tensor:
    """Levels from 0 to 1, scaled as they were when the model was trained."""
    mean, deviation = (x.new_tensor(model.pretrained_cfg[key])[:, None, None] for key in ("mean", "std"))
    return (x - mean) / deviation
