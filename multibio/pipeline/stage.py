"""A configured part: its cache key, known without importing it, and the object itself."""

import copy
import json
from functools import cached_property
from pathlib import Path
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from multibio.cache.code import code_digest
from multibio.cache.keys import content_digest, digest
from multibio.cache.store import Entry
from multibio.errors import UserError
from multibio.pipeline.cell import Config
from multibio.pipeline.workbench import Workbench

# What stands between the parts and their cached results.
SHARED_CODE = ("multibio.pipeline.fitting", "multibio.values.views")


def build(config: Config) -> Any:
    try:
        return instantiate(config, _convert_="all")
    except InstantiationException as error:
        if isinstance(error.__cause__, UserError):
            raise error.__cause__ from None
        raise UserError(f"Cannot build {config.get('_target_')}: {error.__cause__ or error}") from None


class Stage:
    def __init__(self, config: Config, bench: Workbench) -> None:
        self.config, self._bench = config, bench
        self._targets = list(SHARED_CODE)
        settings = self._by_content(config)
        self.key = digest(settings, code_digest(self._targets))

    @classmethod
    def of(cls, config: Config, bench: Workbench) -> "Stage":
        return bench.once(("stage", json.dumps(config)), lambda: cls(config, bench))

    @property
    def name(self) -> str:
        return self.config.get("network", self.config)["_target_"].rpartition(".")[2]

    @cached_property
    def _prototype(self) -> Any:
        with self._bench.timing("loading code"):
            return build(self.config)

    @cached_property
    def traits(self) -> Entry:
        return self._bench.cached("traits", self.key, self._find_traits).value

    def seeded_key(self, seed: int) -> str:
        return digest(self.key, seed) if self.traits["seeds"] else self.key

    def build(self, seed: int = 0) -> Any:
        part = copy.deepcopy(self._prototype)
        if self.traits["seeds"]:
            part.set_params(**dict.fromkeys(self.traits["seeds"], seed))
        return part

    def _find_traits(self) -> Entry:
        part = self._prototype
        settings = part.get_params() if hasattr(part, "get_params") else {}
        tagged = hasattr(part, "__sklearn_tags__")
        return {
            "seeds": [
                name for name, value in settings.items() if name.endswith("random_state") and value is None
            ],
            "learns": part.__sklearn_tags__().requires_fit if tagged else hasattr(part, "fit"),
            "keeps_state": hasattr(part, "get_state"),
            "takes_network_output": getattr(part, "takes_network_output", False),
            "level": getattr(part, "level", "score"),
        }

    def _by_content(self, value: Any, name: str = "") -> Any:
        """The settings, with each file in them replaced by its digest and `trainer` joined by its device."""
        if name == "trainer":
            from multibio.trainer.device import describe

            return [value, describe(value)]
        if name == "_target_":
            self._targets.append(value)
        elif isinstance(value, dict):
            return {key: self._by_content(inner, key) for key, inner in value.items()}
        elif isinstance(value, list):
            return [self._by_content(inner) for inner in value]
        elif isinstance(value, str) and Path(value).suffix and Path(value).is_file():
            return content_digest(Path(value))
        return value
