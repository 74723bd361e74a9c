"""Learned views of the features: linear maps after which distance says more about the class.

A view reads the output of a `Describer`: the standardised features, and then their ranks.
"""

from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import project
from imbalance_cli.geometry.whitening import whitening
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble.stacking import part, sample

View = tuple[Ints, Floats]  # the columns it reads; a factor for each, or a matrix

MOST_FEATURES = 128
_MOST_ROWS_FOR_IMPORTANCES = 2000


def width(training: Training) -> int:
    """How many features there were before the `Describer`."""
    return training.X.shape[1] // 2


def through(view: View, X: Floats) -> Floats:
    columns, factors = view
    read = np.ascontiguousarray(X[:, columns])
    return read * factors if factors.ndim == 1 else project(read, factors)


def plain_view(training: Training) -> View:
    return np.arange(width(training)), np.ones(width(training))


def extra_trees(training: Training, trees: int) -> Any:
    """Fitted on the standardised features."""
    from sklearn.ensemble import ExtraTreesClassifier

    tried = int(np.clip(width(training) // 2, 1, 48))
    forest = ExtraTreesClassifier(
        trees, criterion="entropy", max_features=tried, random_state=training.seed
    )
    return forest.fit(training.X[:, : width(training)], training.rows.is_positive)


def important_features(training: Training) -> tuple[Ints, Floats]:
    """The features that a small forest relies on most, and their importances, which average 1."""
    few = part(training, sample(training, _MOST_ROWS_FOR_IMPORTANCES))
    importances = extra_trees(few, 20).feature_importances_ + 1e-9
    columns = np.sort(np.argsort(-importances, kind="stable")[:MOST_FEATURES])
    return columns, importances[columns] / importances[columns].mean()


def covariance(X: Floats) -> Floats:
    return np.atleast_2d(np.cov(X.T, bias=True))


def class_view(training: Training, columns: Ints, label: bool) -> View:
    """It makes one class round. With few rows for its features, a class borrows others' shape."""
    own, other = (
        training.X[training.rows.is_positive == side][:, columns] for side in (label, not label)
    )
    spreads = [covariance(own), covariance(other)]
    pooled = np.average(spreads, axis=0, weights=[len(own), len(other)])
    shrunk = np.average([spreads[0], pooled], axis=0, weights=[len(own), 2 * len(columns)])
    return columns, whitening(shrunk, 0.003)


def learn_views(training: Training) -> list[View]:
    columns, importances = important_features(training)
    positives = covariance(training.X[training.rows.is_positive][:, columns])
    return [
        plain_view(training),
        (columns, importances),
        (columns + width(training), np.sqrt(importances)),
        (columns, whitening(positives, 0.25 * positives.diagonal().mean())),
        class_view(training, columns, True),
    ]
