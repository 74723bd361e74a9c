"""Fitted trees as plain arrays, which any later version can load, and the ways to combine them.

Each model has `sizes`: for each grid point, how many of its first members take part.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import kernel
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction
from imbalance_cli.stored import stored


@stored("tree-nodes", "roots", "branches", "thresholds", "values")
@dataclass
class Trees:
    """The nodes of all trees, end to end."""

    roots: Ints
    branches: Ints  # (nodes, 3): the feature; the two children from the root, or -1 in a leaf
    thresholds: Floats
    values: Floats  # (nodes, classes): what a row that ends here adds to each class

    @classmethod
    def of(cls, members: Sequence[Any], values: Sequence[Floats]) -> "Trees":
        trees = [member.tree_ for member in members]
        branches = [np.column_stack([t.feature, t.children_left, t.children_right]) for t in trees]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        thresholds = np.concatenate([tree.threshold for tree in trees])
        return cls(roots, np.vstack(branches).astype(np.int64), thresholds, np.vstack(values))

    def sums(self, X: Floats, sizes: Sequence[int]) -> Floats:
        """(sizes, rows, classes), added in scikit-learn's order, so that ties fall as there."""
        X = X.astype(np.float32)  # a tree is grown on, and so compares, numbers of 32 bits
        total, done, found = np.zeros((len(X), self.values.shape[1])), 0, {}
        for size in sorted({*sizes}):
            _add_leaves(
                X, self.roots[done:size], self.branches, self.thresholds, self.values, total
            )
            found[size], done = total.copy(), size
        return np.array([found[size] for size in sizes])


@kernel(boundscheck=True)  # the arrays may come from a file
def _add_leaves(
    X: Any, roots: Ints, branches: Ints, thresholds: Floats, values: Floats, sums: Floats
) -> None:
    for root in roots:
        for row in range(len(X)):
            node = root
            while root + min(branches[node, 1], branches[node, 2]) > node:
                node = root + branches[node, 1 + (X[row, branches[node, 0]] > thresholds[node])]
            for label in range(sums.shape[1]):
                sums[row, label] += values[node, label]


def _from_shares(shares: Floats) -> Prediction:
    labels = shares.argmax(axis=-1)
    return (
        Prediction(shares[..., 1], labels > 0)
        if shares.shape[-1] == 2
        else Prediction(shares, labels)
    )


@stored("forest", "trees", "sizes")
@dataclass
class Forest(Model):
    """The mean of the trees' shares of each class."""

    trees: Trees
    sizes: list[int]

    @classmethod
    def of(cls, forest: Any, sizes: list[int], classes: int) -> "Forest":
        members = getattr(forest, "estimators_", [forest])
        shares = [_placed(member.tree_.value[:, 0], forest.classes_, classes) for member in members]
        return cls(Trees.of(members, shares), sizes)

    def predict(self, queries: Queries) -> Prediction:
        sums = self.trees.sums(queries.X, self.sizes)
        return _from_shares(sums / np.reshape(self.sizes, (-1, 1, 1)))


@stored("weighted-vote", "trees", "sizes", "weights")
@dataclass
class WeightedVote(Model):
    """AdaBoost's rule, SAMME: a tree's weight goes to its class, and is taken from the others."""

    trees: Trees
    sizes: list[int]
    weights: Floats  # for each size, of all its trees together

    @classmethod
    def of(cls, booster: Any, sizes: list[int], classes: int) -> "WeightedVote":
        members, weights = booster.estimators_, booster.estimator_weights_
        against = -1 / (booster.n_classes_ - 1)
        votes = [
            np.where(_winners(member)[:, None] == np.arange(classes), weight, against * weight)
            for member, weight in zip(members, weights, strict=False)  # it may have stopped early
        ]
        return cls(Trees.of(members, votes), sizes, np.array([weights[:n].sum() for n in sizes]))

    @property
    def boundary(self) -> float:
        return 0.0

    def predict(self, queries: Queries) -> Prediction:
        votes = self._votes(queries.X)
        if votes.shape[-1] > 2:
            return Prediction(self.shares(queries.X), votes.argmax(axis=-1))
        margins = votes[..., 1] - votes[..., 0]
        return Prediction(margins, margins > 0)

    def shares(self, X: Floats) -> Floats:
        votes = self._votes(X)
        return Prediction.of_margins(votes / (votes.shape[-1] - 1)).scores

    def _votes(self, X: Floats) -> Floats:
        return self.trees.sums(X, self.sizes) / self.weights[:, None, None]


@stored("bag-of-votes", "members", "sizes")
@dataclass
class BagOfVotes(Model):
    """The mean of several boosters' shares of each class."""

    members: list[WeightedVote]
    sizes: list[int]

    @classmethod
    def of(cls, bag: Any, sizes: list[int], classes: int) -> "BagOfVotes":
        boosters = [pipeline[-1] for pipeline in bag.estimators_]
        return cls([WeightedVote.of(one, [one.n_estimators], classes) for one in boosters], sizes)

    def predict(self, queries: Queries) -> Prediction:
        means = {size: total / size for size, total in self._sums(queries.X) if size in self.sizes}
        return _from_shares(np.array([means[size] for size in self.sizes]))

    def _sums(self, X: Floats) -> Iterator[tuple[int, Floats]]:
        total: Any = 0
        for size, member in enumerate(self.members, 1):
            total = total + member.shares(X)[0]
            yield size, total


def _winners(tree: Any) -> Ints:
    return tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)]


def _placed(values: Floats, seen: Ints, classes: int) -> Floats:
    """With a column for every class, as the training rows may lack one."""
    placed = np.zeros((len(values), classes))
    placed[:, seen] = values
    return placed
