"""A table's layout, worked out once for the page, Markdown, LaTeX and the terminal."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from multibio.report.notes import CAVEATS, PROTOCOLS, caveats, distinct, evidence, measured
from multibio.report.units import format_interval, format_value, known
from multibio.values.results import Result, Table

SOURCES = ("published", "ours", *PROTOCOLS)


@dataclass(frozen=True)
class Entry:
    """One printed figure. The default is an empty place."""

    text: str = ""
    interval: str = ""
    value: float | None = None
    result: Result | None = None


@dataclass(frozen=True)
class Column:
    label: str
    entries: dict[str, list[Entry]]  # by source, one entry for each row

    def row(self, index: int) -> list[Entry]:
        return [entries[index] for entries in self.entries.values()]

    def widths(self, beside: bool) -> list[int]:
        """Characters that each source needs, with intervals beside the figures or beneath them."""
        widths = []
        for source, entries in self.entries.items():
            figure, interval = max(len(e.text) for e in entries), max(len(e.interval) for e in entries)
            widths.append(
                max(len(source), figure + 1 + interval if beside and interval else figure, interval)
            )
        return widths


@dataclass(frozen=True)
class Grid:
    number: str  # "Table 6", or "" where the paper has none
    title: str
    rows: list[str]
    columns: list[Column]
    caveats: list[str]  # sentences on synthetic or partial data
    missing: list[str]  # why figures were not run
    notes: list[str]

    @property
    def heading(self) -> str:
        return ". ".join(distinct([self.number, self.title]))

    def bands(self, width: Callable[[Column], float], room: float) -> list[list[Column]]:
        """Cut the columns into the fewest even runs that each fit the room, to stand one under another."""
        total = len(self.columns)
        bands: list[list[Column]] = []
        for count in range(1, total + 1):
            size = -(-total // count)
            bands = [self.columns[start : start + size] for start in range(0, total, size)]
            if all(sum(map(width, band)) <= room for band in bands):
                break
        return bands


def lay_out(table: Table) -> Grid:
    results = table.results
    ours = measured(results)
    statuses = caveats(ours)
    marks = {status: CAVEATS[status][2] for status in statuses if any(r.status != status for r in ours)}
    cells: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in results:
        cells[result.row, result.column].append(result)
    rows = list(dict.fromkeys(result.row for result in results))
    columns = [
        _column(label, [cells[row, label] for row in rows], marks)
        for label in dict.fromkeys(result.column for result in results)
    ]
    quoted = ["Rows with only a published figure are quoted, not rerun."]
    number = re.fullmatch(r"table(\d+)", table.name)
    return Grid(
        number=f"Table {number[1]}" if number and not table.title.startswith("Table ") else "",
        title=table.title,
        rows=rows,
        columns=[column for column in columns if column.entries],
        caveats=[f"{marks.get(s, '')} {CAVEATS[s][0]}: {CAVEATS[s][1]}.".lstrip() for s in statuses],
        missing=distinct(f"Not run. {r.note}".strip() for r in results if r.status == "not_run"),
        notes=distinct(
            [
                table.note,
                *(result.note for result in results if result.status != "not_run"),
                *(quoted if any(result.status == "quoted" for result in results) else []),
                *evidence(results),
            ]
        ),
    )


def _column(label: str, cells: list[list[Result]], marks: dict[str, str]) -> Column:
    merged = all(map(_same_under_any_protocol, cells))
    entries = {source: [Entry()] * len(cells) for source in SOURCES}
    for index, cell in enumerate(cells):
        for result in cell:
            if (published := known(result.published)) is not None:
                text = format_value(result.metric, published)
                entries["published"][index] = Entry(text, value=published)
            if result.status != "quoted":
                source = "ours" if merged else result.protocol
                entries[source][index] = _entry(result, marks.get(result.status, ""))
    return Column(label, {source: line for source, line in entries.items() if any(e.text for e in line)})


def _same_under_any_protocol(cell: list[Result]) -> bool:
    ours = [result for result in cell if result.status != "quoted"]
    return not any(r.separation for r in ours) and len({known(r.estimate.value) for r in ours}) <= 1


def _entry(result: Result, mark: str) -> Entry:
    value = known(result.estimate.value)
    if result.status == "not_run":
        return Entry("not run", result=result)
    if value is None:
        return Entry()
    text = format_value(result.metric, value) + mark
    return Entry(text, format_interval(result.metric, result.estimate), value, result)
