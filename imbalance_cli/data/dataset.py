"""A two-class task, as arrays."""

from dataclasses import dataclass, field
from typing import Literal

from imbalance_cli.arrays import Bools, Floats


@dataclass(frozen=True)
class Column:
    """A feature, and how its text becomes a number. Saved models hold these."""

    name: str
    kind: Literal["number", "boolean", "date", "category"] = "number"
    levels: tuple[str, ...] = ()  # of a category, sorted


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
