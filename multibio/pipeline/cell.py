"""The settings of one run of the pipeline."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

Config = dict[str, Any]

COMMON_TO_SPLITS = (
    "about",
    "separates",
    "draws",
    "draw",
    "augment",
    "augment_first",
    "pairing",
    "all_pairs",
    "fit_fusion_on_test",
)


@dataclass(frozen=True)
class Cell:
    config: Config  # resolved, as plain values
    protocol: str

    @property
    def strict(self) -> bool:
        return self.protocol == "strict"

    @property
    def splits(self) -> Config:
        """`splits` is the strict protocol, and `splits.paper` is how the paper's differs from it."""
        strict = _with_roles(self.config["splits"])
        return strict if self.strict else _changed(strict, _with_roles(self.config["splits"]["paper"] or {}))

    @property
    def modalities(self) -> list[str] | None:
        """None stands for all that the data has."""
        named = self.config["modalities"]
        return [named] if isinstance(named, str) else sorted(named or ()) or None

    @cached_property
    def method(self) -> Config:
        """The settings that bear on this cell's scores, and no others."""
        config, used = self.config, self.modalities
        method = {
            "dataset": config["dataset"],
            "modalities": used,
            "splits": self.splits,
            "missing": config["missing"],
        }
        for group in ("modality", "extractor"):
            method[group] = {name: self.part(group, name) for name in used} if used else config[group]
        own = {name: self.classifier(name, name) for name in used or config["classifiers"]}
        if used and len(used) == 1:
            return method | {"classifier": own[used[0]]}
        differing = {
            name: classifier for name, classifier in own.items() if classifier != config["classifier"]
        }
        return method | {
            "classifier": config["classifier"],
            "classifiers": differing,
            "fusion": config["fusion"],
        }

    def part(self, group: str, kind: str) -> Config:
        """The `modality` or `extractor` for a kind of sample."""
        return self.config[group].get(kind, self.config[group]["other"])

    def classifier(self, modality: str, kind: str) -> Config:
        """The modality's own; or the matcher that its extractor's codes need; or the one for all."""
        general = self.part("extractor", kind).get("matcher", self.config["classifier"])
        return self.config["classifiers"].get(modality, general)


def _with_roles(splits: Config) -> Config:
    """Gather the splitter's own settings under `roles`."""
    roles = {key: value for key, value in splits.items() if key not in (*COMMON_TO_SPLITS, "paper")}
    return {key: splits[key] for key in COMMON_TO_SPLITS if key in splits} | {"roles": roles}


def _changed(config: Config, changes: Config) -> Config:
    if "_target_" in changes:
        return changes
    both = {key for key in changes if isinstance(changes[key], dict) and isinstance(config.get(key), dict)}
    return config | changes | {key: _changed(config[key], changes[key]) for key in both}
