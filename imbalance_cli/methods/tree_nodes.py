"""Fitted trees of any shape as plain arrays, which any later version can load."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from imbalance_cli.arrays import Array, Floats, Ints
from imbalance_cli.geometry.compiled import kernel
from imbalance_cli.stored import stored

_ROWS_AT_ONCE = 4096  # so that they stay in the processor's cache while all the trees pass


@stored("tree-nodes", "roots", "branches", "thresholds", "values")
@dataclass
class TreeNodes:
    """The nodes of all trees, end to end."""

    roots: Ints
    branches: Ints  # (nodes, 3): the feature; the two children from the root, or ≤ 0 in a leaf
    thresholds: Floats
    values: Floats  # (nodes, classes): what a row that ends here adds to each class

    @classmethod
    def of(cls, members: Sequence[Any], values: Sequence[Floats]) -> "TreeNodes":
        """From scikit-learn's trees."""
        trees = [member.tree_ for member in members]
        branches = [np.column_stack([t.feature, t.children_left, t.children_right]) for t in trees]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        thresholds = np.concatenate([tree.threshold for tree in trees])
        return cls(roots, np.vstack(branches).astype(np.int64), thresholds, np.vstack(values))

    def sums(self, X: Array, sizes: Sequence[int], baseline: float = 0) -> Floats:
        """(sizes, rows, classes), added in scikit-learn's order, so that ties fall as there."""
        features, children = self._ways
        if features.max() >= X.shape[1]:
            raise ValueError("the trees are damaged")
        nodes = features, children, self.thresholds, self.values
        total, done, found = np.full((len(X), self.values.shape[1]), float(baseline)), 0, {}
        for size in sorted({*sizes}):
            for start in range(0, len(X), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                _add_leaves(X[rows], self.roots[done:size], *nodes, total[rows])
            found[size], done = total.copy(), size
        return np.array([found[size] for size in sizes])

    @cached_property
    def _ways(self) -> tuple[Array, Array]:
        """Each node's feature, and its children among all the nodes. A leaf leads to itself.

        The arrays may come from a file, so they are checked: no way may lead back, or outside.
        """
        nodes = np.arange(len(self.branches))
        root_of = self.roots[np.searchsorted(self.roots, nodes, side="right") - 1]
        children = np.maximum(root_of[:, None] + self.branches[:, 1:], nodes[:, None])
        reached = np.append(children, self.roots)
        alike = (
            self.thresholds.shape == self.values.shape[:1] == nodes.shape and children.shape[1] == 2
        )
        if not (alike and 0 <= reached.min() <= reached.max() < len(nodes)):
            raise ValueError("the trees are damaged")
        return self.branches[:, 0].clip(0).astype(np.uint32), children.astype(np.uint32)


@kernel()
def _add_leaves(
    X: Array,
    roots: Ints,
    features: Array,
    children: Array,
    thresholds: Floats,
    values: Floats,
    sums: Floats,
) -> None:
    """All rows go down a level at a time, so that the processor need not guess their ways."""
    node_of, moving = np.empty(len(X), np.uint32), np.empty(len(X), np.uint32)
    for root in roots:
        for row in range(len(X)):
            node_of[row], moving[row] = root, row
        count = len(X)
        while count:
            kept = 0
            for i in range(count):
                row = moving[i]
                node = node_of[row]
                child = children[node, np.uint8(X[row, features[node]] > thresholds[node])]
                node_of[row], moving[np.uint32(kept)] = child, row  # unsigned is indexed faster
                kept += child != node
            count = kept
        for label in range(sums.shape[1]):
            for row in range(len(X)):
                sums[row, label] += values[node_of[row], label]
