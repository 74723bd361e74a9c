"""Kernel logistic regression on a few hundred landmark rows."""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction, Training
from imbalance_cli.methods.ensemble.importance import important_features
from imbalance_cli.methods.ensemble.logistic import CONSTANT, by_likelihood, penalty_path
from imbalance_cli.methods.ensemble.validation import Validated, from_margins, sample
from imbalance_cli.methods.ensemble.views import View, apply_view, values_only
from imbalance_cli.stored import stored

_LANDMARKS = 500  # the time grows with their square
_DECAYS = (0.3, 1.5)  # γ times the mean distance: one broad kernel, and one local
_PENALTIES = (1, 0.1, 0.01, 1e-3, 1e-4)  # from a nearly flat fit to a nearly exact one
_QUERIES_AT_ONCE = 4096  # their distances take 16 MB


@stored("kernel", "view", "distance", "landmarks", "gammas", "coefficients", "intercept")
@dataclass
class KernelModel(Model):
    """Log-odds: the sum of coefficient · exp(−γ · distance) over landmarks and values of γ."""

    view: View
    distance: str  # as scipy names it
    landmarks: Floats
    gammas: Floats
    coefficients: Floats  # (gammas, landmarks)
    intercept: float

    def predict(self, queries: Queries) -> Prediction:
        from scipy.spatial.distance import cdist

        X = apply_view(self.view, queries.X)
        log_odds = np.full(len(X), self.intercept)
        for start in range(0, len(X), _QUERIES_AT_ONCE):
            block = slice(start, start + _QUERIES_AT_ONCE)
            distances = cdist(X[block], self.landmarks, self.distance)
            for gamma, coefficients in zip(self.gammas, self.coefficients, strict=True):
                log_odds[block] += (np.exp(-gamma * distances) * coefficients).sum(axis=1)
        return from_margins(log_odds)


def fit_kernel(training: Training) -> Validated:
    """A Laplace kernel on values and ranks, each weighed by its feature's importance."""
    from scipy.linalg import cholesky, solve_triangular
    from scipy.spatial.distance import cdist

    columns, importances = important_features(values_only(training))
    ranks = columns + training.X.shape[1] // 2
    view = np.append(columns, ranks), np.vstack([np.diag(importances**0.5)] * 2)
    X, y = apply_view(view, training.X), training.rows.is_positive
    marks = sample(training, _LANDMARKS)
    distances = cdist(X, X[marks], "cityblock")
    gammas = np.array(_DECAYS) / (distances.mean() or 1.0)
    fits, identity = [], np.eye(len(marks))
    for position, gamma in enumerate(gammas):
        kernel = np.exp(-gamma * distances)
        # Nyström's features, in which the kernel's norm is the plain one.
        basis = solve_triangular(cholesky(kernel[marks] + 1e-6 * identity), identity)
        features = np.column_stack([kernel @ basis, np.full(len(X), CONSTANT)])
        for weights, left_out in penalty_path(features.astype(np.float32), y, _PENALTIES):
            coefficients = np.zeros((len(gammas), len(marks)))
            coefficients[position] = basis @ weights[:-1]
            fits.append((coefficients, CONSTANT * weights[-1], left_out))

    coefficients, intercept, left_out = by_likelihood(fits, y)
    model = KernelModel(view, "cityblock", X[marks], gammas, coefficients, float(intercept))
    return Validated(model, left_out[None])
