"""`auto`: six models, calibrated, weighed and cut on their scores of rows they did not see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Classifier, Model, Params, Prediction, Training
from imbalance_cli.methods.ensemble.describer import Describer
from imbalance_cli.methods.ensemble.kernel_logistic import fit_kernel
from imbalance_cli.methods.ensemble.learned import stack_ratios
from imbalance_cli.methods.ensemble.stacking import (
    MOST_ROWS,
    Sum,
    Validated,
    cross_fit,
    fold_notes,
    from_margins,
    refitted,
    sample,
    scheme_folds,
    stack,
    steady_cut,
)
from imbalance_cli.methods.ensemble.trees import from_booster, from_forest
from imbalance_cli.methods.ensemble.views import (
    MOST_FEATURES,
    View,
    class_view,
    extra_trees,
    important_features,
    plain_view,
    through,
    width,
)
from imbalance_cli.stored import stored

_STIFFNESS = 20
_MOST_BOOSTED_CELLS = 10_000_000
_DEGREES_OF_FREEDOM = 5


@stored("ellipsoids", "views", "centres")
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
    return from_forest(extra_trees(training, 40))


def _fit_boosting(training: Training) -> Model:
    from sklearn.ensemble import HistGradientBoostingClassifier

    booster = HistGradientBoostingClassifier(
        max_iter=int(np.clip(np.sqrt(len(training.rows.is_positive)), 80, 300)),
        max_depth=5,
        min_samples_leaf=5,
        l2_regularization=1,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=training.seed,
    )
    return from_booster(booster.fit(training.X[:, : width(training)], training.rows.is_positive))


def _fit_ellipsoids(training: Training) -> Model:
    columns = np.arange(width(training))
    if len(columns) > MOST_FEATURES:
        columns, _ = important_features(training)
    views = [class_view(training, columns, label) for label in (False, True)]
    classes = training.X[~training.rows.is_positive], training.X[training.rows.is_positive]
    centres = [through(view, rows).mean(axis=0) for view, rows in zip(views, classes, strict=True)]
    return EllipsoidsModel(views, centres)


def _mean_of_folds(
    fit: Callable[[Training], Model], training: Training, most: int = MOST_ROWS
) -> Validated:
    if scheme_folds(training):  # which may leave the latest rows out of every fold's model
        return refitted(fit, training, most)
    models, scores = cross_fit(fit, training, sample(training, most))
    return Validated(Sum(models, np.full(len(models), 1 / len(models))), scores)


def _plain_kernel(training: Training) -> Validated:
    return fit_kernel(training, plain_view(training), "sqeuclidean", (0.2, 1, 5), landmarks=300)


def _weighted_kernel(training: Training) -> Validated:
    columns, importances = important_features(training)
    scaling = np.diag(np.sqrt(importances))
    values_and_ranks = np.append(columns, columns + width(training)), np.vstack([scaling] * 2)
    return fit_kernel(training, values_and_ranks, "cityblock", (0.3, 1.5), landmarks=500)


def _left_out(fit: Callable[[Training], Validated], training: Training) -> Validated:
    """Leaving out one row proves nothing where the others of its group or time stay in."""
    return (
        refitted(lambda rows: fit(rows).model, training)
        if scheme_folds(training)
        else fit(training)
    )


def _members(training: Training) -> list[Validated]:
    neighbours, log_odds = stack_ratios(training)
    return [
        Validated(neighbours, log_odds[None]),
        _left_out(_plain_kernel, training),
        _left_out(_weighted_kernel, training),
        _mean_of_folds(_fit_forest, training),
        _mean_of_folds(_fit_boosting, training, _MOST_BOOSTED_CELLS // width(training)),
        _mean_of_folds(_fit_ellipsoids, training),
    ]


@stored("auto", "describer", "log_odds", "cut")
@dataclass
class AutoModel(Model):
    """Its score is the chance of the positive class."""

    describer: Describer
    log_odds: Sum
    cut: float

    @property
    def boundary(self) -> float:
        return self.cut

    def predict(self, queries: Queries) -> Prediction:
        from scipy.special import expit

        scores = expit(self.log_odds.predict(Queries(self.describer(queries.X))).scores)
        return Prediction(scores, scores >= self.cut)


class Auto(Classifier):
    summary = "Neighbours, kernels, trees and ellipsoids, blended; no settings"
    validates_itself = calibrated = True

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        from scipy.special import expit

        notes.update(fold_notes(training))
        with threadpool_limits(1):  # BLAS rounds differently with more
            describer = Describer.fit(training.X)
            members = _members(
                training.with_rows(training.rows.with_features(describer(training.X)))
            )
            total = stack(members, training.rows.is_positive, _STIFFNESS)
        cut = steady_cut(training, total.of(np.vstack([member.scores for member in members])))
        return AutoModel(describer, total, float(expit(cut)))
