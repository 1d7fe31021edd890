"""The files of a run's folder that are not part of the report."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from multibio.cache.code import code_digest
from multibio.cache.keys import digest
from multibio.cache.store import Entry
from multibio.experiment.measure import Measurement
from multibio.pipeline.pipeline import Pipeline
from multibio.pipeline.splitting import Fold
from multibio.pipeline.workbench import Lazy, Workbench
from multibio.report.spreadsheet import write_csv
from multibio.values.scores import Scores
from multibio.values.split import UNUSED

FORMAT_VERSION = 1
MAX_CSV_TRIALS = 500_000
SPLIT_COLUMNS = [
    "modality",
    "identity",
    "person",
    "capture",
    "role",
    "source",
    "owner",
    "degrees",
    "brightness",
]


def file_name(*labels: str) -> str:
    return "-".join(
        filter(None, (re.sub(r"[^a-z0-9.]+", "_", label.lower()).strip("_.")[:60] for label in labels))
    )


class RunFolder:
    def __init__(self, path: Path, bench: Workbench, max_fused_trials: int) -> None:
        self.path, self._bench, self._max_fused_trials = path, bench, max_fused_trials
        self._splits: dict[tuple[Fold, ...], str] = {}
        self._failures: dict[tuple[str, str], tuple[str, ...]] = {}
        self._cells: dict[str, dict[str, Any]] = {}
        self.unsaved: list[str] = []
        for name in ("scores", "splits"):
            (path / name).mkdir(parents=True, exist_ok=True)

    def write_cell(self, name: str, measurement: Measurement) -> None:
        pipeline = measurement.pipeline
        self._note_failures(pipeline)
        self._cells[name] = {
            "protocol": pipeline.cell.protocol,
            "scores": self._write_scores(name, measurement),
            "split": self._write_split(name, pipeline),
            "pretraining_splits": {
                m: self._write_split(f"{name}-pretraining_{file_name(m)}", other)
                for m, other in pipeline.pretraining.items()
            },
            "config": pipeline.settings,
        }

    def write_error(self, name: str, text: str) -> str:
        with (self.path / "errors.log").open("a", encoding="utf-8") as log:
            log.write(f"{name}\n{text}\n")
        return str(self.path / "errors.log")

    def finish(self, config: dict[str, Any], record: dict[str, Any]) -> None:
        header = ["dataset", "modality", "sample", "path", "reason"]
        write_csv(self.path / "failures.csv", header, self._failures.values())
        (self.path / "config.yaml").write_text(
            yaml.safe_dump(config, sort_keys=False, allow_unicode=True), "utf-8"
        )
        record = {"format_version": FORMAT_VERSION, **record, "cells": self._cells}
        (self.path / "run.json").write_text(json.dumps(record, indent=1, ensure_ascii=False), "utf-8")

    def _write_scores(self, name: str, measurement: Measurement) -> list[str]:
        systems = [fitted.system for fitted in measurement.repetitions[0]]
        trials = sum(
            len(system.items.probes("test")) * len(system.items.references("test")) for system in systems
        )
        if measurement.repetitions[0][0].rule and trials > self._max_fused_trials:
            self.unsaved.append(name)
            return []
        each = measurement.scores()
        if len(each) == 1:
            files = {f"{name}.{'csv' if trials <= MAX_CSV_TRIALS else 'npz'}": each[0]}
        else:
            (self.path / "scores" / name).mkdir(exist_ok=True)
            files = {f"{name}/{number:02d}.npz": scores for number, scores in enumerate(each)}
        contents = self._encoded(list(files.values()), Path(next(iter(files))).suffix)
        for number, file in enumerate(files):
            (self.path / "scores" / file).write_bytes(contents[str(number)].tobytes())
        return [f"scores/{file}" for file in files]

    def _encoded(self, each: list[Lazy[Scores]], suffix: str) -> Entry:
        """The files' bytes are cached, so that a repeated run need not rebuild the scores."""

        def compute() -> Entry:
            from multibio.scorefiles.write import write_scores

            contents = {}
            with tempfile.TemporaryDirectory(dir=self.path) as scratch:
                for number, scores in enumerate(each):
                    write_scores(scores.value, file := Path(scratch, f"scores{suffix}"))
                    contents[str(number)] = np.fromfile(file, np.uint8)
            return contents

        code = self._bench.once("score writer", lambda: code_digest(["multibio.scorefiles.write"]))
        return self._bench.cached(
            "writing", digest([scores.key for scores in each], suffix, code), compute
        ).value

    def _write_split(self, name: str, pipeline: Pipeline) -> str:
        folds = tuple(pipeline.folds)
        if folds not in self._splits:
            self._splits[folds] = f"splits/{name}.csv"
            table = pd.concat({(fold.split.draw, fold.split.fold): fold.split.table for fold in folds})
            table = table.loc[table["role"] != UNUSED, table.columns.intersection(SPLIT_COLUMNS, sort=False)]
            table = table.rename_axis(["draw", "fold", "sample"]).reset_index().astype(object).fillna("")
            write_csv(self.path / self._splits[folds], list(table.columns), table.to_numpy().tolist())
        return self._splits[folds]

    def _note_failures(self, pipeline: Pipeline) -> None:
        for images in pipeline.all_images():
            name, paths = images.data.name, images.data.table["path"]
            for source in images.data.samples.sources:
                for path, reason in source.dropped:
                    self._failures.setdefault((name, str(path)), (name, "", "", str(path), reason))
            for sample, reason in images.failures.items():
                self._failures.pop((name, str(paths[sample])), None)  # the reader may have listed it too
                self._failures[name, sample] = (name, images.modality, sample, str(paths[sample]), reason)
        for fold in pipeline.folds:
            for sample, other in fold.copies.items():
                row = fold.split.table.loc[sample]
                name = pipeline.data[row["modality"]].name if row["modality"] in pipeline.data else ""
                reason = f"identical to {other}, which is on the other side of a split"
                self._failures[name, str(sample)] = (
                    name,
                    row["modality"],
                    str(sample),
                    str(row["path"]),
                    reason,
                )
