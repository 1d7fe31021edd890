"""A manifest's lines as text, however a spreadsheet saved them."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from multibio.errors import UserError

REQUIRED = ("subject", "modality", "path")
SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
MAX_MEGABYTES = 100


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    cells: dict[str, str]  # by lower-case column name

    def error(self, message: str) -> UserError:
        return UserError(f"{self.file}, line {self.number}: {message}")


def read_lines(file: Path) -> list[Line]:
    """The lines below the header, without blank lines, unnamed columns and empty columns."""
    text = io.StringIO(_text(file)).readlines()
    start, separator, header = _header(file, text[:HEADER_WITHIN_LINES])
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise UserError(f"{file} has two columns named {twice[0]!r}. Rename one.")
    lines = []
    for number, cells in _records(file, text, start + 1, separator):
        if not any(cells) or _names(cells) == header:
            continue
        padded = cells + [""] * len(header)
        line = Line(file, number, {name: cell for name, cell in zip(header, padded, strict=False) if name})
        if any(cells[len(header) :]):
            raise line.error(
                f"more cells than the header has. Put quotes around a value that holds {separator!r}."
            )
        if empty := [name for name in REQUIRED if not line.cells[name]]:
            raise line.error(f"no {' or '.join(empty)}. Fill that in, or delete the line.")
        lines.append(line)
    if not lines:
        raise UserError(f"{file} lists no samples below its header.")
    for name in [name for name in lines[0].cells if not any(line.cells[name] for line in lines)]:
        for line in lines:
            del line.cells[name]
    return lines


def _text(file: Path) -> str:
    if not file.is_file():
        raise UserError(
            f"{file} is not a file. Give a CSV as dataset.manifest, and a folder as dataset.root."
        )
    if file.stat().st_size > MAX_MEGABYTES * 10**6:
        raise UserError(f"{file} is over the limit of {MAX_MEGABYTES} MB for a manifest. List fewer samples.")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None


def _header(file: Path, first_lines: list[str]) -> tuple[int, str, list[str]]:
    """The place, separator and names of the first line that has the required columns."""
    nearest: list[str] = []
    for place in range(len(first_lines)):
        for separator in SEPARATORS:
            names = _names(
                next(csv.reader([first_lines[place][:10_000]], delimiter=separator, skipinitialspace=True))
            )
            if set(REQUIRED) <= set(names):
                return place, separator, names
            nearest = max(nearest, names, key=lambda candidate: len(set(REQUIRED) & set(candidate)))
    lacking = " or ".join(name for name in REQUIRED if name not in nearest)
    found = f" Its columns are {', '.join(nearest)}." if nearest else ""
    raise UserError(
        f"{file} has no column named {lacking}.{found} "
        "A manifest needs a header with subject, modality and path, separated by commas, semicolons or tabs."
    )


def _names(cells: list[str]) -> list[str]:
    names = [cell.strip().lstrip("\ufeff#").strip().lower() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _records(file: Path, text: list[str], skipped: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line on which it starts. Strict, so that an open quote cannot swallow the rest."""
    records = csv.reader(text[skipped:], delimiter=separator, skipinitialspace=True, strict=True)
    number = skipped + 1
    try:
        for cells in records:
            yield number, [cell.strip() for cell in cells]
            number = skipped + records.line_num + 1
    except csv.Error as error:
        raise UserError(f"{file}, line {number}: not valid CSV ({error}). Check the quotes there.") from None
