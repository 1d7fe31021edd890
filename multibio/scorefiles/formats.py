"""What the columns of text score files mean: bob's formats, pyeer's, and our own."""

from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import numpy as np
import polars as pl

from multibio.errors import UserError
from multibio.scorefiles import columns as names
from multibio.scorefiles.text import TextTable, read_table
from multibio.values.scores import Scores, Side

Coded = tuple[np.ndarray, np.ndarray]  # the distinct values, and each row's place among them


def read_text(path: Path, second: Path | None) -> tuple[Scores, int, list[str]]:
    """The scores, how many attacks were left out, and notes for the user."""
    table = read_table(path)
    if second is None:
        trials = _Trials(table)
        return trials.scores(), trials.attacks, table.notes
    if set(_roles(table)) == set(names.WITHOUT_HEADER[3]) and (pairs := read_table(second, False)).width == 2:
        return _Trials(table).with_true_pairs(pairs), 0, table.notes
    impostors = read_table(second)
    values = [_bare_scores(each) for each in (table, impostors)]
    genuine = np.repeat([True, False], [len(each) for each in values])
    return Scores(np.concatenate(values), genuine), 0, table.notes + impostors.notes


def _bare_scores(table: TextTable) -> np.ndarray:
    if table.separator == "," and table.score == 1 and table.header is None:
        whole = table.rows["0"].str.contains(r"^\s*-?\d+$").all()
        if whole and not (np.nan_to_num(table.scores) % 1).any():
            raise UserError(
                f"{table.path} could be one column with decimal commas, or two of whole numbers. "
                "Write decimal points, or add a header that names the 'score' column."
            )
    if (column := _roles(table).get(names.GENUINE)) is not None:
        labels = table.rows[column].str.to_lowercase().unique()
        if {names.LABELS.get(label) for label in labels.head(20)} == {True, False}:
            raise UserError(f"{table.path} labels both genuine and impostor trials. Give it on its own.")
    return table.scores


def _roles(table: TextTable) -> dict[str, str]:
    """The column that plays each role."""
    if table.header is None or [names.role_of(name) for name in table.header] == [None, names.SCORE]:
        return {role: str(i) for i, role in enumerate(names.WITHOUT_HEADER.get((table.score or 0) + 1, ()))}
    header = [names.plain(name) for name in table.header]
    for name in header:
        if name in names.ROLES and header.count(name) > 1:
            raise UserError(f"{table.path} has more than one column named {name!r}. Keep one.")
    return {role: str(header.index(name)) for name, role in reversed(names.ROLES.items()) if name in header}


