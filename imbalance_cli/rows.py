"""The one container of rows, from the reader to the method."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from imbalance_cli.arrays import Bools, Classes, Floats, Ints
from imbalance_cli.column import Column

_PER_ROW = ("X", "y", "group", "time", "missed", "alert", "generated")


@dataclass(frozen=True, eq=False)
class Rows:
    """A table's features and labels, and what else is known of each row.

    `X` is (rows, columns). A category is its position in the column's `levels`, or -1 if it is not
    among them; a date is days since 1970; NaN is a gap. Without `columns`, all are plain numbers.
    """

    X: Floats
    y: Classes = field(default_factory=lambda: np.empty(0, np.int64))  # positions in `classes`
    columns: tuple[Column, ...] = ()
    classes: tuple[str, ...] = ("0", "1")  # of two, the negative and then the positive
    group: Floats | None = None  # under the scheme `group`
    time: Floats | None = None  # under the scheme `time`
    missed: Floats | None = None  # what it costs to miss this row, if it is a positive
    alert: Floats | None = None  # what it costs to inspect it
    generated: Bools | None = None  # whether a sampler made it

    def __post_init__(self) -> None:
        object.__setattr__(self, "y", np.asarray(self.y, np.int64))

    def __len__(self) -> int:
        return len(self.X)

    @property
    def several_classes(self) -> bool:
        return len(self.classes) > 2

    @cached_property
    def is_positive(self) -> Bools:
        return self.y == 1

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.y, minlength=len(self.classes))

    def take(self, positions: Ints) -> "Rows":
        known = {name: getattr(self, name) for name in _PER_ROW}
        taken = {n: v.take(positions, axis=0) for n, v in known.items() if v is not None and len(v)}
        return replace(self, **taken)

    def one_against_rest(self, label: int) -> "Rows":
        """The same rows in two classes, with this one as the positive."""
        return replace(self, y=self.y == label, classes=("0", "1"))

    def with_features(self, X: Floats) -> "Rows":
        """The same rows, described by plain numbers."""
        return replace(self, X=X, columns=())

    def without_features(self) -> "Rows":
        """For work that reads only labels and costs, and so need not copy the table."""
        return self.with_features(np.empty((len(self), 0)))
