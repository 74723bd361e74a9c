"""What each kind of column becomes: what a careful person would make of it."""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.config.schema import CV
from imbalance_cli.preprocessing.calendar import AddCalendar, telling_parts
from imbalance_cli.preprocessing.pipeline import Pipeline, Role, Transform
from imbalance_cli.preprocessing.rates import MISSING, AddRates, Rates
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

FEW_VALUES = 30  # up to here a category is one-hot; past it, few values have rows enough
MOST_ONE_HOT = 1000  # columns in all; past it, the widest categories become rates too


@stored("impute", "fill")
@dataclass
class Impute(Transform):
    fill: Floats

    def __call__(self, X: Floats) -> Floats:
        return np.where(np.isnan(X), self.fill, X)


@stored("add-gaps", "source")
@dataclass
class AddGaps(Transform):
    source: list[int]

    def __call__(self, X: Floats) -> Floats:
        return np.hstack([X, np.isnan(X[:, self.source])])


@stored("one-hot", "source", "level")
@dataclass
class OneHot(Transform):
    source: list[int]  # the input column of each output column
    level: Floats  # the code that it marks; NaN for a number, which is passed on

    def __call__(self, X: Floats) -> Floats:
        X = X.take(self.source, axis=1)
        np.copyto(X, self.level == X, where=~np.isnan(self.level))
        return X


def encode(rows: Rows, cv: CV, seed: int, complete: bool = False) -> Pipeline:
    """`complete` promises that no value is missing, here or in the rows to come."""
    pipeline = Pipeline(rows.X, [(column, "value") for column in range(rows.X.shape[1])])
    categories = [i for i, column in enumerate(rows.columns) if column.kind == "category"]
    unused = {i for i, column in enumerate(rows.columns) if column.calendar_only}
    parts = _add_calendar(pipeline, rows)
    if not complete:
        _fill_gaps(pipeline, {*categories, *parts}, unused)
    levels = {column: np.unique(pipeline.X[:, column]) for column in (*categories, *parts)}
    if many := _too_wide({column: len(levels[column]) for column in categories}):
        _add_rates(pipeline, many, rows, Rates(rows, cv, seed))
    if levels or unused:
        _one_hot(pipeline, levels, unused | {*many})
    return pipeline


def _add_calendar(pipeline: Pipeline, rows: Rows) -> range:
    """Add the parts of each date that vary, and return their columns."""
    if varying := telling_parts(rows):
        pipeline.add(AddCalendar(*map(list, zip(*varying, strict=True))))  # type: ignore[arg-type]
        pipeline.origins += varying
    return range(rows.X.shape[1], pipeline.X.shape[1])


def _fill_gaps(pipeline: Pipeline, coded: set[int], unused: set[int]) -> None:
    """A number gets the median, and a column that marks the gap. A category gets a code for it."""
    with_gaps = np.flatnonzero(np.isnan(pipeline.X).any(axis=0)).tolist()
    fill = [MISSING if i in coded else _median(values) for i, values in enumerate(pipeline.X.T)]
    if marked := [column for column in with_gaps if column not in coded and column not in unused]:
        pipeline.add(AddGaps(marked))
        pipeline.origins += [(column, "gap") for column in marked]
    pipeline.add(Impute(np.array(fill + [0] * len(marked), float)))


def _median(column: Floats) -> float:
    present = column[~np.isnan(column)]
    return float(np.median(present)) if len(present) else 0.0


def _too_wide(widths: dict[int, int]) -> list[int]:
    """The categories that are not to be one-hot. One of two values is no narrower as rates."""
    wide, total = [], 0
    for column in sorted(widths, key=widths.__getitem__):
        total += widths[column]
        if widths[column] > (FEW_VALUES if total <= MOST_ONE_HOT else 2):
            wide.append(column)
    return sorted(wide)


def _add_rates(pipeline: Pipeline, columns: list[int], rows: Rows, rates: Rates) -> None:
    tables, added = [], []
    for column in columns:
        codes = pipeline.X[:, column].astype(np.int64) - MISSING
        size = len(rows.columns[column].levels) - MISSING
        tables.append(rates.for_new_rows(codes, size))
        added.append(rates.for_training_rows(codes, size))
        pipeline.origins += [(column, "rate")] * len(rates.overall)
        pipeline.origins.append((column, "frequency"))
    pipeline.transforms.append(AddRates(columns, tables))
    pipeline.X = np.hstack([pipeline.X, *added])


def _one_hot(pipeline: Pipeline, levels: dict[int, Floats], dropped: set[int]) -> None:
    source: list[int] = []
    level: list[float] = []
    origins: list[tuple[int, Role]] = []
    for column, (origin, role) in enumerate(pipeline.origins):
        marks = [] if column in dropped else list(levels.get(column, [np.nan]))
        source += [column] * len(marks)
        level += marks
        is_category = column in levels and role == "value"
        origins += [(origin, "one-hot" if is_category else role)] * len(marks)
    pipeline.add(OneHot(source, np.array(level)))
    pipeline.origins = origins
