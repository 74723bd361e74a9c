"""Trees of any shape as plain arrays, and their predictions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import kernel
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction
from imbalance_cli.methods.ensemble.validation import from_margins
from imbalance_cli.stored import stored

Array = np.ndarray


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

    @cached_property
    def _ways(self) -> tuple[Array, Array]:
        """Each node's feature, and its children among all the nodes. A leaf leads to itself.

        The arrays may come from a file, so they are checked: no way may lead back, or outside.
        """
        nodes = np.arange(len(self.branches))
        root_of = self.roots[np.searchsorted(self.roots, nodes, side="right") - 1]
        children = np.maximum(root_of[:, None] + self.branches[:, 1:], nodes[:, None])
        reached = np.append(children, self.roots)
        alike = self.thresholds.shape == self.values.shape == nodes.shape
        if not (
            alike and children.shape[1] == 2 and 0 <= reached.min() <= reached.max() < len(nodes)
        ):
            raise ValueError("the trees are damaged")
        return self.branches[:, 0].clip(0).astype(np.uint32), children.astype(np.uint32)

    def predict(self, queries: Queries) -> Prediction:
        # A forest is grown on, and so compares, numbers of 32 bits.
        X = queries.X if self.boosted else queries.X.astype(np.float32)
        features, children = self._ways
        if features.max() >= X.shape[1]:
            raise ValueError("the trees are damaged")
        sums = np.full(len(X), self.baseline)
        _add_leaves(X, self.roots, features, children, self.thresholds, self.values, sums)
        if self.boosted:
            return from_margins(sums)
        chance = sums / len(self.roots)
        return from_margins(np.log((chance + self.floor) / (1 - chance + self.floor)))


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
        for row in range(len(X)):
            sums[row] += values[node_of[row]]
