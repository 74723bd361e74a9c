"""The training rows of a neighbour rule, by kind. Each kind is searched apart, as γ reorders them.

The kinds are the classes and then, of two classes, the positives that a sampler made.
"""

from dataclasses import dataclass, field

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Distance, Points, spread
from imbalance_cli.methods.base import Training
from imbalance_cli.stored import stored


@stored("kind-of-rows", "X", "distance", "spread")
@dataclass(eq=False)
class RowKind:
    X: Floats
    distance: Distance
    spread: Floats | None  # of each row, under `hubness: nicdm`
    points: Points = field(init=False)

    def __post_init__(self) -> None:
        self.points = Points(self.X, self.distance, self.spread)


def kinds_of(training: Training, distance: Distance, hubness: str) -> list[RowKind]:
    """Methods, and samples of the same rows, share the kinds and so their searches."""
    key = RowKind, distance, hubness
    if key not in training.memo:
        X, before = training.X, training.unsampled
        if before and hubness == "none":
            real = kinds_of(before, distance, hubness)[:-1]
            kinds = [*real, RowKind(X[len(before.rows) :], distance, None)]
        else:
            spreads = spread(X, distance) if hubness == "nicdm" else None
            kinds = [
                RowKind(
                    X.take(members, axis=0), distance, None if spreads is None else spreads[members]
                )
                for members in _members(training)
            ]
        training.memo[key] = kinds
    return training.memo[key]


def _members(training: Training) -> list[Ints]:
    rows = training.rows
    if rows.several_classes:
        return [np.flatnonzero(rows.y == label) for label in range(len(rows.classes))]
    positive = rows.is_positive
    made = np.zeros_like(positive) if rows.generated is None else rows.generated & positive
    return [np.flatnonzero(mask) for mask in (~positive, positive & ~made, made)]
