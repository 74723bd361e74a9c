"""`auto`'s forest as a model; or, in a file of format 1, its boosted trees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction
from imbalance_cli.methods.ensemble.validation import from_margins
from imbalance_cli.methods.tree_nodes import TreeNodes
from imbalance_cli.stored import stored


@stored("trees", "roots", "branches", "thresholds", "values", "boosted", "baseline", "floor")
@dataclass
class TreesModel(Model):
    """Its scores are log-odds. The arrays are as in `TreeNodes`."""

    roots: Ints
    branches: Ints
    thresholds: Floats
    values: Floats
    boosted: bool = False  # the values are log-odds to add up, not chances to average
    baseline: float = 0.0
    floor: float = 0.01  # added to both chances, as a forest often says exactly 0 or 1

    @cached_property
    def _nodes(self) -> TreeNodes:
        return TreeNodes(self.roots, self.branches, self.thresholds, self.values[:, None])

    def predict(self, queries: Queries) -> Prediction:
        # A forest is grown on, and so compares, numbers of 32 bits.
        X = queries.X if self.boosted else queries.X.astype(np.float32)
        sums = self._nodes.sums(X, [len(self.roots)], self.baseline)[0, :, 0]
        if self.boosted:
            return from_margins(sums)
        chance = sums / len(self.roots)
        return from_margins(np.log((chance + self.floor) / (1 - chance + self.floor)))
