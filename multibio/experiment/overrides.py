"""Overrides as users write them, and as Hydra reads them.

One modality's part is `extractor/face=ssa_nig`. To Hydra that is `extractor@extractor.face=ssa_nig`,
so that one file in `conf/extractor/` serves every modality.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

GROUPS = ("dataset", "splits", "classifier", "fusion", "trainer", "experiment")
PACKAGES = {
    "dataset": "dataset",
    "modality": "modality",
    "extractor": "extractor",
    "classifier": "classifiers",
}
LISTED_MODALITIES = ("face", "gait", "iris", "vein", "other", "embedding")  # in config.yaml's defaults

SHORT = re.compile(rf"\+?({'|'.join(PACKAGES)})/([\w-]+)=(.*)")
LONG = re.compile(rf"\+?({'|'.join(PACKAGES)})@\w+\.([\w-]+)=(.*)")


@dataclass(frozen=True)
class Override:
    text: str  # as Hydra reads it
    key: str  # the place in the config
    value: Any
    is_group: bool

    @property
    def is_plain(self) -> bool:
        """It sets a value that is already there."""
        return not self.is_group and self.text[0] not in "+~"

    def __str__(self) -> str:
        return LONG.sub(r"\1/\2=\3", self.text)


@cache
def parse(text: str) -> Override:
    text = for_hydra(text)
    parsed = OverridesParser.create().parse_overrides([text])[0]
    name, value = parsed.key_or_group, parsed.value()
    value = sorted(value) if name == "modalities" and isinstance(value, list) else value
    is_group = parsed.package is not None or (name in GROUPS and isinstance(value, str))
    return Override(text, parsed.package or name, value, is_group)


def for_hydra(argument: str) -> str:
    """Spell out one modality's part, and quote a value, such as a path, that Hydra's grammar would refuse."""
    if match := SHORT.fullmatch(argument):
        group, modality, option = match.groups()
        return f"{'' if modality in LISTED_MODALITIES else '+'}{group}@{PACKAGES[group]}.{modality}={option}"
    key, _, value = argument.partition("=")
    if argument.startswith("-") or re.fullmatch(r"[\w./-]*", value, re.ASCII) or value[0] in "[{'\"":
        return argument
    try:
        OverridesParser.create().parse_overrides([argument])
    except HydraException:
        escaped = re.sub(r"(\\*)('|$)", lambda found: found[1] * 2 + ("\\'" if found[2] else ""), value)
        return f"{key}='{escaped}'"
    return argument
