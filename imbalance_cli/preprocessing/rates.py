"""A category of many values as two numbers: its rate of positives, and its frequency.

A training row gets them from other rows, or the rate would give its own label away. With several
classes there is a rate for each.
"""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.config.schema import CV
from imbalance_cli.preprocessing.pipeline import Transform
from imbalance_cli.rows import Rows
from imbalance_cli.splits.folds import Random, by_group, stratified
from imbalance_cli.stored import stored

MISSING = -2  # the code of a missing category, and the lowest; -1 is that of an unseen one
PRIOR_ROWS = 20  # a value needs this many rows before its own rate counts as much as the overall
FOLDS = 5  # as in scikit-learn's TargetEncoder


@stored("add-rates", "source", "tables", "lowest")
@dataclass
class AddRates(Transform):
    source: list[int]
    tables: list[Floats]  # for each source: (codes, rates and then the frequency)
    lowest: int = MISSING  # the code of a table's first line

    def __call__(self, X: Floats) -> Floats:
        codes = (X[:, column].astype(np.int64) - self.lowest for column in self.source)
        return np.hstack([X, *(table[at] for table, at in zip(self.tables, codes, strict=True))])


class Rates:
    """Works out the rates of any category of these training rows."""

    def __init__(self, rows: Rows, cv: CV, seed: int) -> None:
        self.rows, self.gap = rows, cv.gap_length
        classes = np.eye(len(rows.classes))[rows.y]
        # What each row adds to the tallies of its value: its class, and one row.
        self.tallies = np.column_stack([classes[:, 1 - rows.several_classes :], np.ones(len(rows))])
        self.overall = self.tallies[:, :-1].mean(axis=0)
        if rows.group is not None:
            self.fold_of = by_group(rows.y, rows.group, FOLDS, Random(seed))
        elif rows.time is None:
            self.fold_of = stratified(rows.y, FOLDS, Random(seed))

    def for_new_rows(self, codes: Ints, size: int) -> Floats:
        """A line for each of `size` codes, which count from 0."""
        return self._smoothed(_sums(codes, self.tallies, size), self.overall, len(codes))

    def for_training_rows(self, codes: Ints, size: int) -> Floats:
        if self.rows.time is not None:
            return self._from_earlier_rows(codes, self.rows.time)
        within = _sums(self.fold_of * size + codes, self.tallies, FOLDS * size)
        within = within.reshape(FOLDS, size, -1)
        others = within.sum(axis=0) - within
        totals = others.sum(axis=1, keepdims=True)
        counts = totals[..., -1:].clip(1)
        return self._smoothed(others, totals[..., :-1] / counts, counts)[self.fold_of, codes]

    def _from_earlier_rows(self, codes: Ints, time: Floats) -> Floats:
        times = np.sort(time)
        rank, earlier = np.searchsorted(times, time), np.searchsorted(times, time - self.gap)
        first = codes * len(time)  # so that one sort orders the rows by value, and then by time
        order = np.argsort(first + rank)
        running = np.cumsum(np.insert(self.tallies[order], 0, 0, axis=0), axis=0)
        start, end = np.searchsorted((first + rank)[order], [first, first + earlier])
        seen = running[end] - running[start]
        return self._smoothed(seen, self.overall, (earlier + PRIOR_ROWS)[:, None])

    @staticmethod
    def _smoothed(sums: Floats, overall: Floats, rows: np.ndarray | int) -> Floats:
        counts = sums[..., -1:]
        rates = (sums[..., :-1] + PRIOR_ROWS * overall) / (counts + PRIOR_ROWS)
        return np.concatenate([rates, counts / rows], axis=-1)


def _sums(codes: Ints, tallies: Floats, size: int) -> Floats:
    return np.column_stack([np.bincount(codes, column, size) for column in tallies.T])
