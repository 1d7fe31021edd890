"""A frozen, pretrained timm network as a feature extractor."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import timm
import torch
from torch import Tensor, nn

from multibio.errors import MissingData, UserError
from multibio.extractors.stateless import StatelessExtractor
from multibio.trainer.description import Description, describe_network
from multibio.trainer.device import choose, keep_freed_memory
from multibio.trainer.inputs import Pixels
from multibio.trainer.network import batches, move
from multibio.values.images import Rows


class FrozenBackbone(StatelessExtractor):
    """The last feature map of the model `name`, flattened. Images are resized and scaled as it expects."""

    def __init__(self, name: str, trainer: Mapping[str, Any]) -> None:
        self.name = name
        self.trainer = trainer

    @torch.no_grad()
    def transform(self, X: Rows) -> np.ndarray:
        device = choose(self.trainer)
        description = _describe(self.name, tuple(X.shape[1:]))
        network = _pretrained(self.name)
        keep_freed_memory()
        move(network, device)
        features = np.empty((len(X), *description.output_shape), np.float32)
        with device.autocast():
            for numbers, batch in batches(X, device.accelerator):
                features[numbers] = network(batch).float().cpu().numpy()
        return features

    def describe(self, input_shape: tuple[int, ...], classes: int) -> Description:
        return _describe(self.name, tuple(input_shape))


class _FeatureMap(nn.Module):
    def __init__(self, name: str, pretrained: bool) -> None:
        super().__init__()
        if name not in timm.list_pretrained(f"{name.partition('.')[0]}.*"):
            raise UserError(
                f"timm has no weights named {name!r}. Give a model and its tag, such as densenet121.tv_in1k; "
                "`timm.list_pretrained()` has all the names."
            )
        self.model: Any = timm.create_model(name, pretrained=pretrained, num_classes=0)
        # timm keeps VGG's two dense layers when it drops the classifier.
        self.model.pre_logits = nn.Identity()
        config: Any = self.model.pretrained_cfg
        channels, height, width = config["input_size"]
        self.pixels = Pixels((height, width, channels))
        self.mean, self.deviation = config["mean"], config["std"]
        self.flatten = nn.Flatten()

    def forward(self, images: Tensor) -> Tensor:
        x = self.pixels(images)
        x = (x - x.new_tensor(self.mean)[:, None, None]) / x.new_tensor(self.deviation)[:, None, None]
        return self.flatten(self.model.forward_features(x))


@lru_cache
def _describe(name: str, input_shape: tuple[int, ...]) -> Description:
    return describe_network(lambda: (_FeatureMap(name, False), nn.Identity()), input_shape, frozen=True)


@lru_cache(maxsize=1)  # `transform` is called once a chunk
def _pretrained(name: str) -> _FeatureMap:
    try:
        with torch.random.fork_rng(devices=[]):
            return _FeatureMap(name, True).eval()
    except (OSError, RuntimeError) as error:
        raise MissingData(
            f"The weights of {name} could not be loaded from Hugging Face ({type(error).__name__}).\n"
            "Check the connection, or set HF_HOME to a copy of a Hugging Face cache that has them."
        ) from error
