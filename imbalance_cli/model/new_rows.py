"""New rows for a saved model: read in chunks, as the training table was."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.column import Column
from imbalance_cli.config.flags import as_flags
from imbalance_cli.config.schema import ReadOptions
from imbalance_cli.data.columns.categories import UNSEEN, read_levels
from imbalance_cli.data.columns.cells import Cells, text_of
from imbalance_cli.data.columns.dates import UNIX
from imbalance_cli.data.columns.kinds import read
from imbalance_cli.data.formats import read_parts
from imbalance_cli.data.formats.table import Header, Request, Table, side_by_side
from imbalance_cli.data.names import find_column, matches, numbered
from imbalance_cli.data.reading import Reading
from imbalance_cli.decisions.costs import cost_of_rows
from imbalance_cli.errors import InputError, Notify
from imbalance_cli.rows import Rows
from imbalance_cli.words import listing


@dataclass(frozen=True)
class Chunk:
    rows: Rows
    kept: list[list[str]]  # the cells of each kept column
    cells: list[Cells]  # of each feature
    has_label: Bools  # if labels were asked for; a row without one has the class 0 in `rows`

    def unseen(self, column: int) -> Counter[str]:
        """The values of a category that the training rows did not have."""
        values = self.cells[column].values[self.rows.X[:, column] == UNSEEN]
        return Counter(map(text_of, values.tolist()))


def read_chunks(
    data: Any,
    reading: Reading,
    keep: Sequence[str] = (),
    stated: ReadOptions | None = None,
    labelled: bool = False,
    notify: Notify = lambda notice: None,
) -> Iterator[Chunk]:
    """The rows of a file or a DataFrame, in chunks. `notify` is told of lines that are no rows."""
    earlier, stated = msgspec.convert(reading.options, ReadOptions), stated or ReadOptions()
    named = reading.named if stated.header is None else stated.header
    stated = msgspec.structs.replace(stated, header=named, missing=stated.missing + earlier.missing)
    expected = [column.name for column in reading.columns] if reading.named else []
    reader, told = None, set[str]()
    try:
        for table in read_parts(data, Request(stated, expected, earlier)):
            reader = reader or _NewTable(table.header, reading, stated)
            for notice in sorted(set(table.header.notices) - told):
                told.add(notice)
                notify(notice)
            kept = [find_column(typed, reader.names, table.header.where) for typed in keep]
            if len(table):
                y = reader.labels(table) if labelled else np.empty(0)
                texts = [list(map(text_of, table.columns[i].tolist())) for i in kept]
                rows, cells = reader.rows(table, y.clip(0))
                yield Chunk(rows, texts, cells, y >= 0)
    except InputError as error:
        raise InputError(as_flags(str(error))) from None


class _NewTable:
    """Finds the training table's columns in a new file, and reads them in their stored formats."""

    def __init__(self, header: Header, reading: Reading, stated: ReadOptions) -> None:
        self.header, self.reading, self.stated = header, reading, stated
        by_name = header.named and reading.named
        self.names = numbered(header.names if by_name else _training_names(header, reading))
        self.at = {name: i for i, name in enumerate(self.names[: len(header.names)])}
        known = set(numbered(reading.names))
        new = ["" if name in known else name for name in self.at]  # no known name stands in
        others = [reading.time, *(cost.column for cost in (reading.missed, reading.alert) if cost)]
        for name in {c.name for c in (*reading.columns, *others) if c} | {self.target}:
            if f"{name} (2)" in self.at and f"{name} (2)" not in known:
                find_column(name, header.names, header.where)  # refuses it, as it stands twice
            if name not in self.at and len(found := matches(name, new)) == 1:
                self.at[name] = found[0]
        present = {*self.at, *self.names}
        if absent := [column.name for column in reading.columns if column.name not in present]:
            needed = f"the column{'s' * (len(absent) > 1)} {listing(absent)}"
            raise InputError(f"{header.where}: the model needs {needed}; add or rename them")

    @property
    def target(self) -> str:
        return numbered(self.reading.names)[self.reading.target]

    def _read(self, table: Table, column: Column) -> tuple[Cells, Floats]:
        i, header = self.at.get(column.name), self.header
        values = np.full(len(table), np.nan) if i is None else table.columns[i]
        # 1,280 is read by the stored mark only if the file seems to be exported as the first was.
        stored = column.decimal
        if self.reading.separator in (None, header.separator):
            alike = header.decimal in (None, stored) or "decimal" in self.reading.options
        else:  # a workbook's numbers show no mark, and count as a Parquet file's do
            stored = stored or (None if self.reading.separator else ".")
            alike = header.likely_decimal == stored
        mark = self.stated.decimal or (stored if alike else None)
        if column.kind == "date" and column.date_format != UNIX:
            declared = header.declared.get(self.at.get(column.name, -1), Column(""))
            if self.stated.dates or declared.date_format:
                order = self.stated.dates or declared.dates
                column = replace(column, dates=order, date_format=declared.date_format)
        cells = Cells(column.name, values, table.place, mark, self.stated, training=False)
        return cells, read(cells, column)

    def rows(self, table: Table, y: Floats) -> tuple[Rows, list[Cells]]:
        reading = self.reading
        cells, features = zip(*(self._read(table, c) for c in reading.columns), strict=True)
        found = dict(zip((column.name for column in reading.columns), features, strict=True))

        def values(column: Column | None) -> Floats | None:
            if column and column.kind == "date" and column.name in found:
                return found[column.name]
            return self._read(table, column)[1] if column and column.name in self.at else None

        more: dict[str, Any] = {"time": values(reading.time)}
        for key, cost in (("missed", reading.missed), ("alert", reading.alert)):
            if cost and (not cost.column or cost.column.name in self.at):
                more[key] = cost_of_rows(cost, values(cost.column), len(table))
        X = side_by_side(features)
        return Rows(X, y.astype(np.int64), reading.columns, reading.classes, **more), list(cells)

    def labels(self, table: Table) -> Floats:
        """Each row's class; -1 if it has no label."""
        if self.target not in self.at:
            raise InputError(f"{self.header.where}: no column {self.target!r} of labels; add it")
        values, labels = table.columns[self.at[self.target]], self.reading.labels
        cells = Cells(self.target, values, table.place, None, self.stated)
        codes = np.nan_to_num(read_levels(cells, list(labels)), nan=-2).astype(int)
        if len(self.reading.classes) > 2 or self.reading.classes[0] in labels:  # else: "other"
            unseen = np.isin(range(len(cells.texts)), cells.factors[0][codes == UNSEEN])
            cells.refuse(unseen, f"is none of the model's labels, {listing([*labels])}; correct it")
        return np.array([*labels.values(), -1, 0], float)[codes]


def _training_names(header: Header, reading: Reading) -> list[str]:
    """Without a header, only the width tells whether the target's column is there."""
    full, width = list(reading.names), len(header.names)
    unlabelled = full[: reading.target] + full[reading.target + 1 :]
    fitting = [names for names in (full, unlabelled) if width <= len(names) <= width + header.spare]
    if not fitting:
        raise InputError(
            f"{header.where} has {width} columns; give it the {len(full)} of the training file, "
            "in the same order, with or without the target"
        )
    if len(fitting) == 2 and reading.target != len(full) - 1:
        raise InputError(
            f"{header.where}: every row ends in a separator, so it is unclear whether column "
            f"{reading.target + 1} is the target; remove those separators, or fill the last column"
        )
    return fitting[0]
