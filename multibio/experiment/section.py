"""One experiment: its cells are run once each, and their figures are set into its tables."""

import json
from collections.abc import Iterator
from dataclasses import replace

from multibio.experiment.context import data_uses, protocol_paragraphs, sample_sheets
from multibio.experiment.describe import DATA_METRICS, NETWORK_METRICS, describe_network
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

    def run(self) -> Section:
        with self.bench.timing("planning"):
            planned = self.planner.tables()
        tables = self.fill(planned)
        pipelines = [outcome.pipeline for outcome in self.outcomes.values() if outcome.pipeline]
        about = self.planner.description
        return Section(
            name=self.name,
            title=about["title"],
            citation=about.get("citation", ""),
            summary=about.get("summary", ""),
            differences=about.get("differences", []),
            protocols=protocol_paragraphs(pipelines),
            headline=[tuple(place) for place in about.get("headline", [])],
            tables=tables,
            data=data_uses(pipelines),
            sheets=sample_sheets(pipelines) if self.planner.config["report"]["samples"] else {},
        )

    def fill(self, planned: list[PlannedTable]) -> list[Table]:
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
            table.spec.get("note", ""),
            list(filter(None, plots)),
        )

    def _results(self, table: PlannedTable, slot: Slot) -> Iterator[Result]:
        cell = slot.cell
        result = Result(
            self.name, "", cell.config["seed"], table.name, slot.row, slot.column, "+".join(cell.modalities or ()),
            cell.protocol, "", slot.metric, Estimate(), table.published(slot.row, slot), "complete", self.planner.command(table, slot),
        )  # fmt: skip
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
