"""A text file of trials as a table, however it is separated, titled or spaced."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from multibio.errors import UserError
from multibio.scorefiles.columns import SCORE, role_of
from multibio.scorefiles.limits import check_bytes, check_trials

SAMPLE_BYTES, SAMPLE_LINES = 1 << 16, 200
NO_SCORE = ("", "nan", "na", "n/a", "#n/a", "none", "null")
NUMBER = re.compile(r"[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
COMMENT = re.compile(rb"^[ \t]*#(?!N/A).*", re.MULTILINE)
LINE = "line"


@dataclass(frozen=True)
class TextTable:
    """Columns are named "0", "1" and so on. The score's column holds floats, and the others text."""

    path: Path
    rows: pl.DataFrame  # with each row's number in the file under LINE
    width: int
    header: list[str] | None
    score: int | None
    separator: str
    notes: list[str]

    @property
    def scores(self) -> np.ndarray:
        return self.rows[str(self.score)].to_numpy()

    def error_at(self, row: np.integer, problem: str) -> UserError:
        return UserError(f"{self.path}, line {self.rows[LINE][int(row)]}: {problem}")


def read_table(path: Path, scored: bool = True) -> TextTable:
    """The score is in the column that the header names, or else in the last."""
    check_bytes(path, path.stat().st_size)
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if b"\n" not in data[:SAMPLE_BYTES]:
        data = data.replace(b"\r", b"\n")
    check_trials(path, data.count(b"\n") - 1)
    lines = _first_lines(path, data)
    separator = _separator([line for line in lines if line.strip() and not line.lstrip().startswith("#")])
    cells = [_split(line, separator) for line in lines]
    start, header, score = _layout(path, cells, scored)
    width = len(header or cells[start])
    skipped = [line.strip() for line in lines[: start - bool(header)] if re.match(r"\W*\w", line)]
    notes = [f"{path}: skipped {line[:60]!r} above the table." for line in skipped if line[0] != "#"][:3]
    data = data.split(b"\n", start)[-1] if start else data
    if header is None and b"#" in data:
        data = COMMENT.sub(b"", data)
    try:
        rows = _parse(data, separator, width, score, start)
        if separator == " " and rows[str(width - 1)].null_count() > rows["0"].null_count():
            raise pl.exceptions.ComputeError
    except pl.exceptions.PolarsError:
        rows = _parse_untidy(path, data, separator, width, score, start)
    if rows.is_empty():
        raise UserError(f"{path} has no trials below its header.")
    return TextTable(path, rows, width, header, score, separator, notes)


def _first_lines(path: Path, data: bytes) -> list[str]:
    sample = data if len(data) <= SAMPLE_BYTES else data[:SAMPLE_BYTES].rpartition(b"\n")[0]
    try:
        text = sample.decode()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(f"{path} is not UTF-8 text. Unpack it, or save it as CSV in UTF-8.")
    return [line.rstrip("\r").replace("\r", " ") for line in text.split("\n")[:SAMPLE_LINES]]


