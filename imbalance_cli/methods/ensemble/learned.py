"""`learned-gamma-knn`: γkNN's ratio of distances, averaged over learned metrics and sizes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.geometry.space import Points, Queries
from imbalance_cli.methods.base import Classifier, Model, Params, Prediction, Training
from imbalance_cli.methods.ensemble.describer import Describer
from imbalance_cli.methods.ensemble.stacking import (
    Sum,
    fold_notes,
    refitted,
    sample,
    stack,
    steady_cut,
)
from imbalance_cli.methods.ensemble.views import View, learn_views, through
from imbalance_cli.stored import stored

SIZES = (1, 3, 8, 32)
_STIFFNESS = 10


@stored("distance-ratios", "views", "rows", "y")
@dataclass
class DistanceRatios(Model):
    """d⁻/(d⁻ + d⁺) for each view and size, where d is the mean distance to a class's nearest."""

    views: list[View]
    rows: list[Floats]  # the training rows, through each view
    y: Bools

    @classmethod
    def fit(cls, training: Training) -> "DistanceRatios":
        views = learn_views(training)
        return cls(views, [through(view, training.X) for view in views], training.rows.is_positive)

    def predict(self, queries: Queries) -> Prediction:
        ratios = []
        for view, rows in zip(self.views, self.rows, strict=True):
            seen = Queries(through(view, queries.X))
            negative, positive = (_mean_distances(rows[side], seen) for side in (~self.y, self.y))
            ratios.append(negative / (negative + positive))
        return Prediction(np.vstack(ratios), np.vstack(ratios) >= 0.5)


def _mean_distances(rows: Floats, queries: Queries) -> Floats:
    """(sizes, queries). Never 0, so that a query on rows of both classes has the ratio ½."""
    sizes = np.minimum(SIZES, len(rows))
    distances = Points(rows).nearest(queries, int(sizes[-1])).distances
    return (distances.cumsum(axis=1)[:, sizes - 1] / sizes).T + 1e-9


def stack_ratios(training: Training) -> tuple[Sum, Floats]:
    """The ratios weighed into log-odds, and the out-of-fold log-odds of every row."""
    ratios = refitted(DistanceRatios.fit, training)
    total = stack([ratios], training.rows.is_positive, _STIFFNESS)
    return total, total.of(ratios.scores)


@stored("learned", "describer", "mean_ratio", "cut", "kept")
@dataclass
class LearnedModel(Model):
    describer: Describer
    mean_ratio: Sum  # of one DistanceRatios, with weights that add up to 1
    cut: float
    kept: Ints  # where its rows were among the training rows

    @property
    def boundary(self) -> float:
        return self.cut

    @property
    def gamma(self) -> float:
        """d⁻/(d⁻ + d⁺) ≥ cut exactly when γ·d⁺ ≤ d⁻."""
        return self.cut / (1 - self.cut)

    def predict(self, queries: Queries) -> Prediction:
        scores = self.mean_ratio.predict(Queries(self.describer(queries.X))).scores
        return Prediction(scores, scores >= self.cut)

    def neighbours(self, queries: Queries, count: int) -> Ints:
        """Each query's nearest training rows, in the view that weighs most, and after γ."""
        (ratios,) = self.mean_ratio.members
        assert isinstance(ratios, DistanceRatios)
        chief = self.mean_ratio.weights.reshape(-1, len(SIZES)).sum(axis=1).argmax()
        seen = Queries(through(ratios.views[chief], self.describer(queries.X)))
        distances, positions = [], []
        for side, factor in ((ratios.y, self.gamma), (~ratios.y, 1.0)):
            found = Points(ratios.rows[chief][side]).nearest(seen, min(count, side.sum()))
            distances.append(factor * found.distances)
            positions.append(self.kept[side][found.rows])
        nearest = np.hstack(distances).argsort(axis=1, kind="stable")[:, :count]
        return np.take_along_axis(np.hstack(positions), nearest, axis=1)


class LearnedGammaKNN(Classifier):
    summary = "γkNN with learned metrics, neighbourhood sizes and γ"
    validates_itself = True

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        notes.update(fold_notes(training))
        with threadpool_limits(1):  # BLAS rounds differently with more
            describer = Describer.fit(training.X)
            total, log_odds = stack_ratios(
                training.with_rows(training.rows.with_features(describer(training.X)))
            )
        scale = total.weights.sum()
        cut = np.clip((steady_cut(training, log_odds) - total.offset) / scale, 1e-9, 1 - 1e-9)
        mean_ratio = Sum(total.members, total.weights / scale)
        return LearnedModel(describer, mean_ratio, float(cut), sample(training))
