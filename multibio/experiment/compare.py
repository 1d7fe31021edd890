"""Fusions against the best single modality, and the system to recommend. Validation data picks both."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

from multibio.cache.code import code_digest
from multibio.cache.keys import digest
from multibio.cache.store import Entry
from multibio.experiment.measure import Measurement
from multibio.experiment.outcome import Outcome
from multibio.experiment.plan import PlannedTable, Slot
from multibio.metrics.comparison import paired_test
from multibio.pipeline.cell import Cell
from multibio.pipeline.pipeline import pooled
from multibio.pipeline.workbench import Workbench
from multibio.values.results import Estimate, Result

METRIC = "eer"


@dataclass(frozen=True)
class Compared:
    results: list[Result]
    note: str = ""
    recommended: Slot | None = None


def compare(
    table: PlannedTable, results: list[Result], outcome_of: Callable[[Cell], Outcome], bench: Workbench
) -> Compared:
    slots = {slot.row: slot for slot in table.slots if slot.cell.strict}
    measured = {
        row: Measurement(pipeline)
        for row, slot in slots.items()
        if (pipeline := outcome_of(slot.cell).pipeline)
    }

    def validation_errors(row: str) -> tuple[float, float, bool]:
        eer, auc = measured[row].estimates(["validation_eer", "validation_auc"], resamples=0).values()
        return 1 if eer.value is None else eer.value, -(auc.value or 0), row in singles

    singles = [row for row, measurement in measured.items() if len(measurement.pipeline.data) == 1]
    errors = {row: validation_errors(row) for row in measured}
    if not errors:
        return Compared(results)
    best = min(errors, key=errors.__getitem__)
    if not singles or len(singles) == len(measured):
        return Compared(results, recommended=slots[best])
    baseline = min(singles, key=errors.__getitem__)
    scores = {
        row: pooled(measured[row].scores()) for row in measured if row == baseline or row not in singles
    }

    def test() -> Entry:
        fused = {row: lazy.value for row, lazy in scores.items() if row != baseline}
        found = paired_test(fused, scores[baseline].value, METRIC, seed=measured[baseline].seed)
        return {"rows": {row: asdict(comparison) for row, comparison in found.items()}}

    key = digest(
        {row: lazy.key for row, lazy in scores.items()},
        baseline,
        measured[baseline].seed,
        code_digest([__name__]),
    )
    added = []
    for row, found in bench.cached("metrics", key, test).value["rows"].items():
        like = next(r for r in results if (r.row, r.protocol) == (row, "strict"))
        like = replace(like, published=None)
        added.append(
            replace(
                like,
                column=f"EER − {baseline}",
                metric="eer_difference",
                estimate=Estimate(**found["difference"]),
            )
        )
        added.append(replace(like, column="p (Holm)", metric="p_holm", estimate=Estimate(found["p_holm"])))
    note = (
        f"Recommended: {best}, which has the lowest EER on validation data. Each fusion is tested against "
        f"{baseline}, the best single modality there, by a paired bootstrap with Holm's correction."
    )
    return Compared(results + added, note, slots[best])
