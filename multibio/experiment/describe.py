"""Figures that need no test: a network's sizes, and a data set's counts."""

from dataclasses import asdict

from multibio.cache.keys import digest
from multibio.cache.store import Entry
from multibio.pipeline.cell import Cell, Config
from multibio.pipeline.extracting import steps
from multibio.pipeline.reading import Data
from multibio.pipeline.workbench import Workbench

SHAPE_METRICS = ("height", "width", "channels")
SUMMED_METRICS = ("parameters", "trainable_parameters", "frozen_parameters", "depth", "size_mb")
NETWORK_METRICS = SHAPE_METRICS + SUMMED_METRICS
DATA_METRICS = ("people", "identities", "samples", "captures")


def describe_network(cell: Cell, network: Config, bench: Workbench) -> Entry:
    """The extractor's sizes for a table's `network: {input: ..., classes: ...}`, and those of each layer."""
    chain = steps(cell.part("extractor", (cell.modalities or ["other"])[0]), bench)

    def compute() -> Entry:
        shape, parts = tuple(network["input"]), []
        for stage in chain:
            if not hasattr(estimator := stage.build(), "describe"):
                return {"layers": {}}
            parts.append(estimator.describe(shape, network["classes"]))
            shape = parts[-1].output_shape
        if not parts:
            return {"layers": {}}
        layers = [asdict(layer) for part in parts for layer in part.layers]
        rows = {"0 Input": _shape(parts[0].input_shape)} | {
            f"{number} {layer['name']}": _shape(layer["output_shape"]) | {"parameters": layer["parameters"]}
            for number, layer in enumerate(layers, 1)
        }
        totals = {name: sum(getattr(part, name) for part in parts) for name in SUMMED_METRICS}
        return (
            totals
            | _shape(parts[0].input_shape)
            | {"layers": rows | {"Total": {"parameters": totals["parameters"]}}}
        )

    return bench.cached("traits", digest([stage.key for stage in chain], network), compute).value


def _shape(shape: tuple[int, ...]) -> dict[str, int]:
    return dict(zip(SHAPE_METRICS[-len(shape) :], shape, strict=True))


def count_data(data: dict[str, Data]) -> dict[str, int]:
    rows = [row for modality, one in data.items() for row in one.samples.rows if row.modality == modality]
    captures: dict[str, set[str]] = {}
    for row in rows:
        captures.setdefault(row.person, set()).add(row.capture)
    return {
        "people": len(captures),
        "identities": len({row.identity for row in rows}),
        "samples": len(rows),
        "captures": max(map(len, captures.values())),
    }