def _separator(lines: list[str]) -> str:
    for separator in ";\t|,":
        holding = [line.strip() for line in lines if separator in line.strip()]
        decimal = separator == "," and all(
            re.fullmatch(r"[^,]*\S\s+-?\d+,\d[^,\s]*", line) for line in holding
        )
        if len(holding) * 2 >= len(lines) and holding and not decimal:
            return separator
    return " "


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [cell.strip('"') for cell in line.split()]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _layout(path: Path, cells: list[list[str]], scored: bool) -> tuple[int, list[str] | None, int | None]:
    """The first line of data, the header, and the score's column."""
    filled = [(number, row) for number, row in enumerate(cells) if any(row) and not row[0].startswith("#")]
    if not filled:
        raise UserError(f"{path} holds no scores.")
    width = Counter(len(row) for _, row in reversed(filled)).most_common(1)[0][0]
    filled = [(number, row) for number, row in filled if len(row) >= width]
    if not scored:
        return filled[0][0], None, None
    last = Counter(max(i for i, cell in enumerate(row) if cell) for _, row in filled[::-1]).most_common(1)[0][
        0
    ]
    for number, row in filled:
        named = [i for i, name in enumerate(row) if role_of(name) == SCORE]
        is_title = len(row) > 1 and (width == 1 or sum(map(bool, row)) == 1 <= last)
        if named and not is_title:
            if len(named) > 1:
                raise UserError(f"{path} has several score columns: {[row[i] for i in named]}. Keep one.")
            return number + 1, row, named[0]
        failure = row[last].lower() in NO_SCORE and (row[last] or sum(map(bool, row)) >= max(last, 2))
        if any(row[width:]) or not (failure or NUMBER.fullmatch(row[last])):
            continue
        above = [row for line, row in filled if line < number and len(row) == width]
        if last > 1 and above and all(above[-1][: last + 1]) and any(map(role_of, above[-1])):
            break
        return number, None, last
    raise UserError(
        f"{path} has no column of scores: it starts with {' '.join(filled[0][1])[:100]!r}. "
        "Name one column 'score' in a header, or leave out the header and put the score last."
    )


def _parse(data: bytes, separator: str, width: int, score: int | None, start: int) -> pl.DataFrame:
    schema = {str(column): pl.Float64 if column == score else pl.String for column in range(width)}
    rows = pl.read_csv(data, has_header=False, separator=separator, schema=schema, raise_if_empty=False)
    rows = rows.with_row_index(LINE, start + 1)
    if score is not None and not rows[str(score)].has_nulls():
        return rows
    text = pl.col(pl.String).str.strip_chars()
    return rows.filter(pl.any_horizontal(text != "", pl.col(pl.Float64).is_not_null()))


def _parse_untidy(
    path: Path, data: bytes, separator: str, width: int, score: int | None, start: int
) -> pl.DataFrame:
    """Reads every cell as text, to mend it or to name its line. One more column catches long lines."""
    if separator == " ":
        data = data.translate(bytes.maketrans(b"\t\r", b"  "))
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")
    names = [str(column) for column in range(width + 1)]
    try:
        rows = pl.read_csv(
            separator.join(names).encode() + b"\n" + data,
            separator=separator,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0][:200]
        raise UserError(f"Cannot read {path}: {cause}\nSave it as UTF-8, and close every quote.") from None
    rows = rows.select(pl.all().str.strip_chars().fill_null("")).with_row_index(LINE, start + 1)
    rows = rows.filter(pl.any_horizontal(pl.col(names) != ""))
    ragged = (pl.col(names[-1]) != "") | ((pl.col(names[-2]) == "") & (separator == " "))
    _refuse(path, rows, ragged, names, f"does not have {width} columns, as the other lines do. Mend it.")
    if score is None:
        return rows
    return rows.with_columns(_numbers(path, rows, names[score]))


def _numbers(path: Path, rows: pl.DataFrame, column: str) -> pl.Expr:
    text = pl.col(column).str.to_lowercase().str.replace("−", "-", literal=True)
    commas = text.str.contains(",", literal=True)
    surely_decimal = (commas & ~text.str.contains(r"^-?[1-9]\d{0,2},\d{3}$")).any()
    unclear = commas & (~surely_decimal | text.str.contains(".", literal=True).any())
    _refuse(path, rows, unclear, [column], "may mark thousands. Write scores like 1234.5.")
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    unread = numbers.is_null() & ~text.is_in(NO_SCORE)
    _refuse(path, rows, unread, [column], "is not a score. Write a number, or nan for a failure.")
    return numbers


def _refuse(path: Path, rows: pl.DataFrame, where: pl.Expr, shown: list[str], problem: str) -> None:
    for line, *cells in rows.filter(where).select(LINE, *shown).head(1).rows():
        raise UserError(f"{path}, line {line}: {' '.join(cells).strip()[:100]!r} {problem}")
