"""The steps that make `auto`'s features, each from one field of the table or from two."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.preprocessing import Transform
from imbalance_cli.preprocessing.calendar import CalendarPart, calendar_part
from imbalance_cli.preprocessing.rates import Rates
from imbalance_cli.stored import stored

GAP = -np.inf  # as a value of a field, which unlike NaN equals itself


@stored("field", "column", "part")
@dataclass(frozen=True)
class Field:
    """A column, or a part of a date: one of the calendar's, or its very day or hour."""

    column: int
    part: CalendarPart | Literal["value", "that day", "that hour"] = "value"

    def __call__(self, X: Floats) -> Floats:
        values = X[:, self.column]
        if self.part == "that day":
            values = np.floor(values)
        elif self.part == "that hour":
            values = np.rint(values * 86_400) // 3600
        elif self.part != "value":
            values = calendar_part(values, self.part)
        return np.where(np.isnan(values), GAP, values)


@stored("filled", "field", "fill")
@dataclass
class Filled(Transform):
    field: Field
    fill: float

    def __call__(self, X: Floats) -> Floats:
        values = self.field(X)
        return np.where(values == GAP, self.fill, values)[:, None]


@stored("marks", "field", "values")
@dataclass
class Marks(Transform):
    field: Field
    values: Floats  # each gets a 0/1 column

    def __call__(self, X: Floats) -> Floats:
        return (self.field(X)[:, None] == self.values).astype(float)


@stored("key-rates", "fields", "values", "keys", "table")
@dataclass
class KeyRates(Transform):
    """The log-odds and the log frequency of a row's key: its values in one field, or in two."""

    fields: list[Field]
    values: list[Floats]  # those seen in each field, sorted
    keys: Ints  # those seen, sorted
    table: Floats  # a line for each key, and a last one for any other

    def __call__(self, X: Floats) -> Floats:
        return self.table[self.codes(X)]

    def codes(self, X: Floats) -> Ints:
        return _positions(self.keys, _keys(self.fields, self.values, X))


@stored("side-by-side", "parts")
@dataclass
class SideBySide(Transform):
    parts: list[Transform]

    def __call__(self, X: Floats) -> Floats:
        return np.hstack([part(X) for part in self.parts])


def _positions(known: np.ndarray, values: np.ndarray) -> Ints:
    """Of each value among the sorted `known` ones; past their end if it is not one of them."""
    at = np.searchsorted(known, values).clip(max=len(known) - 1)
    return np.where(known[at] == values, at, len(known))


def _keys(fields: list[Field], values: list[Floats], X: Floats) -> Ints:
    keys = np.zeros(len(X), np.int64)
    for field, known in zip(fields, values, strict=True):
        keys = keys * (len(known) + 1) + _positions(known, field(X))
    return keys


def key_rates(fields: list[Field], rates: Rates) -> tuple[KeyRates, Floats]:
    """The step for new rows, and the columns of the training rows, each made from other rows."""
    X = rates.rows.X
    values = [np.unique(field(X)) for field in fields]
    keys, codes = np.unique(_keys(fields, values, X), return_inverse=True)
    table, own = rates_in_logs(rates, codes, len(keys))
    return KeyRates(fields, values, keys, table), own


def rates_in_logs(rates: Rates, codes: Ints, count: int) -> tuple[Floats, Floats]:
    """A line for each of `count` keys and one for any other; and a line for each training row."""

    def in_logs(found: Floats) -> Floats:
        least = 1 / len(codes)
        rate = found[:, 0].clip(least / 100, 1 - least / 100)  # other folds may lack a class
        return np.column_stack([np.log(rate / (1 - rate)), np.log(found[:, 1] + least)])

    for_new_rows = in_logs(rates.for_new_rows(codes, count + 1))
    return for_new_rows, in_logs(rates.for_training_rows(codes, count))
