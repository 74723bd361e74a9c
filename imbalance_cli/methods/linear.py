"""Linear classifiers, fitted by scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Count, Model, Parameter, Positive, Prediction
from imbalance_cli.methods.wrapped import Library


@dataclass
class LinearModel(Model):
    coefficients: Floats
    intercept: float

    @property
    def boundary(self) -> float:
        return 0.0

    def predict(self, queries: Queries) -> Prediction:
        scores = np.einsum("ij,j->i", queries.X, self.coefficients)[None] + self.intercept
        return Prediction(scores, scores > 0)


def _coefficients(estimator: Any, X: Floats) -> Model:
    return LinearModel(estimator.coef_.ravel(), estimator.intercept_.item())


LOGISTIC = Library(
    "sklearn.linear_model.LogisticRegression",
    "Logistic regression",
    _coefficients,
    C=Parameter(1.0, Positive),
    max_iter=Parameter(1000, Count),
)
LEAST_SQUARES = Library(
    "sklearn.linear_model.LinearRegression", "Least squares on labels ±1, cut at 0", _coefficients
)
