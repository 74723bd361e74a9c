"""A training column, summed up as the counts of a few events, such as "is above 250"."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.column import Column, Kind
from imbalance_cli.data.reading import Reading
from imbalance_cli.decisions.costs import Cost
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

_QUANTILES = (0, 0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1)
_COMMON_VALUES = 20  # of a category; a rarer one has too small a share to move far
# Of the span of the middle 80%, so about 0.4 standard deviations. Ages and prices creep by less.
_SLACK = 0.15

Watched = int | Literal["missed", "alert"]  # a feature's position, or a cost


@stored("profile", "name", "kind", "source", "marks", "slack", "counts")
@dataclass(frozen=True)
class Profile:
    name: str
    kind: Kind
    source: Watched
    marks: list[float]  # a number's quantiles, or the codes of a category's common values
    slack: float  # how far past a mark a new number must be, to count as past it
    counts: list[int]  # of the training rows, as `tally` gives them without slack

    def tally(self, values: Floats) -> Ints:
        """How many rows there are, how many have a value, and how many show each event."""
        known, marks = np.sort(values[~np.isnan(values)]), np.array(self.marks)
        below = np.searchsorted(known, marks - self.slack)
        up_to = np.searchsorted(known, marks + self.slack, "right")
        if self.kind == "date":  # that later rows have later dates is no drift
            events = [np.count_nonzero(known % 1)]
        elif self.kind == "number":
            events = [*below, *(len(known) - up_to)]
        else:
            events = [np.count_nonzero(known < 0), *(up_to - below)]
        return np.array([len(values), len(known), *events], np.int64)


def profiles_of(rows: Rows, reading: Reading) -> list[Profile]:
    """Of each feature, and of the costs that are no features."""
    names = {column.name for column in rows.columns}
    costs: dict[Watched, Cost | None] = {"missed": reading.missed, "alert": reading.alert}
    others = [
        (source, cost.column)
        for source, cost in costs.items()
        if cost and cost.column and cost.column.name not in names
    ]
    return [_profile(rows, *pair) for pair in (*enumerate(rows.columns), *others)]


def values_of(rows: Rows, source: Watched) -> Floats | None:
    return rows.X[:, source] if isinstance(source, int) else getattr(rows, source)


def _profile(rows: Rows, source: Watched, column: Column) -> Profile:
    values = np.asarray(values_of(rows, source))
    known, marks, slack = values[~np.isnan(values)], np.empty(0), 0.0
    if column.kind == "number" and len(known):
        at = dict(zip(_QUANTILES, np.quantile(known, _QUANTILES, method="nearest"), strict=True))
        marks, slack = np.unique(list(at.values())), float(_SLACK * (at[0.9] - at[0.1]))
    elif column.kind in ("category", "boolean"):
        codes, sizes = np.unique(known, return_counts=True)
        marks = codes[np.argsort(-sizes, kind="stable")[:_COMMON_VALUES]]
    profile = Profile(column.name, column.kind, source, marks.tolist(), 0.0, [])
    counts = profile.tally(values)
    if column.kind == "category":
        counts[2] = _new_values_expected(values, rows)
    return replace(profile, slack=slack, counts=counts.tolist())


def _new_values_expected(values: Floats, rows: Rows) -> int:
    """As Good and Turing did: the rows whose value no other row, or no other group, has.

    Where values come and go with time, the later half's new values are a better guide.
    """
    at = np.flatnonzero(~np.isnan(values))
    codes = owned = values[at].astype(np.int64)
    if rows.group is not None:
        owned = np.unique(np.column_stack([codes, rows.group[at]]), axis=0)[:, 0].astype(np.int64)
    expected = np.count_nonzero(np.bincount(owned)[codes] == 1)
    if rows.time is not None:
        earlier, later = np.array_split(codes[np.argsort(rows.time[at], kind="stable")], 2)
        expected = max(expected, 2 * np.count_nonzero(~np.isin(later, earlier)))
    return int(expected)
