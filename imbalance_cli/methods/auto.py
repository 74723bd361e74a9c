"""`auto`: six models, calibrated, weighed and cut on their scores of rows they did not see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Classifier, Model, Params, Prediction, Training
from imbalance_cli.methods.kernel_logistic import fit_kernel
from imbalance_cli.methods.learned import UNVALIDATED, stack_ratios
from imbalance_cli.methods.stacking import (
    MOST_ROWS,
    Sum,
    Validated,
    can_fold,
    cross_fit,
    from_margins,
    sample,
    stack,
    steady_cut,
)
from imbalance_cli.methods.views import (
    MOST_FEATURES,
    View,
    class_view,
    describe,
    extra_trees,
    fit_describer,
    important_features,
    plain_view,
    through,
    width,
)

_STIFFNESS = 20
_MOST_BOOSTED_CELLS = 10_000_000
_DEGREES_OF_FREEDOM = 5


@dataclass
class TreesModel(Model):
    """The log-odds of a forest, or of boosted trees, fitted on the standardised features."""

    estimator: Any
    floor: float  # added to both chances, as a forest often says exactly 0 or 1

    def predict(self, queries: Queries) -> Prediction:
        chances = self.estimator.predict_proba(queries.X[:, : self.estimator.n_features_in_])
        negative, positive = np.log(chances + self.floor).T
        return from_margins(positive - negative)


@dataclass
class EllipsoidsModel(Model):
    """The log-ratio of two Student densities, one for each class, up to a constant."""

    views: list[View]  # negatives, then positives; each makes its class round
    centres: list[Floats]

    def predict(self, queries: Queries) -> Prediction:
        negative, positive = (
            np.square(through(view, queries.X) - centre).sum(axis=1) + _DEGREES_OF_FREEDOM
            for view, centre in zip(self.views, self.centres, strict=True)
        )
        return from_margins(np.log(negative / positive))


def _fit_forest(training: Training) -> Model:
    return TreesModel(extra_trees(training, 40), 0.01)


def _fit_boosting(training: Training) -> Model:
    from sklearn.ensemble import HistGradientBoostingClassifier

    booster = HistGradientBoostingClassifier(
        max_iter=int(np.clip(np.sqrt(len(training.y)), 80, 300)),
        max_depth=5,
        min_samples_leaf=5,
        l2_regularization=1,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=training.seed,
    )
    return TreesModel(booster.fit(training.X[:, : width(training)], training.y), 1e-9)


def _fit_ellipsoids(training: Training) -> Model:
    columns = np.arange(width(training))
    if len(columns) > MOST_FEATURES:
        columns, _ = important_features(training)
    views = [class_view(training, columns, label) for label in (False, True)]
    classes = training.X[~training.y], training.X[training.y]
    centres = [through(view, rows).mean(axis=0) for view, rows in zip(views, classes, strict=True)]
    return EllipsoidsModel(views, centres)


def _mean_of_folds(
    fit: Callable[[Training], Model], training: Training, most: int = MOST_ROWS
) -> Validated:
    models, scores = cross_fit(fit, training, sample(training, most))
    return Validated(Sum(models, np.full(len(models), 1 / len(models))), scores)


def _members(training: Training) -> list[Validated]:
    neighbours, log_odds = stack_ratios(training)
    columns, importances = important_features(training)
    scaling = np.diag(np.sqrt(importances))
    values_and_ranks = np.append(columns, columns + width(training)), np.vstack([scaling] * 2)
    return [
        Validated(neighbours, log_odds[None]),
        fit_kernel(training, plain_view(training), "sqeuclidean", (0.2, 1, 5), landmarks=300),
        fit_kernel(training, values_and_ranks, "cityblock", (0.3, 1.5), landmarks=500),
        _mean_of_folds(_fit_forest, training),
        _mean_of_folds(_fit_boosting, training, _MOST_BOOSTED_CELLS // width(training)),
        _mean_of_folds(_fit_ellipsoids, training),
    ]


@dataclass
class AutoModel(Model):
    """Its score is the chance of the positive class."""

    describer: Any
    log_odds: Sum
    cut: float

    @property
    def boundary(self) -> float:
        return self.cut

    def predict(self, queries: Queries) -> Prediction:
        from scipy.special import expit

        scores = expit(self.log_odds.predict(Queries(describe(self.describer, queries.X))).scores)
        return Prediction(scores, scores >= self.cut)


class Auto(Classifier):
    summary = "Neighbours, kernels, trees and ellipsoids, blended; no settings"

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        from scipy.special import expit

        if not can_fold(training.y):
            notes.add(UNVALIDATED)
        with threadpool_limits(1):  # BLAS rounds differently with more
            describer = fit_describer(training)
            members = _members(replace(training, X=describe(describer, training.X)))
            total = stack(members, training.y, _STIFFNESS)
        cut = steady_cut(training, total.of(np.vstack([member.scores for member in members])))
        return AutoModel(describer, total, float(expit(cut)))
