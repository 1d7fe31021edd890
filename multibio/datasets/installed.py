"""A published data set as it lies under the data root, read with its default settings."""

import pkgutil
from importlib.resources import files
from pathlib import Path

import yaml

from multibio.values.samples import Samples


def read_installed(name: str, folder: Path) -> Samples:
    config = yaml.safe_load((files("multibio.conf") / "dataset" / f"{name}.yaml").read_text(encoding="utf-8"))
    reader = pkgutil.resolve_name(config.pop("_target_"))
    return reader(**config | {"root": folder}).read()
