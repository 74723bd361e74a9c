"""The neighbour classifiers: k-NN, and its corrections for imbalance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Distance, Queries, Rows, spread
from imbalance_cli.methods import votes
from imbalance_cli.methods.base import (
    TENTHS,
    Classifier,
    Model,
    Parameter,
    Params,
    Positive,
    Prediction,
    Training,
)
from imbalance_cli.methods.votes import Classes

K = Parameter(3, Annotated[int, Meta(ge=1, le=10_000)], shared=True)
GAMMA = Parameter(1.0, Positive | Literal["exact"], TENTHS, shared=True, moves_cut=True)
GAMMA_SYNTHETIC = Parameter(
    1.0, Positive, tuple(step / 10 for step in range(1, 21)), shared=True, moves_cut=True
)


def classes_of(training: Training, distance: Distance, hubness: str) -> Classes:
    """The rows by kind. Methods, and samples of the same rows, share them and their searches."""
    key = Classes, distance, hubness
    if key not in training.memo:
        X, y = training.X, training.y
        made = np.zeros_like(y) if training.generated is None else training.generated & y
        if training.source and hubness == "none":
            kept = classes_of(training.source, distance, hubness)
            classes = kept._replace(generated=Rows(X[len(training.source.y) :], distance))
        else:
            spreads = spread(X, distance) if hubness == "nicdm" else None
            kinds = map(np.flatnonzero, (~y, y & ~made, made))
            classes = Classes(
                *(
                    Rows(X.take(rows, axis=0), distance, None if spreads is None else spreads[rows])
                    for rows in kinds
                )
            )
        training.memo[key] = classes
    return training.memo[key]


@dataclass
class NeighbourModel(Model):
    rule: str
    training: Training
    distance: Distance
    hubness: str
    ks: Ints
    gammas: Floats  # (points, 2): for real and for generated positives

    def predict(self, queries: Queries) -> Prediction:
        classes = classes_of(self.training, self.distance, self.hubness)
        scores = np.empty((len(self.ks), len(queries.X)))
        for k in sorted(set(self.ks.tolist()), reverse=True):  # the deepest serves the others
            points = self.ks == k
            scores[points] = RULES[self.rule](classes, queries, k, self.gammas[points])
        return Prediction(scores, scores >= votes.CUT)


class NeighbourClassifier(Classifier):
    quick = True

    def __init__(self, rule: str, summary: str, **parameters: Parameter) -> None:
        self.rule, self.summary = rule, summary
        self.parameters = {
            "k": K,
            **parameters,
            "distance": Parameter("euclidean", Distance),
            "hubness": Parameter("none", Literal["none", "nicdm"]),
        }

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        def column(name: str) -> list[Any]:
            return [point[name] for point in points] if name in points[0] else [1] * len(points)

        rows, ks = len(training.y), column("k")
        if max(ks) > rows:
            notes.add(f"k lowered to the {rows} training rows")
        if max(ks) > (positives := np.count_nonzero(training.y)):
            notes.add(f"fewer positives ({positives}) than k")
        gammas = np.array([column("gamma"), column("gamma_synthetic")], float).T.copy()
        space = points[0]["distance"], points[0]["hubness"]
        return NeighbourModel(self.rule, training, *space, np.minimum(ks, rows), gammas)


def _duplicated(classes: Classes, queries: Queries, k: int, gammas: Floats) -> Floats:
    copies = max(1, round(len(classes.negative) / classes.positives))
    return votes.gamma_scores(classes, queries, k, gammas, copies)


def _class_weighted(classes: Classes, queries: Queries, k: int, gammas: Floats) -> Floats:
    gamma = (classes.positives / len(classes.negative)) ** (1 / queries.X.shape[1])
    return votes.gamma_scores(classes, queries, k, gamma * gammas)


RULES: dict[str, Callable[[Classes, Queries, int, Floats], Floats]] = {
    "gamma": votes.gamma_scores,
    "duplicated": _duplicated,
    "class-weighted": _class_weighted,
    "distance-weighted": lambda rows, queries, k, _: votes.distance_weighted_scores(
        rows, queries, k
    ),
    "rare-class": lambda rows, queries, k, _: votes.rare_class_scores(rows, queries, k),
}

KNN = NeighbourClassifier("gamma", "Majority of the k nearest")
WKNN = NeighbourClassifier("distance-weighted", "Votes weighted by 1/distance")
DUP_KNN = NeighbourClassifier("duplicated", "Each positive votes round(N/P) times")
CWKNN = NeighbourClassifier("class-weighted", "Distances scaled by the size of each class")
KRNN = NeighbourClassifier("rare-class", "The positives' share of the region around the k-th")
GAMMA_KNN = NeighbourClassifier("gamma", "Distances to positives multiplied by γ", gamma=GAMMA)
