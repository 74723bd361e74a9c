"""Which columns of a training table are features, and which one splits its rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column, Kind
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.columns import entities, ids, kinds
from imbalance_cli.data.columns.categories import learn_levels
from imbalance_cli.data.columns.cells import Cells
from imbalance_cli.data.columns.dates import UNIX, is_unix_time
from imbalance_cli.data.formats.table import Table
from imbalance_cli.data.names import find_column, numbered
from imbalance_cli.errors import InputError
from imbalance_cli.threads import thread_map
from imbalance_cli.words import listing

_ROWS_FOR_THREADS = 20_000  # with fewer, a column is mostly Python's own work


class ColumnRoles:
    """Columns go by their position. What is noticed is added to `notices`."""

    def __init__(self, table: Table, spec: DatasetSpec, cv: CV, notices: list[str]) -> None:
        self.table, self.stated, self.cv, self.notices = table, spec.read, cv, notices
        self.header, self.names = table.header, numbered(table.header.names)
        self.found: dict[int, tuple[Column, Floats]] = {}
        self.needs_dates = any(text and text[-1].isalpha() for text in (spec.budget, cv.gap))
        self.left_out: dict[str, str] = {}
        self.merged: dict[str, list[list[str]]] = {}
        self.kinds: dict[int, Kind] = dict.fromkeys(map(self.find, spec.numeric), "number")
        self.kinds |= dict.fromkeys(map(self.find, spec.categorical), "category")
        self.dropped = set(map(self.find, spec.drop))
        self.target = self.find(spec.target or self.header.names[self.header.target])
        self.declared = self.header.declared.get(self.target, Column(""))  # of the target
        self.split = [] if cv.column is None else [self.find(cv.column)]
        if self.target in {*self.split, *self.dropped}:
            raise InputError(
                f"{self.header.where}: {self.names[self.target]!r} is the target, so it cannot be "
                "under `drop:` or `cv.column`; set `target:` if the target is another column"
            )
        kept = ["" if i in self.dropped else name for i, name in enumerate(self.header.names)]
        find_column(kept[self.target], kept, self.header.where)  # refuses a copy of the target

    def find(self, typed: str) -> int:
        return find_column(typed, self.header.names, self.header.where)

    def cells(self, i: int) -> Cells:
        name, mark = self.names[i], self.stated.decimal or self.header.decimal
        merged = self.merged.setdefault(name, [])
        return Cells(name, self.table.columns[i], self.table.place, mark, self.stated, True, merged)

    def numbers(self, typed: str) -> tuple[Column, Floats]:
        return kinds.learn(cells := self.cells(self.find(typed)), Column(cells.name))

    def split_by(self) -> tuple[Column | None, dict[str, Any]]:
        """`cv.column` if it is a time, and its values as an argument of `Rows`."""
        if not self.split:
            return None, {}
        cells, remedy = self.cells(i := self.split[0]), ", or change `cv.column`"
        if self.cv.scheme != "time":
            blank = np.count_nonzero((groups := self._groups(i)) >= len(groups))
            cells.refuse([bool(blank == len(groups))], "is no group; fill the column in", remedy)
            notice = f"rows without a {cells.name!r} ({blank:,}): each is a group of its own"
            self.notices += [notice] if blank else []
            return None, {"group": groups}
        column = self._column(cells, i)
        if column.kind != "date" and cells.plain is not None:  # such as the weeks 01, 02 and 03
            unix = self.needs_dates and is_unix_time(cells.plain)
            column = Column(cells.name, "date", date_format=UNIX) if unix else Column(cells.name)
        problem = "is no date or number, so it cannot order the rows; write it like 2024-01-31"
        cells.refuse([column.kind not in ("number", "date")], problem, remedy)
        column, times = kinds.learn(cells, column)
        if np.isnan(times).any():
            place = f"{cells.place(int(np.isnan(times).argmax()))}, column {cells.name!r}"
            raise InputError(f"{place}: the row has no time; fill it in{remedy}")
        if column.kind == "date" and i not in self.dropped:
            self.found[i] = replace(column, calendar_only=True), times
        return column, {"time": times}

    def learn(self) -> tuple[dict[Column, Floats], dict[str, Floats]]:
        """The features; and the left-out ids that repeat, finest first, with their groups."""
        names, found = self.names, self.found
        used = sorted({*range(len(names))} - {self.target, *self.split, *self.dropped})
        each = thread_map if len(self.table) >= _ROWS_FOR_THREADS else map
        reasons = dict(zip(used, each(self._learn_one, used), strict=True))
        repeated = [i for i in used if reasons[i] == ids.REPEATS]
        known = [*repeated, *self.split * (self.cv.scheme == "group"), *sorted(self.dropped)[:50]]
        judged = {names[i] for i in used if i not in self.kinds | self.header.declared}
        groups = [self.cells(i).factors[0] for i in known]
        features = dict(found[i] for i in sorted(found))
        for i in (*repeated, *map(names.index, entities.entity_ids(features, groups, judged))):
            reasons[i] = None if self.split else ids.REPEATS
            if self.split:  # the split keeps its rates honest, so it is a category like any other
                found[i] = kinds.learn(self.cells(i), Column(names[i], "category"))
        self.left_out = {names[i]: reason for i, reason in reasons.items() if reason}
        if not (features := dict(found[i] for i in sorted(found) if not reasons.get(i))):
            raise InputError(
                f"{self.header.where}: no feature is left (left out: {listing([*self.left_out])}); "
                "check the separator, or keep a column with `numeric:` or `categorical:`"
            )
        rest = [(names[i], self._groups(i)) for i in used if reasons[i] == ids.REPEATS]
        return features, dict(sorted(rest, key=lambda pair: -len(np.unique(pair[1]))))

    def _column(self, cells: Cells, i: int) -> Column:
        """With the kind that the user states, else that the file declares, else that it shows."""
        column = replace(self.header.declared.get(i, Column("")), name=cells.name)
        kind = self.kinds.get(i) or kinds.kind_of(cells, column.kind)
        return column if kind == column.kind else Column(cells.name, kind)

    def _learn_one(self, i: int) -> str | None:
        """Adds a column to those found, and says why it is no feature, if it is not."""
        if i in self.header.ignored and i not in self.kinds:
            return self.header.ignored[i]
        column = self._column(cells := self.cells(i), i)
        judged = i not in self.kinds and i not in self.header.declared
        if judged and column.kind == "category" and (reason := ids.judge_texts(cells)):
            return reason
        column, values = kinds.learn(cells, column)
        if np.isnan(values[0]) and np.isnan(values).all():
            return "every value is missing"
        if len(column.levels) == 1 and i not in self.kinds and not np.isnan(values).any():
            return "the same text in every row"
        if judged and column.kind == "number" and (reason := ids.judge_numbers(cells.name, values)):
            return reason
        self.found[i] = column, values
        return None

    def _groups(self, i: int) -> Floats:
        """A row without a value is a group of its own, numbered past the others."""
        codes = learn_levels(self.cells(i))[1]
        return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes).astype(float)
