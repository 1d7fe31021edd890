"""The config of each cell. Hydra composes once for each choice of groups, and values are set on top."""

import copy
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import cast

from hydra import compose
from hydra.conf import ConfigSourceInfo
from omegaconf import DictConfig, OmegaConf

from multibio.cache.keys import content_digest, digest
from multibio.cache.store import Entry
from multibio.errors import UserError
from multibio.experiment.overrides import Override
from multibio.pipeline.cell import Config
from multibio.pipeline.workbench import Workbench

ABSENT = object()


def sources_digest(sources: Iterable[ConfigSourceInfo]) -> str:
    """Of every config file that Hydra can choose from."""
    folders = [
        Path(source.path) if source.schema == "file" else Path(str(files(source.path.replace("/", "."))))
        for source in sources
        if source.provider not in ("hydra", "schema")
    ]
    found = [(place, file) for place, folder in enumerate(folders) for file in sorted(folder.rglob("*.yaml"))]
    return digest(
        [(place, str(file.relative_to(folders[place])), content_digest(file)) for place, file in found]
    )


class Composer:
    def __init__(self, experiment: str, sources: str, bench: Workbench) -> None:
        self.experiment, self._sources, self._bench = experiment, sources, bench
        self._composed: dict[tuple[str, ...], DictConfig] = {}
        self._resolved: dict[tuple[str, ...], Config] = {}

    def description(self, overrides: Sequence[Override]) -> Config:
        """The experiment's own entry: its title, tables and so on."""
        description = self._compose(_choices(overrides))["experiment"]
        changes = [each for each in overrides if each.is_plain and each.key.startswith("experiment.")]
        if not changes:
            return description
        config = OmegaConf.create({"experiment": description})
        for override in changes:
            OmegaConf.update(config, override.key, override.value)
        return cast(Config, OmegaConf.to_container(config.experiment))

    def has(self, key: str, overrides: Sequence[Override]) -> bool:
        found = OmegaConf.select(
            self._groups(overrides), key, default=ABSENT, throw_on_resolution_failure=False
        )
        return found is not ABSENT

    def config(self, required: Sequence[Override], optional: Sequence[Override]) -> Config:
        """Later overrides win. An optional one is passed over where the cell has no such setting."""
        overrides = [*required, *optional]
        name = tuple(override.text for override in overrides)
        if name not in self._resolved:
            config = copy.deepcopy(self._groups(overrides))
            for override in filter(lambda each: each.is_plain, overrides):
                if self.has(override.key, overrides):
                    _check_number(override, OmegaConf.select(config, override.key))
                    OmegaConf.update(config, override.key, override.value)
                elif override not in optional:
                    raise UserError(
                        f"A table of {self.experiment} sets {override}, and there is no such setting."
                    )
            self._resolved[name] = cast(
                Config, OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
            )
        return self._resolved[name]

    def _groups(self, overrides: Sequence[Override]) -> DictConfig:
        if (choices := _choices(overrides)) not in self._composed:
            settings = self._compose(choices).items()
            self._composed[choices] = OmegaConf.create(
                {k: value for k, value in settings if k != "experiment"}
            )
        return self._composed[choices]

    def _compose(self, choices: tuple[str, ...]) -> Config:
        """Cached, as Hydra takes a fifth of a second each time. Interpolations stay as they are."""
        arguments = [f"experiment={self.experiment}", *choices]

        def compute() -> Entry:
            return {"config": OmegaConf.to_container(compose("config", arguments))}

        return self._bench.cached("planning", digest(self._sources, arguments), compute).value["config"]


def _choices(overrides: Sequence[Override]) -> tuple[str, ...]:
    return tuple(sorted({each.key: each.text for each in overrides if not each.is_plain}.values()))


def _check_number(override: Override, default: object) -> None:
    """Text may replace a number only as a condition, such as "number > 53", or as "all"."""
    text = override.value
    if (
        type(default) in (int, float)
        and isinstance(text, str)
        and text != "all"
        and not set(text) & set("<>=$")
    ):
        raise UserError(f"{override.key} takes a number, such as {default}, not '{text}'.")
