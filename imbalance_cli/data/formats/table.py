"""What every file format is asked for, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.column import Column
from imbalance_cli.config.schema import ReadOptions
from imbalance_cli.data.columns.cells import Locate, Texts, Values
from imbalance_cli.data.limits import rows_at_a_time
from imbalance_cli.threads import thread_map


@dataclass(frozen=True)
class Request:
    stated: ReadOptions = field(default_factory=ReadOptions)
    expected: Sequence[str] = ()  # names that mark the header
    earlier: ReadOptions | None = None  # for new rows: what was stated of the training file


@dataclass(frozen=True)
class Header:
    """What a file says about its columns."""

    where: str  # the file, and the line of the names if there is one
    names: tuple[str, ...]
    named: bool = True  # False if the names are ours: "column 1" and so on
    target: int = -1
    declared: dict[int, Column] = field(default_factory=dict)
    ignored: dict[int, str] = field(default_factory=dict)  # why a column is no input
    separator: str = ""
    decimal: str | None = None  # as the format or the first rows show it
    spare: int = 0  # how many empty, unnamed columns follow the last
    sparse: bool = False  # a column that is absent holds zeros
    notices: tuple[str, ...] = ()

    @property
    def likely_decimal(self) -> str | None:
        return self.decimal or ("." if self.separator in (",", " ") else None)


@dataclass(frozen=True)
class Table:
    """Consecutive rows of a file."""

    header: Header
    columns: list[Values]
    place: Locate

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, rows: Ints) -> "Table":
        place = self.place
        return Table(self.header, [c[rows] for c in self.columns], lambda row: place(rows[row]))


def join(tables: Sequence[Table], header: Header) -> Table:
    starts, places = np.cumsum([0, *map(len, tables)]), [table.place for table in tables]

    def place(row: int) -> str:
        part = np.searchsorted(starts, row, side="right") - 1
        return places[part](row - starts[part])

    def column(*parts: Values) -> Values:
        if all(isinstance(part, Texts) for part in parts):
            return Texts(pa.chunked_array(c for p in parts for c in pa.table([p], ["c"])[0].chunks))
        return np.concatenate([np.asarray(part) for part in parts])

    return Table(header, list(map(column, *(table.columns for table in tables))), place)


def side_by_side(columns: Sequence[Floats]) -> Floats:
    """`np.column_stack`, but faster: a band of rows at a time stays in the processor's cache."""
    X, size = np.empty((len(columns[0]), len(columns))), rows_at_a_time(len(columns))
    bands = [slice(start, start + size) for start in range(0, len(X), size)]
    thread_map(lambda band: np.stack([each[band] for each in columns], 1, out=X[band]), bands)
    return X


def at_lines(where: str, lines: Any, word: str = "line") -> Locate:
    return lambda row: f"{where}, {word} {lines[row]}"


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[Values]:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return [Texts(pa.array(column, pa.string())) for column in columns]
