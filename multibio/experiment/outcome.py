"""Running one cell, and what is kept of it."""

import traceback
from dataclasses import dataclass, field

import numpy as np

from multibio.errors import MissingData, UserError
from multibio.experiment.describe import DATA_METRICS, count_data
from multibio.experiment.folder import RunFolder
from multibio.experiment.measure import Measurement
from multibio.pipeline.cell import Cell
from multibio.pipeline.pipeline import Pipeline
from multibio.pipeline.reading import Data, read
from multibio.pipeline.workbench import Workbench
from multibio.splits.separation import LEVELS
from multibio.values.results import Estimate, Status

TRACKED = ("accuracy", "f1", "eer")  # measured for every cell, so that any two can be compared in MLflow


@dataclass
class Outcome:
    """What the tables want of one cell, and then what was found."""

    name: str
    cell: Cell
    figures: dict[str | None, dict[str, Estimate]] = field(default_factory=dict)  # by `only`, then metric
    curves: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    plotted: set[str] = field(default_factory=set)
    tracked: dict[str, Estimate] = field(default_factory=dict)
    histories: dict[str, list[dict[str, float]]] = field(default_factory=dict)
    datasets: str = ""
    modalities: str = ""
    separation: str = ""
    status: Status = "not_run"
    note: str = ""
    failed: bool = False  # as against lacking its data
    pipeline: Pipeline | None = None

    def run(self, bench: Workbench, folder: RunFolder) -> None:
        """A cell that fails says why, and leaves the others to finish."""
        self.modalities = "+".join(self.cell.modalities or ())
        try:
            if all(metric in DATA_METRICS for metrics in self.figures.values() for metric in metrics):
                data = read(self.cell.config["dataset"], self.cell.modalities, bench)
                self._measure(data, None)
            else:
                self._run(bench, folder)
        except (UserError, OSError) as error:
            self.status, self.note, self.failed = "not_run", str(error), not isinstance(error, MissingData)
        except Exception as error:
            log = folder.write_error(self.name, traceback.format_exc())
            self.status, self.note, self.failed = (
                "not_run",
                f"{type(error).__name__}: {error} (see {log})",
                True,
            )

    def _run(self, bench: Workbench, folder: RunFolder) -> None:
        pipeline = Pipeline(self.cell, bench)
        measurement = Measurement(pipeline)
        self._measure(pipeline.data, measurement)
        self.tracked = measurement.estimates(TRACKED, resamples=0)
        self.curves = {kind: measurement.curve(kind) for kind in {*self.plotted, "cmc"}}
        self.histories = {label: training["history"] for label, training in measurement.trainings.items()}
        self.separation = min(pipeline.separations, key=LEVELS.index)
        self._name_data([images.data for images in pipeline.all_images()])
        with bench.timing("writing"):
            folder.write_cell(self.name, measurement)
        self.pipeline = pipeline

    def _measure(self, data: dict[str, Data], measurement: Measurement | None) -> None:
        for only, figures in self.figures.items():
            for metric in set(figures) & set(DATA_METRICS):
                figures[metric] = Estimate(count_data(data)[metric])
            if measurement:
                figures |= measurement.estimates(
                    [metric for metric in figures if metric not in DATA_METRICS], only
                )
        self.modalities = "+".join(data)
        self._name_data(list(data.values()))

    def _name_data(self, used: list[Data]) -> None:
        self.datasets = "+".join(dict.fromkeys(data.name for data in used))
        weakest_first: tuple[Status, ...] = ("synthetic", "partial_data", "complete")
        self.status = min((data.status for data in used), key=weakest_first.index)
