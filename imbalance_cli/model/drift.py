"""Noticing that a column of new rows is unlike the one that the model learned from.

A column is summed up as the shares of a few events, such as "is empty" or "is above 250". It has
drifted if a share has moved far, and further than chance would move it in files of these sizes.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.column import Column, Kind
from imbalance_cli.data.new_rows import Chunk
from imbalance_cli.data.reading import Cost, Reading
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

_QUANTILES = (0, 0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1)
_COMMON_VALUES = 20  # of a category; a rarer one has too small a share to move far
_FAR = 0.3  # Cohen's h: from 50% to 65%, from 10% to 21%, or from nothing to 2%
_FALSE_ALARMS = 0.001  # the share of unchanged files that may draw a notice

Source = int | Literal["missed", "alert"]  # a feature's position, or a cost


@stored("profile", "name", "kind", "source", "marks", "counts")
@dataclass(frozen=True)
class Profile:
    name: str
    kind: Kind
    source: Source
    marks: list[float]  # a number's quantiles, or the codes of a category's common values
    counts: list[int]  # of the training rows, as `tally` gives them

    def tally(self, values: Floats) -> Ints:
        """How many rows there are, how many have a value, and how many show each event."""
        known, marks = np.sort(values[~np.isnan(values)]), self.marks
        below, up_to = np.searchsorted(known, marks), np.searchsorted(known, marks, "right")
        if self.kind == "date":  # that later rows have later dates is no drift
            events = [np.count_nonzero(known % 1)]
        elif self.kind == "number":
            events = [*below[:1], *(len(known) - up_to)]
        else:
            events = [np.count_nonzero(known < 0), *(up_to - below)]
        return np.array([len(values), len(known), *events], np.int64)

    def event(self, position: int, column: Column | None) -> str:
        if self.kind == "date":
            return "have a time of day"
        if self.kind == "number":
            side = "above" if position else "below"
            return f"are {side} {self.marks[max(0, position - 1)]:,.10g}"
        if not position:
            return "were never seen in training"
        code = int(self.marks[position - 1])
        return f"are {column.levels[code]!r}" if column and column.levels else f"are {bool(code)}"


def profiles_of(rows: Rows, reading: Reading) -> list[Profile]:
    """Of each feature, and of the costs that are no features."""
    names = {column.name for column in rows.columns}
    costs: dict[Source, Cost | None] = {"missed": reading.missed, "alert": reading.alert}
    others = [
        (source, cost.column)
        for source, cost in costs.items()
        if cost and cost.column and cost.column.name not in names
    ]
    return [_profile(rows, *pair) for pair in (*enumerate(rows.columns), *others)]


def _values(rows: Rows, source: Source) -> Floats | None:
    return rows.X[:, source] if isinstance(source, int) else getattr(rows, source)


def _profile(rows: Rows, source: Source, column: Column) -> Profile:
    values = np.asarray(_values(rows, source))
    known, marks = values[~np.isnan(values)], np.empty(0)
    if column.kind == "number" and len(known):
        marks = np.unique(np.quantile(known, _QUANTILES, method="nearest"))
    elif column.kind in ("category", "boolean"):
        codes, sizes = np.unique(known, return_counts=True)
        marks = codes[np.argsort(-sizes, kind="stable")[:_COMMON_VALUES]]
    counts = Profile(column.name, column.kind, source, marks.tolist(), []).tally(values)
    if column.kind == "category":
        counts[2] = _new_values_expected(values, rows)
    return Profile(column.name, column.kind, source, marks.tolist(), counts.tolist())


def _new_values_expected(values: Floats, rows: Rows) -> int:
    """As Good and Turing did: the rows whose value no other row, or no other group, has.

    Where values come and go with time, the later half's new values are a better guide.
    """
    at = np.flatnonzero(~np.isnan(values))
    codes, owners = values[at].astype(np.int64), at if rows.group is None else rows.group[at]
    owned = np.unique(np.column_stack([codes, owners]), axis=0)[:, 0].astype(np.int64)
    expected = np.count_nonzero(np.bincount(owned)[codes] == 1)
    if rows.time is not None:
        earlier, later = np.array_split(codes[np.argsort(rows.time[at], kind="stable")], 2)
        expected = max(expected, 2 * np.count_nonzero(~np.isin(later, earlier)))
    return int(expected)


class Drift:
    """Watches the chunks of one file go by."""

    def __init__(self, profiles: list[Profile], columns: tuple[Column, ...]) -> None:
        self.profiles, self.columns = profiles, columns
        self.counts = [np.zeros(len(profile.counts), np.int64) for profile in profiles]
        self.unseen: dict[Source, Counter[str]] = {}

    def add(self, chunk: Chunk) -> None:
        for profile, counts in zip(self.profiles, self.counts, strict=True):
            if (values := _values(chunk.rows, profile.source)) is not None:
                counts += profile.tally(values)
            at = profile.source
            if profile.kind == "category" and isinstance(at, int) and not self.unseen.get(at):
                self.unseen[at] = chunk.unseen(at)  # a few examples are enough

    def notices(self) -> list[str]:
        events = sum(len(profile.counts) - 1 for profile in self.profiles)
        needed = np.log(max(1, events) / _FALSE_ALARMS)
        pairs = zip(self.profiles, self.counts, strict=True)
        return [text for pair in pairs if (text := self._notice(*pair, needed))]

    def _notice(self, profile: Profile, counts: Ints, needed: float) -> str | None:
        (was, of_old), (now, of_new) = _shares(np.array(profile.counts)), _shares(counts)
        moved = np.abs(2 * np.arcsin(np.sqrt(now)) - 2 * np.arcsin(np.sqrt(was)))
        drifted = (moved >= _FAR) & (_evidence(was, of_old, now, of_new) >= needed)
        is_coded = profile.kind in ("category", "boolean")
        if is_coded:
            drifted[1] &= now[1] > was[1]  # fewer new values than expected do no harm
        if not drifted.any():
            return None
        # Gaps and new values explain the other changes, so they are named first.
        first = np.flatnonzero(drifted[: 1 + is_coded])
        event = int(first[0] if len(first) else np.argmax(moved * drifted))
        column = self.columns[profile.source] if isinstance(profile.source, int) else None
        what = f"values {profile.event(event - 1, column)}" if event else "cells are empty"
        usual = f"against {_per_cent(was[event])} in training"
        if is_coded and event == 1:
            commonest = self.unseen.get(profile.source, Counter()).most_common(3)
            usual = f"such as {', '.join(repr(value[:40]) for value, _ in commonest)}"
        return (
            f"column {profile.name!r} has drifted: {_per_cent(now[event])} of its {what}, {usual}"
        )


def _shares(counts: Ints) -> tuple[Floats, Ints]:
    """Of gaps among the rows, and then of each event among the values; and of how many."""
    rows, known, *events = counts
    among = np.array([rows] + [known] * len(events))
    return (np.array([rows - known, *events]) / among.clip(1)).clip(0, 1), among


def _evidence(was: Floats, of_old: Ints, now: Floats, of_new: Ints) -> Floats:
    """The log-likelihood ratio of two shares to one. Chance passes x about once in eˣ files."""

    def log_likelihood(share: Floats, rows: Ints) -> Floats:
        return rows * sum(side * np.log(side.clip(1e-300)) for side in (share, 1 - share))

    pooled = (was * of_old + now * of_new) / (of_old + of_new).clip(1)
    apart = log_likelihood(was, of_old) + log_likelihood(now, of_new)
    return apart - log_likelihood(pooled, of_old + of_new)


def _per_cent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"
