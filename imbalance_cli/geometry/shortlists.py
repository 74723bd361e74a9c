"""One deep search of a whole table, which answers the searches of its folds exactly.

A fold holds some of the same rows, scaled a little differently. Say that it stretches each column
by at least s, and strays from that by at most e. A row that is not on a query's shortlist was at
least R away in the whole table, so in the fold it is at least s·R − 2e away. If the k-th nearest on
the shortlist is nearer than that, the answer is certain. The other queries are searched as usual.
"""

import math
from threading import Lock

import numpy as np

from imbalance_cli.arrays import Array, Bools, Floats, Ints
from imbalance_cli.geometry.compiled import compiled
from imbalance_cli.geometry.space import Neighbours, Points, Queries

_MARGIN = 1 + 1e-6  # more than a tie, and than the rounding of a distance
_PART = 3072  # rows whose lists one thread makes at a time
_TRIAL = 768  # queries that tell whether the lists would serve a fold
_MOST_TIMES_LONGER = 5  # past it, a list costs more than the searches that it saves
_LONG_LIST = 24  # a shorter one has few insertions to spare
_SAMPLED_IN_A_LIST = 4  # on average: enough to guess its radius, in a small share of the time
_SAMPLE = 1024  # rows that give each column's usual spread


class Shortlists:
    """Each row's nearest rows in the whole table `X`. Many threads may ask at once."""

    def __init__(self, X: Floats, length: int) -> None:
        squeezed = _squeezed_columns(X)
        self._width, self._columns = X.shape[1], np.flatnonzero(~squeezed)
        # A fold may give weight to a column that is left out here, and so needs more to pick from.
        # It reads a list in stages, and stops at the first that makes its answer certain.
        self._shape = min(1 + int(squeezed.sum()), _MOST_TIMES_LONGER), length
        self._length = math.prod(self._shape)
        self._table = Points(X.take(self._columns, axis=1))
        self._sample = Points(self._table.X[:: 1 + self._length // _SAMPLED_IN_A_LIST])
        self._lists = np.empty((len(X), *self._shape), np.int32)
        self._radii = np.full(self._lists.shape[:2], np.nan)  # to the last row of each stage
        order = Queries(self._table.X).by_locality
        self._parts = [(order[i : i + _PART], Lock()) for i in range(0, len(X), _PART)]

    def nearest(
        self, points: Points, at: Ints, Q: Floats, asked: Ints, k: int
    ) -> Neighbours | None:
        """What `points.nearest` finds for `Q`; `at` and `asked` are their rows in the table.

        It is None if too few answers would be certain to repay the making of the lists.
        """
        if Q.shape[1] != self._width:  # this fold lacks a rare category
            return None
        stretch, error = self._compare((points.X, at), (Q, asked))
        place = np.full(len(self._table) + 1, -1, np.int32)  # the last is for a short list's -1
        place[at] = np.arange(len(at))

        def attempt(Q: Floats, lists: Array, radii: Floats) -> tuple[Neighbours, Ints]:
            enough = (stretch * radii - 2 * error) / _MARGIN
            found = points.nearest_among(Queries(Q), k, place[lists], enough)
            return found, np.flatnonzero(~(found.distances[:, -1] < enough[:, -1]))

        if np.isnan(self._radii).all():
            some = slice(None, None, max(1, len(Q) // _TRIAL))
            if 2 * len(attempt(Q[some], *self._search(asked[some]))[1]) > len(Q[some]):
                return None
        self._make_lists()
        found, unsure = attempt(Q, self._lists[asked], self._radii[asked])
        for whole, part in zip(found, points.nearest(Queries(Q[unsure]), k), strict=True):
            whole[unsure] = part
        return found

    def _search(self, rows: Ints) -> tuple[Ints, Floats]:
        queries, radii = Queries(self._table.X[rows], dense=True), np.full(len(rows), np.inf)
        if self._length >= _LONG_LIST:  # a guess at the radius spares most of the insertions
            radii = self._sample.nearest(queries, _SAMPLED_IN_A_LIST + 1).distances[:, -1]
        found = self._table.nearest_between(queries, self._length, 0, radii)
        shape = len(rows), *self._shape
        return found.rows.reshape(shape), found.distances.reshape(shape)[:, :, -1]

    def _make_lists(self) -> None:
        """Each thread first takes the parts that no other has, and then waits for the rest."""
        for wait in (False, True):
            for rows, lock in self._parts:
                if lock.acquire(blocking=wait):
                    try:
                        if np.isnan(self._radii[rows[0], 0]):
                            self._lists[rows], self._radii[rows] = self._search(rows)
                    finally:
                        lock.release()

    def _compare(self, *fold: tuple[Floats, Ints]) -> tuple[float, float]:
        """s and e, measured on the fold's own numbers, so that they hold whatever made those."""
        table, width = self._table.X, self._table.X.shape[1]
        low, high = np.full((2, width), np.inf), np.full((2, width), -np.inf)
        for X, rows in fold:
            _widen(table, rows, X, self._columns, low, high)
        there, here = high - low
        slopes = here / np.where(there > 0, there, 1)
        errors = np.zeros(width)
        for X, rows in fold:
            _stray(table, rows, X, self._columns, low, slopes, errors)
        errors += 4 * np.finfo(float).eps * here  # the rounding of that measurement
        # A column that is constant or absent in the table can only add to the fold's distances.
        return min(slopes[there > 0], default=0), float(np.linalg.norm(errors[there > 0]))


def _squeezed_columns(X: Floats) -> Bools:
    """Those that a few wild values have flattened. Their scale differs most between folds."""
    spreads = np.ptp(np.quantile(X[:: 1 + len(X) // _SAMPLE], [0.01, 0.99], axis=0), axis=0)
    return (spreads > 0) & (spreads < np.median(spreads) / 10)


@compiled("nnan", "nsz")
def _widen(table: Floats, rows: Ints, X: Floats, columns: Ints, low: Floats, high: Floats) -> None:
    """The range of each column: in the table, and in the fold."""
    for i, row in enumerate(rows):
        for j in range(len(columns)):
            low[0, j], high[0, j] = min(low[0, j], table[row, j]), max(high[0, j], table[row, j])
        for j, column in enumerate(columns):
            low[1, j], high[1, j] = min(low[1, j], X[i, column]), max(high[1, j], X[i, column])


@compiled("nnan", "nsz")
def _stray(
    table: Floats, rows: Ints, X: Floats, columns: Ints, low: Floats, slopes: Floats, most: Floats
) -> None:
    """How far each column of the fold strays from a straight line through the table's."""
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            expected = (table[row, j] - low[0, j]) * slopes[j]
            most[j] = max(most[j], abs(X[i, column] - low[1, j] - expected))
