"""scikit-learn's forests and boosted trees as plain arrays, which any later version can load."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction
from imbalance_cli.methods.ensemble.stacking import from_margins
from imbalance_cli.stored import stored

_FLOOR = 0.01  # added to both chances, as a forest often says exactly 0 or 1


@stored("trees", "roots", "branches", "thresholds", "values", "boosted", "baseline")
@dataclass
class TreesModel(Model):
    """Its scores are log-odds. The trees' nodes lie end to end."""

    roots: Ints
    branches: Ints  # (nodes, 3): the feature; the two children from the root, or ≤ 0 in a leaf
    thresholds: Floats
    values: Floats
    boosted: bool
    baseline: float = 0.0

    def predict(self, queries: Queries) -> Prediction:
        # A forest is grown on, and so compares, numbers of 32 bits.
        X = queries.X if self.boosted else queries.X.astype(np.float32).astype(float)
        sums = np.full(len(X), self.baseline)
        _add_leaves(X, self.roots, self.branches, self.thresholds, self.values, sums)
        if self.boosted:
            return from_margins(sums)
        chance = sums / len(self.roots)
        return from_margins(np.log((chance + _FLOOR) / (1 - chance + _FLOOR)))


def from_forest(forest: Any) -> TreesModel:
    trees = [estimator.tree_ for estimator in forest.estimators_]
    parts = [
        (t.feature, t.children_left, t.children_right, t.threshold, t.value[:, 0, 1]) for t in trees
    ]
    return TreesModel(*_end_to_end(parts), boosted=False)


def from_booster(booster: Any) -> TreesModel:
    fields = "feature_idx", "left", "right", "num_threshold", "value"
    parts = [tuple(tree.nodes[name] for name in fields) for (tree,) in booster._predictors]
    return TreesModel(*_end_to_end(parts), True, booster._baseline_prediction.item())


def _end_to_end(trees: list[Any]) -> tuple[Ints, Ints, Floats, Floats]:
    *branches, thresholds, values = map(np.concatenate, zip(*trees, strict=True))
    roots = np.cumsum([0, *(len(tree[0]) for tree in trees[:-1])])
    return roots, np.column_stack(branches).astype(np.int64), thresholds, values


@njit(cache=True, nogil=True, boundscheck=True)  # the arrays may come from a file
def _add_leaves(
    X: Floats, roots: Ints, branches: Ints, thresholds: Floats, values: Floats, sums: Floats
) -> None:
    for root in roots:
        for row in range(len(X)):
            node = root
            while True:
                side = 1 + (X[row, branches[node, 0]] > thresholds[node])
                if root + branches[node, side] <= node:
                    break
                node = root + branches[node, side]
            sums[row] += values[node]
