"""Several classes, by a classifier of two: each against the rest, or each against each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import CLASS_WEIGHTS, Model, Params, Prediction, Training
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

FitAtPoints = Callable[[Training, Sequence[Params], set[str]], Model]


@stored("one-against-rest", "members")
@dataclass
class OneAgainstRest(Model):
    members: list[Model]  # one for each class; the highest score wins

    def predict(self, queries: Queries) -> Prediction:
        scores = np.stack([member.predict(queries).scores for member in self.members], axis=-1)
        are_shares = self.members[0].boundary > 0
        return Prediction.of_strengths(scores) if are_shares else Prediction.of_margins(scores)


@stored("one-against-one", "classes", "members")
@dataclass
class OneAgainstOne(Model):
    """As in libsvm, the class with most wins is chosen, and between equals the first."""

    classes: int
    members: list[Model]  # for the pairs (0, 1), (0, 2) …, with the later class as the positive

    def predict(self, queries: Queries) -> Prediction:
        found = [member.predict(queries).scores for member in self.members]
        wins, leads = np.zeros((2, *found[0].shape, self.classes))
        for pair, margins in zip(combinations(range(self.classes), 2), found, strict=True):
            wins[..., pair] += np.stack([margins < 0, margins >= 0], axis=-1)
            leads[..., pair] += np.stack([-margins, margins], axis=-1)
        # The scores are scikit-learn's: the wins, moved by less than ⅓ by the summed margins.
        scores = Prediction.of_margins(wins + leads / (3 * (np.abs(leads) + 1))).scores
        return Prediction(scores, wins.argmax(axis=-1))


def one_against_rest(
    fit: FitAtPoints, training: Training, points: Sequence[Params], notes: set[str]
) -> Model:
    rows, members = training.rows, []
    for own in range(len(rows.classes)):
        two = rows.one_against_rest(own)
        members.append(fit(training.with_rows(two), _weighed(points, rows, None, own), notes))
    return OneAgainstRest(members)


def one_against_one(
    fit: FitAtPoints, training: Training, points: Sequence[Params], notes: set[str]
) -> Model:
    rows, members = training.rows, []
    for other, own in combinations(range(len(rows.classes)), 2):
        pair = rows.take(np.flatnonzero((rows.y == other) | (rows.y == own)))
        two = pair.one_against_rest(own)
        members.append(fit(training.with_rows(two), _weighed(points, rows, other, own), notes))
    return OneAgainstOne(len(rows.classes), members)


def _weighed(points: Sequence[Params], rows: Rows, other: int | None, own: int) -> Sequence[Params]:
    """`points`, with two class weights. The rest, as one class, has the mean weight of its rows."""
    if CLASS_WEIGHTS not in points[0]:
        return points
    classes = np.arange(len(rows.classes))
    shares = rows.class_sizes * (classes != own if other is None else classes == other)
    return [
        point | {CLASS_WEIGHTS: (np.average(weights, weights=shares), weights[own])}
        for point in points
        for weights in [point[CLASS_WEIGHTS]]
    ]
