"""The end of a sweep: one table and one plot across its runs, ranked by validation results."""

import json
import sys
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

ERROR_FILE = "error.txt"


class Summary(Callback):
    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        from multibio.metrics.figures import is_success_rate
        from multibio.report.sweep import SweepRun, write_sweep
        from multibio.values.results import Estimate

        folder = Path(config.hydra.sweep.dir)
        records = {file.parent.name: json.loads(file.read_bytes()) for file in folder.glob("*/run.json")}
        ranked = {name: record for name, record in sorted(records.items()) if record.get("ranking")}
        shared = (
            set.intersection(*(set(record["overrides"]) for record in ranked.values())) if ranked else set()
        )
        runs = [
            SweepRun(
                name,
                " ".join(override for override in record["overrides"] if override not in shared) or name,
                *(record["ranking"][key] for key in ("figure", "metric", "status")),
                *(Estimate(**record["ranking"][part]) for part in ("validation", "test")),
            )
            for name, record in ranked.items()
        ]

        def rank(run: SweepRun) -> tuple[str, bool, float]:
            value = run.validation.value
            return run.metric, value is None, (value or 0) * (-1 if is_success_rate(run.metric) else 1)

        if runs:
            write_sweep(sorted(runs, key=rank), folder)
        if failed := sorted(file.parent.name for file in folder.glob(f"*/{ERROR_FILE}")):
            sys.exit(f"error: these jobs failed: {', '.join(failed)}. See {ERROR_FILE} in their folders.")
