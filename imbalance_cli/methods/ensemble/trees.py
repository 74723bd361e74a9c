"""Trees of any shape as plain arrays, and their predictions."""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import kernel
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction
from imbalance_cli.methods.ensemble.validation import from_margins
from imbalance_cli.stored import stored

_ROWS_AT_ONCE = 1024  # they stay in the cache while all the trees read them


@stored("trees", "roots", "branches", "thresholds", "values", "boosted", "baseline", "floor")
@dataclass
class TreesModel(Model):
    """Its scores are log-odds. The trees' nodes lie end to end."""

    roots: Ints
    branches: Ints  # (nodes, 3): the feature; the two children from the root, or ≤ 0 in a leaf
    thresholds: Floats
    values: Floats
    boosted: bool = False  # the values are log-odds to add up, not chances to average
    baseline: float = 0.0
    floor: float = 0.01  # added to both chances, as a forest often says exactly 0 or 1

    def predict(self, queries: Queries) -> Prediction:
        # A forest is grown on, and so compares, numbers of 32 bits.
        X = queries.X if self.boosted else queries.X.astype(np.float32)
        sums = np.full(len(X), self.baseline)
        for start in range(0, len(X), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            _add_leaves(
                X[rows], self.roots, self.branches, self.thresholds, self.values, sums[rows]
            )
        if self.boosted:
            return from_margins(sums)
        chance = sums / len(self.roots)
        return from_margins(np.log((chance + self.floor) / (1 - chance + self.floor)))


@kernel(boundscheck=True)  # the arrays may come from a file
def _add_leaves(
    X: Floats, roots: Ints, branches: Ints, thresholds: Floats, values: Floats, sums: Floats
) -> None:
    """All rows go down a level at a time, so that the processor need not guess their ways."""
    node_of, moving = np.empty(len(X), np.uint32), np.empty(len(X), np.uint32)
    for root in roots:
        for row in range(len(X)):
            node_of[row], moving[row] = root, row
        count = len(X)
        while count:
            left = 0
            for i in range(count):
                row = moving[i]
                node = node_of[row]
                child = root + branches[node, 1 + (X[row, branches[node, 0]] > thresholds[node])]
                node_of[row], moving[np.uint32(left)] = max(child, node), row
                left += child > node
            count = left
        for row in range(len(X)):
            sums[row] += values[node_of[row]]
