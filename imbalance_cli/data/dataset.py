"""A two-class task, as arrays."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.config.schema import ReadOptions


@dataclass(frozen=True)
class Column:
    """A feature, and how its text becomes a number. Saved models hold these."""

    name: str
    kind: Literal["number", "boolean", "date", "category"] = "number"
    levels: tuple[str, ...] = ()  # of a category, sorted
    unit: str = ""  # of a number, such as "%" or "kg"
    dates: str | None = None  # of a date: "day-first" or "month-first", where the file showed it


@dataclass(frozen=True)
class Layout:
    """What a saved model remembers of its training file, to read new files alike."""

    names: tuple[str, ...] = ()  # of all the file's columns
    target: int = -1  # a position in `names`
    named: bool = True  # False if the file had no header
    decimal: str | None = None  # "." or ",", where the file showed it
    read: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Floats  # (rows, columns); a category is its position in `levels`; NaN is missing
    y: Bools  # True for a positive
    columns: tuple[Column, ...]
    target: str
    positive: str  # the label texts that `predict` prints
    negative: str
    split_by: Floats | None = None  # each row's group or time, from `cv.column`
    left_out: dict[str, str] = field(default_factory=dict)  # column → why
    notices: tuple[str, ...] = ()
    layout: Layout = Layout()
    # Left-out columns that could be `cv.column`, finest first, each with its rows' groups.
    repeated_ids: dict[str, Floats] = field(default_factory=dict)

    @property
    def categories(self) -> Bools:
        """Which columns hold codes."""
        return np.array([column.kind == "category" for column in self.columns])

    @property
    def left_out_by_reason(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            names.setdefault(reason, []).append(name)
        return names
