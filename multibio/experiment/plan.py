"""From an experiment's tables and the user's overrides to the figures that must be measured."""

import re
import shlex
from dataclasses import dataclass
from itertools import product

from multibio.errors import UserError
from multibio.experiment.composer import Composer
from multibio.experiment.overrides import Override, parse
from multibio.pipeline.cell import Cell, Config
from multibio.values.results import PROTOCOLS

# Settings that leave a method the paper's own.
NEUTRAL = (
    "seed",
    "seeds",
    "data_root",
    "cache",
    "tables",
    "protocols",
    "report",
    "breakdown",
    "splits.draws",
    "trainer.accelerator",
    "trainer.precision",
    "trainer.devices",
)


@dataclass(frozen=True)
class Entry:
    """A row or a column."""

    label: str
    overrides: tuple[Override, ...]
    place: int | None  # among the paper's own rows or columns


@dataclass(frozen=True)
class Slot:
    """One figure of a table, under one protocol."""

    row: str
    column: str
    cell: Cell
    place: int | None  # of its column among the published figures; None where the column is not the paper's
    as_published: bool  # whether the method is still the paper's
    overrides: tuple[Override, ...]  # those that narrow the table to this figure

    @property
    def metric(self) -> str:
        return self.cell.config["metric"]


@dataclass(frozen=True)
class PlannedTable:
    name: str
    spec: Config
    slots: list[Slot]

    def published(self, row: str, slot: Slot) -> float | None:
        figures = self.spec.get("published", {}).get(row) if slot.as_published else None
        return figures[slot.place] if figures else None


class Planner:
    def __init__(self, composer: Composer, user: list[Override]) -> None:
        self.composer, self.user = composer, user
        self.description = self.composer.description(user)
        self.config = self.composer.config([], user)
        self._neutral = [override for override in user if _is_neutral(override.key)]
        self._protocols = listed(self.config["protocols"])
        if not self._protocols or set(self._protocols) - set(PROTOCOLS):
            raise UserError(f"protocols is {self._protocols}. Use [paper], [strict] or [paper,strict].")

    def batches(self) -> list[dict[str, Config]]:
        """The chosen tables. Those that use the recommended system wait for the table that picks it."""
        chosen, specs = listed(self.config["tables"]), self.description["tables"]
        wanted = {name: spec for name, spec in specs.items() if not chosen or name in chosen}
        later = {name: spec for name, spec in wanted.items() if spec.get("recommended")}
        first = {
            n: s for n, s in specs.items() if n not in later and (n in wanted or (later and "compare" in s))
        }
        return [first, later]

    def table(self, name: str, spec: Config) -> PlannedTable:
        fixed = _overrides(spec.get("set", ""))
        rows, columns = (
            self._narrowed(_axis(spec.get(axis, {"": ""})), fixed) for axis in ("rows", "columns")
        )
        slots, changed, reproduces = [], False, "citation" in self.description or "published" in spec
        for row, column, protocol in product(rows, columns, self._protocols):
            own = (*row.overrides, *column.overrides)
            # What the user chose may lack a setting that the table sets.
            usable = [o for o in (*fixed, *own) if not o.is_plain or not self._lost(o, (*fixed, *own))]
            cell = Cell(self.composer.config(usable, self.user), protocol)
            as_published = reproduces and None not in (row.place, column.place)
            if as_published:
                original = Cell(self.composer.config([*fixed, *own], self._neutral), protocol)
                as_published = (original.method, original.config["metric"]) == (
                    cell.method,
                    cell.config["metric"],
                )
                changed |= not as_published
            slots.append(Slot(row.label, column.label, cell, column.place, as_published, own))
        # The title and labels name the paper's method, so a table that the user changed says how.
        swept = {o.key for slot in slots for o in slot.overrides}
        causes = " ".join(str(o) for o in self.user if o not in self._neutral and o.key not in swept)
        title = f"{spec['title']} (with {causes})" if changed and causes else spec["title"]
        return PlannedTable(name, spec | {"title": title}, slots)

    def command(self, table: PlannedTable, slot: Slot) -> str:
        """Since overriding what a table sweeps narrows it, this reruns the one figure."""
        own = (
            parse(f"tables=[{table.spec.get('origin', table.name)}]"),
            parse(f"protocols=[{slot.cell.protocol}]"),
        )
        needed = [o for o in _overrides(table.spec.get("set", "")) if o.is_group]
        overrides = {o.key: str(o) for o in (*needed, *slot.overrides, *self.user, *own)}
        return shlex.join(["multibio-run", f"experiment={self.composer.experiment}", *overrides.values()])

    def _lost(self, override: Override, beside: tuple[Override, ...]) -> bool:
        """Whether the user replaced the part that has this setting with one that has not."""
        replaced = any(o.is_group and override.key.startswith(f"{o.key}.") for o in self.user)
        return replaced and not self.composer.has(override.key, [*beside, *self.user])

    def _narrowed(self, entries: list[Entry], fixed: tuple[Override, ...]) -> list[Entry]:
        swept = {o.key for entry in entries for o in entry.overrides}
        given = {o.key: o for o in self.user if o.key in swept}
        lost = {
            o.key
            for e in entries
            for o in e.overrides
            if o.is_plain and self._lost(o, (*fixed, *e.overrides))
        }
        agreeing = [
            entry
            for entry in entries
            if all(
                any((o.key, o.value) == (key, own.value) for o in entry.overrides)
                for key, own in given.items()
            )
        ]
        if agreeing and not lost:
            return agreeing
        causes = [o for o in self.user if o.key in given or any(key.startswith(f"{o.key}.") for key in lost)]
        changed = {}
        for entry in entries:
            kept = [o for o in entry.overrides if o.key not in given and o.key not in lost]
            label = ", ".join(re.sub(r"^[\w.]+\.(?=\w+=)", "", str(o)) for o in (*causes, *kept))
            changed[label] = Entry(label, tuple(kept), None)
        return list(changed.values())


def listed(value: list[str] | str | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or [])


def _is_neutral(key: str) -> bool:
    return key.endswith(".root") or any(key == name or key.startswith(f"{name}.") for name in NEUTRAL)


def _overrides(text: str | None) -> tuple[Override, ...]:
    return tuple(map(parse, shlex.split(text or "")))


def _axis(spec: Config | list[Config]) -> list[Entry]:
    """Labels with their overrides; a list of such mappings stands for all their combinations."""
    factors = [list(factor.items()) for factor in (spec if isinstance(spec, list) else [spec])]
    return [
        Entry(
            ", ".join(str(label) for label, _ in parts),
            _overrides(" ".join(text or "" for _, text in parts)),
            place,
        )
        for place, parts in enumerate(product(*factors))
    ]
