"""What every file format is asked for, and what it gives back."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from imbalance_cli.arrays import Floats
from imbalance_cli.config.schema import ReadOptions
from imbalance_cli.threads import thread_map

_BAND_CELLS = 500_000

Place = Callable[[int], str]  # from a row's position to "claims.csv, line 7"


@dataclass(frozen=True)
class Request:
    options: ReadOptions = field(default_factory=ReadOptions)
    expected: Sequence[str] = ()  # names that mark the header
    # From the names to the columns to keep as typed, even where they look like numbers.
    as_text: Callable[["Header"], Collection[int]] = lambda header: ()
    whole: bool = True  # False if the rows are only to be scored, a part at a time


@dataclass(frozen=True)
class Header:
    """What a file says about its columns."""

    where: str  # the file, and the line of the names if there is one
    names: tuple[str, ...]
    named: bool = True  # False if the names are ours: "column 1" and so on
    target: int = -1
    categorical: frozenset[int] = frozenset()
    ignored: frozenset[int] = frozenset()  # declared to be no input
    decimal: str | None = None
    spare: int = 0  # how many empty, unnamed columns follow the last
    sparse: bool = False  # a column that is absent holds zeros
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    """Consecutive rows of a file. A column is an array of numbers, or of texts and numbers."""

    header: Header
    columns: list[NDArray[Any]]
    place: Place
    file_ends: tuple[int, ...] = ()  # where each file's rows end, if it was read whole

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, rows: NDArray[np.integer]) -> "Table":
        place = self.place
        columns = [column[rows] for column in self.columns]
        ends = tuple(np.searchsorted(rows, self.file_ends).tolist())
        return Table(self.header, columns, lambda row: place(rows[row]), ends)


def join(tables: Sequence[Table]) -> Table:
    """`tables`, end to end."""
    if len(tables) == 1:
        return tables[0]
    starts = np.cumsum([0, *map(len, tables)])
    places = [table.place for table in tables]

    def place(row: int) -> str:
        part = np.searchsorted(starts, row, side="right") - 1
        return places[part](row - starts[part])

    parts = zip(*(table.columns for table in tables), strict=True)
    return Table(tables[0].header, [np.concatenate(column) for column in parts], place)


def at_lines(where: str, lines: Sequence[int], word: str = "line") -> Place:
    return lambda row: f"{where}, {word} {lines[row]}"


def columns_of(rows: Sequence[Sequence[Any]], width: int) -> list[NDArray[Any]]:
    return list(np.array(rows, dtype=object).reshape(len(rows), width).T)


def stack(columns: Sequence[Floats]) -> Floats:
    """`np.column_stack`, but faster: a band of rows at a time stays in the processor's cache."""
    X = np.empty((len(columns[0]), len(columns)))

    rows = max(512, _BAND_CELLS // len(columns))

    def fill(start: int) -> None:
        band = slice(start, start + rows)
        np.stack([column[band] for column in columns], axis=1, out=X[band])

    thread_map(fill, range(0, len(X), rows))
    return X
