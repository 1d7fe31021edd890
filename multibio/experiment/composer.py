"""The config of each cell. Hydra composes once for each choice of groups, and values are set on top."""

import copy
from collections.abc import Sequence
from typing import cast

from hydra import compose
from omegaconf import DictConfig, OmegaConf, open_dict

from multibio.errors import UserError
from multibio.experiment.overrides import Override
from multibio.pipeline.cell import Config

ABSENT = object()


class Composer:
    def __init__(self, experiment: str) -> None:
        self.experiment = experiment
        self._composed: dict[tuple[str, ...], tuple[DictConfig, DictConfig]] = {}
        self._resolved: dict[tuple[str, ...], Config] = {}

    def description(self, overrides: Sequence[Override]) -> Config:
        """The experiment's own entry: its title, tables and so on."""
        description = self._groups(overrides)[1]
        for override in overrides:
            if override.is_plain and override.key.startswith("experiment."):
                OmegaConf.update(description, override.key.removeprefix("experiment."), override.value)
        return cast(Config, OmegaConf.to_container(description))

    def has(self, key: str, overrides: Sequence[Override]) -> bool:
        return (
            OmegaConf.select(
                self._groups(overrides)[0], key, default=ABSENT, throw_on_resolution_failure=False
            )
            is not ABSENT
        )

    def config(self, required: Sequence[Override], optional: Sequence[Override]) -> Config:
        """Later overrides win. An optional one is passed over where the cell has no such setting."""
        overrides = [*required, *optional]
        name = tuple(override.text for override in overrides)
        if name not in self._resolved:
            config = copy.deepcopy(self._groups(overrides)[0])
            for override in filter(lambda each: each.is_plain, overrides):
                if self.has(override.key, overrides):
                    OmegaConf.update(config, override.key, override.value)
                elif override not in optional:
                    raise UserError(
                        f"A table of {self.experiment} sets {override}, and there is no such setting."
                    )
            self._resolved[name] = cast(
                Config, OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
            )
        return self._resolved[name]

    def _groups(self, overrides: Sequence[Override]) -> tuple[DictConfig, DictConfig]:
        chosen = {override.key: override.text for override in overrides if not override.is_plain}
        texts = tuple(sorted(chosen.values()))
        if texts not in self._composed:
            config = compose("config", [f"experiment={self.experiment}", *texts])
            with open_dict(config):
                self._composed[texts] = config, config.pop("experiment")
        return self._composed[texts]
