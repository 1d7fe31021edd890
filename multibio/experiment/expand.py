"""Tables whose rows or columns depend on the data: one for each modality, or for each value of a column."""

import json
import shlex
from collections.abc import Iterator

from multibio.errors import MissingData, UserError
from multibio.experiment.folder import file_name
from multibio.experiment.plan import Planner, Slot, listed
from multibio.pipeline.cell import Cell, Config
from multibio.pipeline.reading import Data, read
from multibio.pipeline.workbench import Workbench
from multibio.splits.units import column

MAX_BREAKDOWN_VALUES = 100


def expand(
    specs: dict[str, Config], planner: Planner, recommended: Slot | None, bench: Workbench
) -> Iterator[tuple[str, Config]]:
    """`each_modality` and `recommended` name the axis, rows or columns, that gets those systems."""
    for name, spec in specs.items():
        if "each_modality" not in spec and "recommended" not in spec:
            yield name, spec
            continue
        cell = Cell(planner.config, "strict")
        try:
            data = read(cell.config["dataset"], cell.modalities, bench)
        except MissingData:
            yield name, spec | {"rows": {"All modalities": ""}}  # which then says how to get the data
            continue
        if (spec.get("fused_only") and len(data) < 2) or ("recommended" in spec and not recommended):
            continue
        spec = _with_systems(spec, list(data), recommended)
        for needed, overrides in planner.description.get("with_column", {}).items():
            if all(needed in one.table for one in data.values()):
                spec["set"] = f"{overrides} {spec.get('set', '')}"
        if not spec.get("breakdown"):
            yield name, spec
        for by in listed(planner.config["breakdown"]) if spec.get("breakdown") else ():
            yield (
                file_name(f"{name} {by}"),
                spec | {"origin": name, "title": f"{spec['title']} {by}", "rows": _values(data, by.lower())},
            )


def _with_systems(spec: Config, modalities: list[str], recommended: Slot | None) -> Config:
    spec = dict(spec)
    if axis := spec.get("each_modality"):
        together = _set("modalities", modalities)
        fused = {label: f"{together} {text}" for label, text in _flat(spec.get(axis, {})).items()}
        singles = {modality.capitalize(): _set("modalities", [modality]) for modality in modalities}
        spec[axis] = singles | (fused if len(modalities) > 1 else {})
    if (axis := spec.get("recommended")) and recommended:
        own = [override.text for override in recommended.overrides if override.key != "metric"]
        spec[axis] = spec.get(axis, {}) | {recommended.row: shlex.join(own)}
    return spec


def _flat(axis: Config) -> dict[str, str]:
    """A mapping in place of a label's overrides stands for several: `set` with each of `each`."""
    flat = {}
    for label, entry in axis.items():
        if isinstance(entry, str):
            flat[label] = entry
        else:
            flat |= {
                f"{label}, {variant}": f"{entry['set']} {text}" for variant, text in entry["each"].items()
            }
    return flat


def _values(data: dict[str, Data], by: str) -> dict[str, str]:
    values = sorted(
        {value for one in data.values() for value in column(one.table, by).fillna("").astype(str)}
    )
    if len(values) > MAX_BREAKDOWN_VALUES:
        raise UserError(
            f"'{by}' has {len(values):,} values, and a breakdown takes {MAX_BREAKDOWN_VALUES} at most."
        )
    return {value or "(empty)": _set("only", f"{by}:{value}") for value in values}


def _set(key: str, value: str | list[str]) -> str:
    """An override in which the user's text stays text."""
    plain = isinstance(value, list) and all(name.isidentifier() and name.isascii() for name in value)
    text = f"[{','.join(value)}]" if plain else json.dumps(value, ensure_ascii=False).replace("${", r"\${")
    return shlex.quote(f"{key}={text}")
