"""Digests of values and files."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import xxhash


def digest(*parts: Any) -> str:
    """Digest JSON values, in which arrays may stand anywhere. The order of a mapping counts."""
    return xxhash.xxh3_128_hexdigest(json.dumps(parts, default=_plain).encode())


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OU":  # by text: the width of a string array means nothing
            return value.tolist()
        return [value.dtype.str, value.shape, xxhash.xxh3_128_hexdigest(value.tobytes())]
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"{type(value).__name__} cannot be part of a cache key")


def content_digest(path: Path) -> str:
    """Digest the bytes of a file, or of a folder's files in order. "" where there is nothing to read."""
    try:
        if path.is_dir():
            inside = [(file.name, content_digest(file)) for file in sorted(path.iterdir())]
            return digest(inside) if inside else ""
        with path.open("rb") as file:
            found = hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
            return found if file.tell() else ""
    except OSError:
        return ""  # preprocessing reports the cause, as a failure of that sample
