"""What `auto` makes of typed columns: numbers in their order, marks, and rates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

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
from imbalance_cli.methods.ensemble.validation import Read, with_features
from imbalance_cli.preprocessing import Transform
from imbalance_cli.preprocessing.calendar import telling_parts
from imbalance_cli.preprocessing.rates import FOLDS, Rates
from imbalance_cli.rows import Rows

_FEW_VALUES = 8  # up to here a category is one-hot; past it, a tree does better with its rate
_ROWS_TO_SINGLE_OUT = 5  # with fewer to a key, trees did no better than chance on noise


class _RatesOfOtherPeriods(Rates):
    """By time, a row's rate comes from other periods, the later ones too.

    Counts of earlier rows alone grow with time, and so would tell a row's place in it.
    """

    def __init__(self, rows: Rows, table: Training) -> None:
        super().__init__(replace(rows, time=None), table.cv, table.seed)
        if rows.time is not None:
            self.fold_of = rows.time.argsort(kind="stable").argsort() * FOLDS // len(rows)


class FeatureMaker:
    """`step` makes the features of new rows, and `training` holds those of the training rows."""

    def __init__(self, table: Training, keys: Sequence[list[Field]] = ()) -> None:
        rows, parts = table.rows, list(_plain_parts(table.rows))
        keys = [*([field] for field in fields_of(rows) if _has_many_values(field, rows)), *keys]
        if not (parts or keys):
            parts = [Marks(Field(0), np.array([np.inf]))]  # a constant, as a model needs a column
        widths = [part(rows.X[:0]).shape[1] for part in parts] + [2] * len(keys)
        places = list(map(slice, np.cumsum(widths) - widths, np.cumsum(widths)))

        matrix = np.empty((len(rows), sum(widths)), order="F")  # filled by parts, to save memory
        for part, place in zip(parts, places, strict=False):
            matrix[:, place] = part(rows.X)
        self._rated: list[tuple[KeyRates, slice]] = []
        for key, place in zip(keys, places[len(parts) :], strict=True):
            rated, matrix[:, place] = key_rates(key, _RatesOfOtherPeriods(rows, table))
            self._rated.append((rated, place))
        self._table, self.training = table, with_features(table, matrix)
        self.step = SideBySide(parts + [rated for rated, _ in self._rated])

    def in_fold(self, train: Ints) -> Read:
        """The features, with the rates made anew from the rows `train` alone."""
        X, remade = self.training.X, list(self._rates_in_fold(train))
        return lambda rows: _patched(X[rows], [(place, new[rows]) for place, new in remade])

    def binned_in_fold(self, train: Ints, bins: Bins, binned: Floats) -> Floats:
        """The same for all rows at once, where the features are already in `bins`."""
        remade = self._rates_in_fold(train)
        return _patched(binned, [(place, Bins(bins.edges[place])(new)) for place, new in remade])

    def _rates_in_fold(self, train: Ints) -> Iterator[tuple[slice, Floats]]:
        """The rates by which a fold's held-out labels could reach its model, and their places.

        By time, that is all of them. Otherwise: a key's rate is lower in the folds that hold its
        positives, which trees learn if the key has rows enough to be singled out.
        """
        rows = self._table.rows
        for rated, place in self._rated:
            if rows.time is not None or len(rows) > _ROWS_TO_SINGLE_OUT * len(rated.keys):
                rates = _RatesOfOtherPeriods(rows.without_features().take(train), self._table)
                codes = rated.codes(rows.X)
                lines, own = rates_in_logs(rates, codes[train], len(rated.keys))
                columns = lines[codes]
                columns[train] = own
                yield place, columns


def _patched(X: Floats, patches: list[tuple[slice, Floats]]) -> Floats:
    X = X.copy(order="F") if patches else X
    for place, columns in patches:
        X[:, place] = columns
    return X


def fields_of(rows: Rows) -> list[Field]:
    """The columns and the calendar parts that may be learned from."""
    if not rows.columns:
        return [Field(i) for i in range(rows.X.shape[1])]
    fields = [Field(i) for i, column in enumerate(rows.columns) if not column.calendar_only]
    return fields + [Field(i, part) for i, part in telling_parts(rows)]


def kind_of_field(field: Field, rows: Rows) -> str:
    return rows.columns[field.column].kind if rows.columns and field.part == "value" else "number"


def _has_many_values(field: Field, rows: Rows) -> bool:
    return kind_of_field(field, rows) == "category" and len(np.unique(field(rows.X))) > _FEW_VALUES


def _plain_parts(rows: Rows) -> Iterator[Transform]:
    """The features that need no labels. A field that never varies gives none."""
    for field in fields_of(rows):
        values = field(rows.X)
        if values.min() == values.max() or _has_many_values(field, rows):
            continue
        if kind_of_field(field, rows) == "category":
            seen = np.unique(values)
            yield Marks(field, seen[1:] if len(seen) == 2 else seen)
            continue
        present = values[values != GAP]
        if len(present) < len(values):
            yield Marks(field, np.array([GAP]))
        if present.min() < present.max():
            yield Filled(field, float(np.median(present)))
