"""The ways in which the baselines combine their trees.

Each model has `sizes`: for each grid point, how many of its first members take part.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction
from imbalance_cli.methods.tree_nodes import TreeNodes
from imbalance_cli.stored import stored


def _sums(trees: TreeNodes, X: Floats, sizes: list[int]) -> Floats:
    return trees.sums(X.astype(np.float32), sizes)  # a tree is grown on numbers of 32 bits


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

    trees: TreeNodes
    sizes: list[int]

    @classmethod
    def of(cls, forest: Any, sizes: list[int], classes: int) -> "Forest":
        members = getattr(forest, "estimators_", [forest])
        shares = [_placed(member.tree_.value[:, 0], forest.classes_, classes) for member in members]
        return cls(TreeNodes.of(members, shares), sizes)

    def predict(self, queries: Queries) -> Prediction:
        sums = _sums(self.trees, queries.X, self.sizes)
        return _from_shares(sums / np.reshape(self.sizes, (-1, 1, 1)))


@stored("weighted-vote", "trees", "sizes", "weights")
@dataclass
class WeightedVote(Model):
    """AdaBoost's rule, SAMME: a tree's weight goes to its class, and is taken from the others."""

    trees: TreeNodes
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
        return cls(
            TreeNodes.of(members, votes), sizes, np.array([weights[:n].sum() for n in sizes])
        )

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
        return _sums(self.trees, X, self.sizes) / self.weights[:, None, None]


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
        means = {
            size: total / size
            for size, total in self._running_totals(queries.X)
            if size in self.sizes
        }
        return _from_shares(np.array([means[size] for size in self.sizes]))

    def _running_totals(self, X: Floats) -> Iterator[tuple[int, Floats]]:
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
