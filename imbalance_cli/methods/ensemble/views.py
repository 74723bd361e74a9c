"""Learned views of the features: linear maps after which distance says more about the class.

A view reads the output of `ValuesAndRanks`: the standardised features, and then their ranks.
"""

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import project
from imbalance_cli.geometry.whitening import whitening
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble.importance import Measure, important_features
from imbalance_cli.methods.ensemble.validation import with_features

View = tuple[Ints, Floats]  # the columns it reads; a factor for each, or a matrix

_LEAST_VARIANCE = 0.003  # so that no direction is stretched more than 18 times
_RIDGE = 0.25  # of the positives' mean variance, for a view halfway to the plain one


def values_only(training: Training) -> Training:
    return with_features(training, training.X[:, : training.X.shape[1] // 2])


def apply_view(view: View, X: Floats) -> Floats:
    columns, factors = view
    read = np.ascontiguousarray(X[:, columns])
    return read * factors if factors.ndim == 1 else project(read, factors)


def covariance(X: Floats) -> Floats:
    return np.atleast_2d(np.cov(X.T, bias=True))


def class_view(training: Training, columns: Ints, label: bool) -> View:
    """It makes one class round. With few rows for its features, a class borrows others' shape."""
    y = training.rows.is_positive
    own, other = (training.X[y == side][:, columns] for side in (label, not label))
    spreads = [covariance(own), covariance(other)]
    pooled = np.average(spreads, axis=0, weights=[len(own), len(other)])
    shrunk = np.average([spreads[0], pooled], axis=0, weights=[len(own), 2 * len(columns)])
    return columns, whitening(shrunk, _LEAST_VARIANCE)


def learn_views(training: Training, measure: Measure) -> list[View]:
    width = training.X.shape[1] // 2
    columns, importances = important_features(values_only(training), measure)
    positives = covariance(training.X[training.rows.is_positive][:, columns])
    return [
        (np.arange(width), np.ones(width)),
        (columns, importances),
        (columns + width, np.sqrt(importances)),
        (columns, whitening(positives, _RIDGE * positives.diagonal().mean())),
        class_view(training, columns, True),
    ]
