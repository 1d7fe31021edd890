"""CSV files that are safe to open in a spreadsheet."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

FORMULA = re.compile(r"\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """None and NaN are left empty. Text that would be run as a formula gets a leading apostrophe."""
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)


def _inert(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) and not NUMBER.fullmatch(value) else value
    return None if isinstance(value, float) and math.isnan(value) else value
