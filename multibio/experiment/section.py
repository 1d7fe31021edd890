"""One experiment: its cells are run once each, and their figures are set into its tables."""

import json
from collections.abc import Iterator
from dataclasses import replace

from multibio.experiment.compare import compare
from multibio.experiment.context import data_uses, protocol_paragraphs, sample_sheets
from multibio.experiment.describe import DATA_METRICS, NETWORK_METRICS, describe_network
from multibio.experiment.expand import expand
from multibio.experiment.folder import RunFolder, file_name
from multibio.experiment.measure import CURVES
from multibio.experiment.outcome import Outcome
from multibio.experiment.plan import PlannedTable, Planner, Slot
from multibio.experiment.plots import make_plot, plotted
from multibio.pipeline.cell import Cell
from multibio.pipeline.workbench import Workbench
from multibio.progress import progress
from multibio.values.results import Estimate, Result, Section, Table


class Experiment:
    def __init__(self, planner: Planner, bench: Workbench, folder: RunFolder, prefix: str) -> None:
        self.planner, self.bench, self.folder, self._prefix = planner, bench, folder, prefix
        self.name = planner.composer.experiment
        self.outcomes: dict[str, Outcome] = {}
        self.planned: list[PlannedTable] = []
        self.recommended: Slot | None = None

    def run(self) -> Section:
        tables: list[Table] = []
        for specs in self.planner.batches():
            with self.bench.timing("planning"):
                expanded = expand(specs, self.planner, self.recommended, self.bench)
                planned = [self.planner.table(name, spec) for name, spec in expanded]
            tables += self._fill(planned)
            self.planned += planned
        pipelines = [outcome.pipeline for outcome in self.outcomes.values() if outcome.pipeline]
        about = self.planner.description
        return Section(
            name=self.name,
            title=about["title"],
            citation=about.get("citation", ""),
            summary=about.get("summary", ""),
            differences=about.get("differences", []),
            protocols=protocol_paragraphs(pipelines),
            headline=[place for wanted in about.get("headline", []) for place in _places(tables, *wanted)],
            tables=tables,
            data=data_uses(pipelines),
            sheets=sample_sheets(pipelines) if self.planner.config["report"]["samples"] else {},
        )

    def _fill(self, planned: list[PlannedTable]) -> list[Table]:
        waiting: dict[str, Outcome] = {}
        for table in planned:
            for slot in table.slots:
                if not _describes_network(table, slot):
                    outcome = self._outcome(table, slot)
                    outcome.figures.setdefault(slot.cell.config["only"], {})[slot.metric] = Estimate()
                    waiting[outcome.name] = outcome
            for plot in table.spec.get("plots", []):
                for slot in plotted(table, plot).values() if plot["kind"] in CURVES else ():
                    self._outcome(table, slot).plotted.add(plot["kind"])
        with progress(f"Cells of {self.name}", len(waiting)) as advance:
            for outcome in waiting.values():
                outcome.run(self.bench, self.folder)
                advance(1)
        return [self._table(table) for table in planned]

    def outcome_of(self, cell: Cell) -> Outcome:
        return self.outcomes[_identity(cell)]

    def _outcome(self, table: PlannedTable, slot: Slot) -> Outcome:
        """Figures that come from the same run share it. It is named after the first."""
        if (identity := _identity(slot.cell)) not in self.outcomes:
            in_row = {
                _identity(other.cell)
                for other in table.slots
                if (other.row, other.cell.protocol) == (slot.row, slot.cell.protocol)
            }
            column = slot.column if len(in_row) > 1 else ""
            name = file_name(self._prefix, table.name, slot.row, column, slot.cell.protocol)
            if any(other.name == name for other in self.outcomes.values()):
                name += f"-{len(self.outcomes)}"
            self.outcomes[identity] = Outcome(name, slot.cell)
        return self.outcomes[identity]

    def _table(self, table: PlannedTable) -> Table:
        results = [result for slot in table.slots for result in self._results(table, slot)]
        note = table.spec.get("note", "")
        if "compare" in table.spec:
            compared = compare(table, results, self.outcome_of, self.bench)
            results, note, self.recommended = (
                compared.results,
                f"{compared.note} {note}",
                compared.recommended,
            )
        if table.spec.get("by_layer"):
            order = {
                row: place
                for place, row in enumerate(dict.fromkeys(r.row for r in results if r.metric == "channels"))
            }
            results.sort(key=lambda result: order.get(result.row, len(order)))
        plots = [
            make_plot(
                file_name(self._prefix, table.name, plot["kind"], plot.get("name", "")),
                table,
                plot,
                self.outcome_of,
            )
            for plot in table.spec.get("plots", [])
        ]
        return Table(
            table.name,
            table.spec["title"],
            [*_quoted(table, results), *results],
            note.strip(),
            list(filter(None, plots)),
        )

    def _results(self, table: PlannedTable, slot: Slot) -> Iterator[Result]:
        cell = slot.cell
        result = Result(
            experiment=self.name,
            datasets="",
            seed=cell.config["seed"],
            table=table.name,
            row=slot.row,
            column=slot.column,
            modalities="+".join(cell.modalities or ()),
            protocol=cell.protocol,
            separation="",
            metric=slot.metric,
            estimate=Estimate(),
            published=table.published(slot.row, slot),
            status="complete",
            command=self.planner.command(table, slot),
        )
        if not _describes_network(table, slot):
            found = self.outcome_of(cell)
            estimate = (
                Estimate() if found.status == "not_run" else found.figures[cell.config["only"]][slot.metric]
            )
            separation = "" if slot.metric in DATA_METRICS else found.separation
            yield replace(
                result,
                datasets=found.datasets,
                modalities=found.modalities,
                separation=separation,
                estimate=estimate,
                status=found.status,
                note=found.note,
            )
            return
        network = describe_network(cell, table.spec["network"], self.bench)
        if not table.spec.get("by_layer"):
            yield replace(result, estimate=Estimate(network.get(slot.metric)))
        for layer, sizes in network["layers"].items() if table.spec.get("by_layer") else ():
            if slot.metric in sizes:
                published = table.published(layer, slot)
                yield replace(result, row=layer, estimate=Estimate(sizes[slot.metric]), published=published)


def _places(tables: list[Table], name: str, row: str, column: str) -> list[tuple[str, str, str]]:
    """The named figure. Where its row was narrowed away or is not known beforehand, the table's only row."""
    rows = [
        r.row
        for t in tables
        if t.name == name
        for r in t.results
        if r.column == column and r.status != "quoted"
    ]
    return [(name, row if row in rows else rows[0], column)] if row in rows or len(set(rows)) == 1 else []


def _identity(cell: Cell) -> str:
    return json.dumps([cell.method, cell.protocol, cell.config["seed"], cell.config["seeds"]])


def _describes_network(table: PlannedTable, slot: Slot) -> bool:
    return slot.metric in NETWORK_METRICS and "network" in table.spec


def _quoted(table: PlannedTable, ours: list[Result]) -> Iterator[Result]:
    """Other papers' figures, under the columns that ours stand in."""
    columns = {slot.column: slot for slot in table.slots if slot.place is not None}
    for row, figures in table.spec.get("quoted", {}).items():
        for column, slot in columns.items():
            if (figure := figures[slot.place]) is not None:
                like = next(result for result in ours if result.column == column)
                yield replace(
                    like,
                    row=row,
                    datasets="",
                    protocol="paper",
                    separation="",
                    estimate=Estimate(),
                    published=figure,
                    status="quoted",
                    command="",
                    note="",
                )
