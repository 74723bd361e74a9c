"""The user's own table as datasets: which column is the target, and which are features."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column, Kind
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.columns.categories import learn_levels, spellings
from imbalance_cli.data.columns.cells import Cells, text_of
from imbalance_cli.data.columns.entities import ROWS, entity_ids
from imbalance_cli.data.columns.ids import REPEATS, judge_numbers, judge_texts
from imbalance_cli.data.columns.kinds import kind_of, learn
from imbalance_cli.data.costs import learn_costs
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.formats import read_whole
from imbalance_cli.data.formats.table import Request, Table, side_by_side
from imbalance_cli.data.labels import Labels
from imbalance_cli.data.names import find_column, listing, numbered
from imbalance_cli.data.reading import Reading
from imbalance_cli.errors import InputError
from imbalance_cli.rows import Rows
from imbalance_cli.threads import thread_map


def load_table(spec: DatasetSpec, base: Path, cv: CV, frame: Any = None) -> list[Dataset]:
    paths = [base / Path(path).expanduser() for path in spec.path if frame is None]
    request = Request(spec.read, [] if spec.target is None else [spec.target])
    table = _TrainingTable(*read_whole(paths or [frame], request), spec, cv)
    name, header = spec.name or (paths[0].stem if paths else "data"), table.header
    where = f"{paths[0] if paths else header.where}, column {table.names[table.target]!r}"
    tasks = Labels(*table.labels, where).tasks(name, spec.positive, spec.multiclass)
    time, split = table.split_by()
    features, repeated = table.features()
    costs, per_row = learn_costs(spec.costs, table.numbers, len(table.rows), table.notices)
    options = {k: v for k, v in msgspec.to_builtins(spec.read).items() if v not in (None, ())}
    layout = header.names, table.target, header.named, options, header.separator
    reading = Reading(tuple(features), *layout, time=time, **costs)
    notices, counts = table.notices, tuple(np.diff([0, *table.ends]).tolist())
    for path in paths:  # notices are recorded with the results, which hold no local paths
        notices = [notice.replace(str(path), path.name) for notice in notices]
    target, left_out, merged = header.names[table.target], table.left_out, table.merged
    del table  # its texts are larger than the numbers, which are about to be copied
    rows = Rows(side_by_side([*features.values()]), columns=reading.columns, **split, **per_row)
    whole = Dataset(
        name, rows, target, left_out, (*notices,), repeated, reading, "", counts, merged
    )
    return [whole.labelled(task, [task.notice]) for task in tasks]


class _TrainingTable:
    """The rows that have a label, and the roles that a config gives to the columns."""

    def __init__(self, table: Table, ends: list[int], spec: DatasetSpec, cv: CV) -> None:
        self.rows, self.header, self.spec, self.cv = table, table.header, spec, cv
        self.names, self.notices = numbered(table.header.names), list(table.header.notices)
        self.left_out: dict[str, str] = {}
        self.merged: dict[str, list[list[str]]] = {}
        self.dropped = set(map(self.find, spec.drop))
        self.target = self.find(spec.target or table.header.names[table.header.target])
        self.split = None if cv.column is None else self.find(cv.column)
        others = ["" if i in self.dropped else name for i, name in enumerate(table.header.names)]
        if self.target == self.split or self.target in self.dropped:
            raise InputError(
                f"{self.header.where}: {self.names[self.target]!r} is the target, so it cannot be "
                "under `drop:` or `cv.column`; set `target:` if the target is another column"
            )
        find_column(others[self.target], others, self.header.where)  # refuses a copy of it
        if _ends_with_totals(table):
            self.notices.append(f"{table.place(len(table) - 1)} holds totals, and was left out")
            self.rows = table.take(np.arange(len(table) - 1))
        texts, codes = learn_levels(cells := self.cells(self.target), self.declared(self.target))
        self._note_merged(cells, self.target)
        if blank := np.count_nonzero(codes < 0):
            first = table.place(int(np.argmin(codes)))
            self.notices.append(f"left out {_rows(blank)} without a label (the first: {first})")
            self.rows = self.rows.take(np.flatnonzero(codes >= 0))
        self.labels, self.ends = (texts, codes[codes >= 0]), [(codes[:e] >= 0).sum() for e in ends]

    def find(self, typed: str) -> int:
        return find_column(typed, self.header.names, self.header.where)

    def cells(self, i: int) -> Cells:
        mark = self.spec.read.decimal or self.header.decimal
        return Cells(self.names[i], self.rows.columns[i], self.rows.place, mark, self.spec.read)

    def declared(self, i: int) -> tuple[str, ...]:
        return self.header.declared[i].levels if i in self.header.declared else ()

    def numbers(self, typed: str) -> tuple[Column, Floats]:
        return learn(cells := self.cells(self.find(typed)), Column(cells.name))

    def _column(self, cells: Cells, i: int, stated: Kind | None = None) -> Column:
        column = self.header.declared.get(i, Column(""))
        kind = "date" if column.kind == "date" else None
        kind = stated or kind or kind_of(cells, nominal=column.kind == "category")
        return replace(column if kind == column.kind else Column("", kind), name=cells.name)

    def _note_merged(self, cells: Cells, i: int) -> None:
        if merged := [texts for texts in spellings(cells, self.declared(i)) if len(set(texts)) > 1]:
            self.merged[cells.name] = [list(dict.fromkeys(texts)) for texts in merged]

    def features(self) -> tuple[dict[Column, Floats], dict[str, Floats]]:
        """The features; and the left-out ids that repeat, finest first, with their groups."""
        stated: dict[int, Kind] = dict.fromkeys(map(self.find, self.spec.numeric), "number")
        stated |= dict.fromkeys(map(self.find, self.spec.categorical), "category")
        found = {}
        used = sorted({*range(len(self.names))} - {self.target, self.split, *self.dropped})
        read = thread_map(lambda i: self._feature(i, stated.get(i)), used)
        for i, each in zip(used, read, strict=True):
            if isinstance(each, str):
                self.left_out[self.names[i]] = each
            else:
                found[i] = each
        ids = [i for i, name in enumerate(self.names) if self.left_out.get(name) == REPEATS]
        known = [*ids, *list(self.dropped)[:50], *[self.split] * (self.cv.scheme == "group")]
        groups = [self.cells(i).factors[0][:ROWS] * 1.0 for i in known if i is not None]
        judged = {c.name for i, (c, _) in found.items() if i not in stated | self.header.declared}
        ids += map(self.names.index, entity_ids(dict(found.values()), groups, judged))
        for i in ids:
            self.left_out[self.names[i]], _ = REPEATS, found.pop(i, None)
            if self.cv.column:  # no row is then tested on its own entity's later or other labels
                found[i] = learn(self.cells(i), Column(self.names[i], "category"))
                del self.left_out[self.names[i]]
        if self.date and self.split not in self.dropped:
            found[self.split or 0] = replace(self.date[0], calendar_only=True), self.date[1]
        if not found:
            raise InputError(
                f"{self.header.where}: no feature is left (left out: {listing([*self.left_out])}); "
                "check the separator, or keep a column with `numeric:` or `categorical:`"
            )
        repeated = {self.names[i]: self._groups(i)[0] for i in ids if not self.cv.column}
        finest = sorted(repeated, key=lambda name: -len(np.unique(repeated[name])))
        return dict(found[i] for i in sorted(found)), {name: repeated[name] for name in finest}

    def _feature(self, i: int, stated: Kind | None) -> tuple[Column, Floats] | str:
        """A column and its values, or why it is no feature."""
        if i in self.header.ignored and not stated:
            return self.header.ignored[i]
        column = self._column(cells := self.cells(i), i, stated)
        judged = not stated and i not in self.header.declared
        if judged and column.kind == "category" and (reason := judge_texts(cells)):
            return reason
        column, values = learn(cells, column)
        if np.isnan(values[0]) and np.isnan(values).all():
            return "every value is missing"
        if len(column.levels) == 1 and not stated and not np.isnan(values).any():
            return "the same text in every row"
        if column.kind in ("category", "boolean"):
            self._note_merged(cells, i)
        reason = judge_numbers(cells.name, values) if judged and column.kind == "number" else None
        return reason or (column, values)

    def _groups(self, i: int) -> tuple[Floats, int]:
        """Each row's group, and how many rows have none and so are one of their own."""
        codes = learn_levels(self.cells(i))[1]
        alone = len(codes) + np.arange(len(codes))
        return np.where(codes < 0, alone, codes).astype(float), int((codes < 0).sum())

    def split_by(self) -> tuple[Column | None, dict[str, Any]]:
        """`cv.column` if it is a time, and its values as an argument of `Rows`."""
        self.date: tuple[Column, Floats] | None = None
        if self.split is None:
            return None, {}
        cells, remedy = self.cells(self.split), ", or change `cv.column`"
        if self.cv.scheme != "time":
            groups, blank = self._groups(self.split)
            cells.refuse([blank == len(groups)], "is no group; fill the column in", remedy)
            notice = f"{_rows(blank)} without a {cells.name!r}: each is a group of its own"
            self.notices += [notice] * (blank > 0)
            return None, {"group": groups}
        column = self._column(cells, self.split)
        if column.kind != "date" and cells.plain is not None:
            column = Column(cells.name)
        problem = "is no date or number, so it cannot order the rows; write it like 2024-01-31"
        cells.refuse([column.kind not in ("number", "date")], problem, remedy)
        column, times = learn(cells, column)
        if np.isnan(times).any():
            place = f"{cells.place(int(np.isnan(times).argmax()))}, column {cells.name!r}"
            raise InputError(f"{place}: the row has no time; fill it in{remedy}")
        self.date = (column, times) if column.kind == "date" else None
        return column, {"time": times}


def _ends_with_totals(table: Table) -> bool:
    for column in table.columns:
        if text := text_of(column[-1]).strip():
            totals = re.fullmatch(r"(grand )?(totals?|sum|summe):?", text, re.IGNORECASE)
            return bool(totals) and not (column[:-1] == column[-1]).any()
    return False


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
