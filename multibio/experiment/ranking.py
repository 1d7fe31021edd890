"""The figure that ranks a job in a sweep: its last headline figure, measured on validation data."""

from dataclasses import asdict

from multibio.errors import UserError
from multibio.experiment.measure import Measurement
from multibio.experiment.plan import Slot
from multibio.experiment.section import Experiment
from multibio.pipeline.cell import Config
from multibio.pipeline.pipeline import Pipeline
from multibio.values.results import Estimate, Section

RANKING_METRICS = ("accuracy", "f1", "auc", "eer", "recognition_eer")


def ranking(experiment: Experiment, section: Section) -> Config | None:
    candidates = [
        (table.name, slot, pipeline)
        for table in experiment.planned
        for slot in table.slots
        if slot.metric in RANKING_METRICS and (pipeline := experiment.outcome_of(slot.cell).pipeline)
    ]
    if not candidates:
        return None

    def preference(candidate: tuple[str, Slot, Pipeline]) -> tuple[bool, int]:
        name, slot, _ = candidate
        place = (name, slot.row, slot.column)
        return slot.cell.strict, section.headline.index(place) if place in section.headline else -1

    name, slot, pipeline = max(candidates, key=preference)
    outcome, metric = experiment.outcome_of(slot.cell), f"validation_{slot.metric}"
    try:
        validation = Measurement(pipeline).estimates([metric])[metric]
    except UserError:  # the split has no validation data to give
        validation = Estimate()
    return {
        "figure": f"{name}, {slot.cell.protocol} protocol",
        "metric": slot.metric,
        "status": outcome.status,
        "validation": asdict(validation),
        "test": asdict(outcome.figures[slot.cell.config["only"]][slot.metric]),
    }
