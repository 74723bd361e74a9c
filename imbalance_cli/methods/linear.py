"""Linear classifiers, fitted by scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Count, Model, Parameter, Positive, Prediction
from imbalance_cli.methods.external.wrapped import Library
from imbalance_cli.methods.reductions import one_against_rest
from imbalance_cli.stored import stored


@stored("linear", "coefficients", "intercepts")
@dataclass
class LinearModel(Model):
    coefficients: Floats  # (1, features) for two classes, and (classes, features) for several
    intercepts: Floats

    @property
    def boundary(self) -> float:
        return 0.0

    def predict(self, queries: Queries) -> Prediction:
        # Without BLAS, whose rounding depends on a row's place among the others.
        scores = np.array([np.einsum("ij,j->i", queries.X, line) for line in self.coefficients])
        scores += self.intercepts[:, None]
        return (
            Prediction.of_margins(scores.T[None])
            if len(scores) > 1
            else Prediction(scores, scores > 0)
        )


def _coefficients(estimator: Any, X: Floats) -> Model:
    return LinearModel(np.atleast_2d(estimator.coef_), np.atleast_1d(estimator.intercept_))


LOGISTIC = Library(
    "sklearn.linear_model.LogisticRegression",
    "Logistic regression",
    _coefficients,
    C=Parameter(1.0, Positive),
    max_iter=Parameter(1000, Count),
)
LEAST_SQUARES = Library(
    "sklearn.linear_model.LinearRegression",
    "Least squares on labels ±1, cut at 0",
    _coefficients,
    one_against_rest,
)
