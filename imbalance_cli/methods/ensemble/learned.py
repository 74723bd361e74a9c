"""`learned-gamma-knn`: γkNN's ratio of distances, averaged over learned metrics and sizes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.geometry.space import Points, Queries
from imbalance_cli.methods.base import Classifier, Model, Params, Prediction, Training
from imbalance_cli.methods.ensemble.deciding import fit_each_class, steady_cut
from imbalance_cli.methods.ensemble.importance import Measure, by_scikit_learn
from imbalance_cli.methods.ensemble.stacking import Sum, stack
from imbalance_cli.methods.ensemble.validation import (
    InFold,
    Transformed,
    Validated,
    fold_notes,
    refitted,
    sample,
    with_features,
)
from imbalance_cli.methods.ensemble.values_and_ranks import ValuesAndRanks
from imbalance_cli.methods.ensemble.views import View, apply_view, learn_views
from imbalance_cli.stored import stored

SIZES = (1, 3, 8, 32)  # of the neighbourhoods: from the nearest row to a local density
_STIFFNESS = 10  # the 20 ratios are much alike, so their weights need holding


@stored("distance-ratios", "views", "rows", "y", "sizes")
@dataclass
class DistanceRatios(Model):
    """d⁻/(d⁻ + d⁺) for each view and size, where d is the mean distance to a class's nearest."""

    views: list[View]
    rows: list[Floats]  # the training rows, as each view sees them
    y: Bools
    sizes: tuple[int, ...] = SIZES

    @classmethod
    def fit(cls, training: Training, measure: Measure) -> "DistanceRatios":
        views = learn_views(training, measure)
        return cls(
            views, [apply_view(view, training.X) for view in views], training.rows.is_positive
        )

    def predict(self, queries: Queries) -> Prediction:
        ratios = []
        for view, rows in zip(self.views, self.rows, strict=True):
            seen = Queries(apply_view(view, queries.X))
            negative, positive = (
                _mean_distances(rows[side], seen, self.sizes) for side in (~self.y, self.y)
            )
            ratios.append(negative / (negative + positive))
        return Prediction(np.vstack(ratios), np.vstack(ratios) >= 0.5)


def _mean_distances(rows: Floats, queries: Queries, wanted: Sequence[int]) -> Floats:
    """(sizes, queries). Never 0, so that a query on rows of both classes has the ratio ½."""
    sizes = np.clip(wanted, 1, len(rows))
    distances = Points(rows).nearest(queries, int(sizes[-1])).distances
    return (distances.cumsum(axis=1)[:, sizes - 1] / sizes).T + 1e-9


def stack_ratios(training: Training, measure: Measure, in_fold: InFold | None = None) -> Validated:
    """The ratios, weighed into log-odds. `training` holds values and ranks."""
    ratios = refitted(lambda rows: DistanceRatios.fit(rows, measure), training, in_fold)
    return stack([ratios], training.rows.is_positive, _STIFFNESS)


@stored("learned", "describer", "mean_ratio", "cut", "kept")
@dataclass
class LearnedModel(Model):
    values_and_ranks: ValuesAndRanks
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
        scores = self.mean_ratio.predict(Queries(self.values_and_ranks(queries.X))).scores
        return Prediction(scores, scores >= self.cut)

    def neighbours(self, queries: Queries, count: int) -> Ints:
        """Each query's nearest training rows, in the view that weighs most, and after γ."""
        (ratios,) = self.mean_ratio.members
        assert isinstance(ratios, DistanceRatios)
        chief = self.mean_ratio.weights.reshape(-1, len(ratios.sizes)).sum(axis=1).argmax()
        seen = Queries(apply_view(ratios.views[chief], self.values_and_ranks(queries.X)))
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
            values_and_ranks = ValuesAndRanks.fit(training.X)
            described = with_features(training, values_and_ranks(training.X))
            if training.rows.several_classes:
                each = fit_each_class(lambda two: stack_ratios(two, by_scikit_learn), described)
                return Transformed([values_and_ranks], each)
            total, (log_odds,) = stack_ratios(described, by_scikit_learn)
        assert isinstance(total, Sum)
        scale = total.weights.sum()
        cut = np.clip((steady_cut(training, log_odds) - total.offset) / scale, 1e-9, 1 - 1e-9)
        mean_ratio = Sum(total.members, total.weights / scale)
        return LearnedModel(values_and_ranks, mean_ratio, float(cut), sample(training))


LEARNED_GAMMA_KNN = LearnedGammaKNN()