class _Trials:
    def __init__(self, table: TextTable) -> None:
        self.table, self.roles, self.attacks = table, _roles(table), 0
        if names.ATTACK in self.roles:
            kind = pl.col(self.roles[names.ATTACK]).fill_null("").str.strip_chars().str.to_lowercase()
            self.table = replace(table, rows=table.rows.filter(kind.is_in(["", "none", "nan"])))
            self.attacks = len(table.rows) - len(self.table.rows)

    def scores(self) -> Scores:
        values = self.table.scores
        genuine = self._labels() if names.GENUINE in self.roles else None
        if {names.PROBE_SUBJECT, names.REFERENCE_SUBJECT} <= set(self.roles):
            (probes, rows), (references, columns) = map(
                self._side, (names.PROBE_COLUMNS, names.REFERENCE_COLUMNS)
            )
            if genuine is None:
                codes = np.unique(
                    np.concatenate([probes.identities, references.identities]), return_inverse=True
                )[1]
                genuine = codes[rows] == codes[len(probes) :][columns]
            return Scores(values, genuine, probes, references, (rows, columns))
        if genuine is None:
            raise UserError(
                f"{self.table.path} does not say which trials are genuine. Give a second file, of impostor "
                "scores or of true pairs, or a header with 'genuine', or with 'probe_subject_id' and "
                "'bio_ref_subject_id'."
            )
        if {names.PROBE, names.REFERENCE} <= set(self.roles):
            return _linked(values, genuine, self._coded(names.PROBE), self._coded(names.REFERENCE))
        return Scores(values, genuine)

    def with_true_pairs(self, pairs: TextTable) -> Scores:
        """A true pair that a scored query was never compared with is a failure."""
        (queries, rows), (templates, columns) = self._coded(names.PROBE), self._coded(names.REFERENCE)
        mates = np.column_stack([_tidied(pairs.rows[column].fill_null("")) for column in "01"])
        mates = mates[np.isin(mates[:, 0], queries)]
        if not np.isin(mates[:, 1], templates).any():
            raise UserError(f"No line of {pairs.path} is a 'query template' pair of {self.table.path}.")
        every = np.union1d(templates, mates[:, 1])
        keys = rows.astype(np.int64) * len(every) + every.searchsorted(templates)[columns]
        true = np.unique(queries.searchsorted(mates[:, 0]) * len(every) + every.searchsorted(mates[:, 1]))
        keys = np.concatenate([keys, true[~np.isin(true, keys)]])
        values = np.pad(self.table.scores, (0, len(keys) - len(rows)), constant_values=np.nan)
        return _linked(values, np.isin(keys, true), (queries, keys // len(every)), (every, keys % len(every)))

    def _labels(self) -> np.ndarray:
        labels, codes = self._coded(names.GENUINE)
        kinds = [names.LABELS.get(label.lower().replace("−", "-")) for label in labels]
        if None in kinds:
            wrong = kinds.index(None)
            raise self.table.error_at(
                np.argmax(codes == wrong),
                f"{str(labels[wrong])[:60]!r} is not a label. Write 1 for genuine, and -1 or 0 for impostor.",
            )
        if {"1", "0", "-1"} <= set(labels):
            raise UserError(
                f"{self.table.path} has the labels 1, 0 and -1. Use one of 0 and -1 for impostors."
            )
        return np.array(kinds, dtype=bool)[codes]

    def _side(self, roles: tuple[str, str, str]) -> tuple[Side, np.ndarray]:
        """The subject stands in for an id or a person that the file lacks."""
        subject = self._coded(roles[1])
        ids, people = (self._coded(role) if role in self.roles else subject for role in roles[::2])
        places, example = ids[1], _examples(ids[1])
        if (subject[1][example][places] != subject[1]).any():  # ids such as "1" and "2" repeat by subject
            places = np.unique(places.astype(np.int64) * len(subject[0]) + subject[1], return_inverse=True)[1]
            example = _examples(places)
        return Side(*(labels[codes[example]] for labels, codes in (ids, subject, people))), places

    def _coded(self, role: str) -> Coded:
        column = self.table.rows[self.roles[role]].fill_null("")
        cells = column.unique()
        labels, merged = np.unique(_tidied(cells), return_inverse=True)
        codes = merged.astype(np.int32)[column.cast(pl.Enum(cells)).to_physical().to_numpy()]
        if len(labels) and labels[0] == "":
            raise self.table.error_at(np.argmin(codes), f"{role} is empty. Fill it in, or remove the line.")
        return labels, codes


def _tidied(cells: pl.Series) -> np.ndarray:
    return np.array([normalize("NFC", cell.strip()) for cell in cells], dtype=str)


def _examples(codes: np.ndarray) -> np.ndarray:
    """One row that has each code."""
    rows = np.zeros(codes.max(initial=-1) + 1, np.intp)
    rows[codes] = np.arange(len(codes))
    return rows


def _linked(values: np.ndarray, genuine: np.ndarray, probes: Coded, references: Coded) -> Scores:
    """Where a file names no subjects, samples that genuine trials link are one identity."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and rarely needed

    ids = np.concatenate([references[0], probes[0]])
    links = references[1][genuine], len(references[0]) + probes[1][genuine]
    graph = coo_array((np.ones(len(links[0])), links), shape=(len(ids), len(ids)))
    components = csgraph.connected_components(graph, directed=False)[1]
    identities = ids[np.unique(components, return_index=True)[1]][components]
    own, enrolled = identities[len(references[0]) :], identities[: len(references[0])]
    sides = Side(probes[0], own, own), Side(references[0], enrolled, enrolled)
    return Scores(values, genuine, *sides, (probes[1], references[1]))
