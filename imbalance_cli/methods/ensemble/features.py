"""What `auto` makes of typed columns: numbers in their order, marks, and rates."""

from collections.abc import Iterator, Sequence

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble.bins import Bins
from imbalance_cli.methods.ensemble.fields import (
    GAP,
    Field,
    Filled,
    KeyRates,
    Marks,
    SideBySide,
    key_rates,
    rates_in_logs,
)
from imbalance_cli.methods.ensemble.validation import with_features
from imbalance_cli.preprocessing import Transform
from imbalance_cli.preprocessing.calendar import PARTS
from imbalance_cli.preprocessing.rates import Rates
from imbalance_cli.rows import Rows

_FEW_VALUES = 8  # up to here a category is one-hot; past it, a tree does better with its rate
# The month of the time column would tell its place in time, and so that recent rows look clean
# while their labels are still to come, unless the last quarter was also seen a year before.
_DAYS_FOR_MONTHS = 365 + 90
_ROWS_TO_SINGLE_OUT = 5  # with fewer to a key, trees did no better than chance on noise


class Features:
    """`step` makes them of new rows, and `training` holds those of the training rows."""

    def __init__(self, table: Training, keys: Sequence[list[Field]] = ()) -> None:
        self.table, X = table, table.X
        parts = list(_plain_parts(table.rows))
        keys = [
            [field] for field in fields_of(table.rows) if _has_many_values(field, table.rows)
        ] + [*keys]
        if not (parts or keys):
            parts = [Marks(Field(0), np.array([np.inf]))]  # a constant, as a model needs a column
        widths = [part(X[:0]).shape[1] for part in parts] + [2] * len(keys)
        places = [
            slice(end - width, end) for width, end in zip(widths, np.cumsum(widths), strict=True)
        ]

        matrix = np.empty((len(X), sum(widths)), order="F")  # filled by parts, to hold it only once
        for part, place in zip(parts, places, strict=False):
            matrix[:, place] = part(X)
        self.rated: list[tuple[KeyRates, slice]] = []
        for key, place in zip(keys, places[len(parts) :], strict=True):
            rated, matrix[:, place] = key_rates(key, Rates(table.rows, table.cv, table.seed))
            self.rated.append((rated, place))
        self.step = SideBySide(parts + [rated for rated, _ in self.rated])
        self.training = with_features(table, matrix)

    def in_fold(self, train: Ints, bins: Bins, binned: Floats) -> Floats:
        """The `binned` features, with their rates made anew from the rows `train` alone.

        A key's rate is lower in the folds that hold its positives. Trees that can single out the
        key learn this, and would seem to predict held-out rows whose labels are in the rates.
        """
        table = self.table
        risky = [
            pair for pair in self.rated if len(binned) > _ROWS_TO_SINGLE_OUT * len(pair[0].keys)
        ]
        if not risky:
            return binned
        rates = Rates(table.rows.without_features().take(train), table.cv, table.seed)
        binned = binned.copy(order="F")
        for rated, place in risky:
            codes = rated.codes(table.X)
            lines, own = rates_in_logs(rates, codes[train], len(rated.keys))
            columns = lines[codes]
            columns[train] = own
            binned[:, place] = Bins(bins.edges[place])(columns)
        return binned


def fields_of(rows: Rows) -> list[Field]:
    """The columns and the calendar parts that may be learned from."""
    if not rows.columns:
        return [Field(i) for i in range(rows.X.shape[1])]
    fields = [Field(i) for i, column in enumerate(rows.columns) if not column.calendar_only]
    for i, column in enumerate(rows.columns):
        if column.kind == "date":
            span = np.fmax.reduce(rows.X[:, i]) - np.fmin.reduce(rows.X[:, i])
            with_month = not column.calendar_only or span >= _DAYS_FOR_MONTHS
            fields += [Field(i, part) for part in PARTS if part != "month" or with_month]
    return fields


def kind_of(field: Field, rows: Rows) -> str:
    return rows.columns[field.column].kind if rows.columns and field.part == "value" else "number"


def _has_many_values(field: Field, rows: Rows) -> bool:
    return kind_of(field, rows) == "category" and len(np.unique(field(rows.X))) > _FEW_VALUES


def _plain_parts(rows: Rows) -> Iterator[Transform]:
    """The features that need no labels. A field that never varies gives none."""
    for field in fields_of(rows):
        values = field(rows.X)
        if values.min() == values.max() or _has_many_values(field, rows):
            continue
        if kind_of(field, rows) == "category":
            seen = np.unique(values)
            yield Marks(field, seen[1:] if len(seen) == 2 else seen)
            continue
        present = values[values != GAP]
        if len(present) < len(values):
            yield Marks(field, np.array([GAP]))
        if present.min() < present.max():
            yield Filled(field, float(np.median(present)))
