"""Exact nearest neighbours: `Points(X).nearest(Queries(Q), k)`."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from imbalance_cli.arrays import Array, Floats, Ints
from imbalance_cli.geometry.index import Index, build_index
from imbalance_cli.geometry.scan import pick, scan, scratch_for
from imbalance_cli.geometry.tile import TILE
from imbalance_cli.geometry.tree import build_tree
from imbalance_cli.threads import thread_map

Distance = Literal["euclidean", "manhattan", "cosine"]

TIE = 1e-9  # distances this close, relatively, are equal
_QUERIES_FOR_A_TREE = 768  # fewer do not repay the building of one
_PAIRS_PER_THREAD = 4_000_000
_HUB_NEIGHBOURS = 10


class Neighbours(NamedTuple):
    distances: Floats  # (queries, k), ascending; infinite where there are fewer than k rows
    rows: Ints  # (queries, k); -1 where there are fewer
    ties: Ints  # rows left out though tied with the k-th
    inside: Ints  # rows left out because they are nearer than `beyond`

    @classmethod
    def blank(cls, queries: int, k: int) -> Neighbours:
        counts = np.zeros((2, queries), np.int64)
        return cls(np.full((queries, k), np.inf), np.full((queries, k), -1), *counts)


class Queries:
    """Rows to classify. They remember their searches, so that one serves every method.

    `depth` is the largest k that will be asked for, where that is known. `dense` queries lie as
    close together as the rows, so that more of them can walk the tree as one group.
    """

    def __init__(self, X: Floats, depth: int = 1, dense: bool = False) -> None:
        self.X = np.require(X, np.float64, ["C", "W"])
        self.depth, self.dense = depth, dense
        self.found: WeakKeyDictionary[Points, Neighbours] = WeakKeyDictionary()

    @cached_property
    def by_locality(self) -> Ints:
        return build_tree(self.X, _depth(len(self.X), 2 * TILE), TILE).order

    @cached_property
    def repeat_often(self) -> bool:
        sample = self.X[:: 1 + len(self.X) // 256]
        return len(_distinct(sample)[0]) < 0.97 * len(sample)

    @cached_property
    def directions(self) -> Queries:
        return Queries(_directions(self.X))


class Points:
    """Rows to search among. The distances to a row are divided by the root of its `spread`."""

    def __init__(
        self, X: Floats, distance: Distance = "euclidean", spread: Floats | None = None
    ) -> None:
        self.X = np.require(_directions(X) if distance == "cosine" else X, np.float64, ["C", "W"])
        self.distance = distance
        self._power = 2 if distance == "euclidean" else 1  # from a distance to the scan's gap
        self._weights = np.ones(len(X)) if spread is None else spread ** (-self._power / 2)
        if distance == "cosine":
            self._weights /= 2  # 1 − cos is half the squared distance between directions
        self._indexes: dict[int, Index] = {}

    def __len__(self) -> int:
        return len(self.X)

    def nearest(self, queries: Queries, k: int) -> Neighbours:
        known = queries.found.get(self)
        if known is None or known.rows.shape[1] < k:
            depth = max(k, min(queries.depth, len(self)))
            known = self.nearest_between(queries, depth, 0)
            queries.found[self] = known
        if known.rows.shape[1] == k:
            return known
        kth, rest = known.distances[:, k - 1 : k], known.distances[:, k:]
        tied = (rest <= kth * (1 + TIE)) & (rest < np.inf)
        ties = tied.sum(axis=1) + known.ties * tied[:, -1]
        return Neighbours(known.distances[:, :k].copy(), known.rows[:, :k], ties, known.inside)

    def nearest_between(
        self, queries: Queries, k: int, beyond: Floats | float, within: Floats | float = np.inf
    ) -> Neighbours:
        """The k nearest rows that are at least `beyond` from each query, and less than `within`.

        Where there are fewer, `within` stands for their distance.
        """
        bounds = np.empty((2, len(queries.X)))
        bounds[0], bounds[1] = beyond, within
        if len(queries.X) >= _QUERIES_FOR_A_TREE and queries.repeat_often:
            # Every twin among the rows is a tie to count; count them once for each distinct query.
            first, kind = _distinct(np.column_stack([queries.X, *bounds]))
            found = self._search(Queries(queries.X[first]), k, bounds.take(first, axis=1))
            return Neighbours._make(part[kind] for part in found)
        return self._search(queries, k, bounds)

    def nearest_among(self, queries: Queries, k: int, stages: Array, enough: Floats) -> Neighbours:
        """The k nearest of each query's own candidates, in which -1 stands for none.

        `stages` is (queries, stages, candidates). A query stops after the first stage that leaves
        its k-th nearer than `enough`, which is (queries, stages).
        """
        Q = (queries.directions if self.distance == "cosine" else queries).X
        # No row is filtered, so none but the first is laid out.
        index = self._new_index(self.X[:1], 0)._replace(X=self.X)
        found = Neighbours.blank(len(Q), k)
        gaps, floors = np.maximum(enough, 0) ** self._power, np.zeros(len(Q))
        pick(index, Q, stages, gaps, floors, scratch_for(index, TILE), tuple(found))
        return self._as_distances(found)

    def _search(self, queries: Queries, k: int, bounds: Floats) -> Neighbours:
        queries = queries.directions if self.distance == "cosine" else queries
        count = len(queries.X)
        found = Neighbours.blank(count, k)
        if not count or not len(self):
            return found
        if queries.X.shape[1] != self.X.shape[1]:
            raise ValueError(f"{queries.X.shape[1]} features, where {self.X.shape[1]} are needed")

        leaf, group = _block_sizes(len(self), self.X.shape[1], queries.dense)
        depth = _depth(len(self), leaf) if count >= _QUERIES_FOR_A_TREE else 0
        # Sorting the queries takes longer than a search of a few leaves.
        order = queries.by_locality if depth > 1 else np.arange(count)
        index, (floors, ceilings) = self._index(depth), bounds**self._power
        found.distances[:] = ceilings[:, None]
        size = group * max(4, _PAIRS_PER_THREAD // (group * len(self)))
        parts = [order[start : start + size] for start in range(0, count, size)]

        def search(part: Ints) -> None:
            scan(index, queries.X, part, floors, scratch_for(index, group), tuple(found))

        thread_map(search, parts)
        return self._as_distances(found)

    def _as_distances(self, found: Neighbours) -> Neighbours:
        if self._power == 2:
            np.sqrt(found.distances, out=found.distances)
        return found

    def _index(self, depth: int) -> Index:
        if depth not in self._indexes:
            self._indexes[depth] = self._new_index(self.X, depth)
        return self._indexes[depth]

    def _new_index(self, X: Floats, depth: int) -> Index:
        tie, manhattan = (1 + TIE) ** self._power, self.distance == "manhattan"
        return build_index(X, self._weights, tie, manhattan, depth)


def spread(X: Floats, distance: Distance = "euclidean") -> Floats:
    """Each row's mean distance to its 10 nearest others, above 0: NICDM's hubness reduction.

    NICDM also divides by the query's own spread, which changes no order, ratio or vote.
    """
    others = min(_HUB_NEIGHBOURS, len(X) - 1)
    means = Points(X, distance).nearest(Queries(X), others + 1).distances[:, 1:].mean(axis=1)
    return np.maximum(means, means[means > 0].min()) if means.any() else np.ones(len(X))


def project(X: Floats, matrix: Floats) -> Floats:
    """`X @ matrix`, without BLAS, whose rounding can tell identical rows apart."""
    return np.einsum("ij,jk->ik", X, np.ascontiguousarray(matrix))


def _distinct(X: Floats) -> tuple[Ints, Ints]:
    """The first row of each kind, and the kind of each row."""
    rows = np.ascontiguousarray(X).view(f"V{X.itemsize * X.shape[1]}").ravel()
    return np.unique(rows, return_index=True, return_inverse=True)[1:]


def _block_sizes(rows: int, features: int, dense: bool) -> tuple[int, int]:
    """The rows in a leaf, and the queries in a group.

    In more dimensions a tree passes over less, and the filter gains from longer runs.
    """
    growth = max(1, min(features // 7, 4, rows // 4096))
    return 128 * 2 ** (growth - 1), 8 * TILE * (growth**2 if dense else growth)


def _depth(rows: int, leaf: int) -> int:
    return max(0, (rows // leaf).bit_length() - 1)


def _directions(X: Floats) -> Floats:
    """Unit vectors. A zero row gets an axis of its own, at a right angle to every other row."""
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return np.hstack([X / np.where(lengths > 0, lengths, 1), lengths == 0])
