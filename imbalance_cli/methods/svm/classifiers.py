"""Support vector machines, with scikit-learn's parameters and answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import (
    CLASS_WEIGHTS,
    Classifier,
    Count,
    Model,
    Parameter,
    Params,
    Positive,
    Prediction,
    Training,
)
from imbalance_cli.methods.external.wrapped import Library
from imbalance_cli.methods.reductions import FitAtPoints, one_against_one, one_against_rest
from imbalance_cli.methods.svm import kernels, smo
from imbalance_cli.results.record import CAPPED
from imbalance_cli.stored import stored

Gamma = Positive | Literal["scale", "auto"]
Real = Annotated[float, Meta(ge=-1e100, le=1e100)]

_TOL = Parameter(1e-3, Positive)
_MAX_ITER = Parameter(1_000_000, Count)
_SCALE = Parameter("scale", Gamma)
_COEF0 = Parameter(0.0, Real)
_SOME_C = (0.1, 1.0, 10.0)


@stored("svm", "kernel", "support_vectors", "coefficients", "intercepts")
@dataclass
class SVMModel(Model):
    kernel: tuple[int, float, int, float]
    support_vectors: Floats  # of any of the points
    coefficients: Floats  # (points, support vectors)
    intercepts: Floats

    @property
    def boundary(self) -> float:
        return 0.0

    def predict(self, queries: Queries) -> Prediction:
        kernel = kernels.Kernel(*self.kernel)
        sums = kernels.weighted_sums(kernel, queries.X, self.support_vectors, self.coefficients)
        scores = sums + self.intercepts[:, None]
        return Prediction(scores, scores > 0)


class SVM(Classifier):
    takes_weights = shares_weights = True

    def __init__(self, kind: int, summary: str, C: tuple[float, ...], **kernel: Parameter) -> None:
        self.kind, self.summary = kind, summary
        self.parameters = {
            "C": Parameter(1.0, Positive, C, shared=True),
            **kernel,
            "tol": _TOL,
            "max_iter": Parameter("auto", Count | Literal["auto"]),
        }

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        if training.rows.several_classes:
            return _pair_by_pair(self.fit, training, points, notes)
        X, y = np.require(training.X, np.float64, ["C", "W"]), training.rows.is_positive
        shared = points[0]
        gamma = _gamma(shared.get("gamma", 1.0), X)
        kernel = self.kind, gamma, shared.get("degree", 1), shared.get("coef0", 0.0)
        origin = _origin(X) if self.kind == kernels.LINEAR else np.zeros(X.shape[1])
        X = X - origin
        gram = smo.gram_of(kernels.Kernel(*kernel), X)
        cap = 1000 * max(200, len(y)) if shared["max_iter"] == "auto" else shared["max_iter"]
        signs = np.where(y, 1.0, -1.0)
        a, g = np.zeros(len(y)), signs.copy()
        coefficients, intercepts = np.empty((len(points), len(y))), np.empty(len(points))
        costs = [point["C"] * np.array(point.get(CLASS_WEIGHTS, (1, 1))) for point in points]
        for index in sorted(range(len(points)), key=lambda index: costs[index][0]):
            bounds = np.where(y, costs[index][1], -costs[index][0])
            _rescale(a, g, signs, bounds)
            intercepts[index], solved, _ = smo.solve(gram, a, g, bounds, shared["tol"], cap)
            coefficients[index] = a
            if not solved:
                notes.add(CAPPED)
        intercepts -= np.einsum("pi,i->p", coefficients, np.einsum("ij,j->i", X, origin))
        support = coefficients.any(axis=0)
        return SVMModel(kernel, X[support], coefficients.compress(support, axis=1), intercepts)


def _pair_by_pair(
    fit: FitAtPoints, training: Training, points: Sequence[Params], notes: set[str]
) -> Model:
    """As in libsvm, every pair of classes has the kernel of all the rows."""
    kernel = {"gamma": _gamma(points[0].get("gamma", 1.0), training.X)}
    return one_against_one(fit, training, [point | kernel for point in points], notes)


def _origin(X: Floats) -> Floats:
    """Where a linear SVM measures from: its answer is the same from any point.

    An offset, such as a year's, would take all the digits of the kernel's 32 bits. A scaled
    column has none, and stays as it is.
    """
    middle = np.median(X, axis=0)
    return np.where(np.abs(middle) > 1, middle, 0)


def _rescale(a: Floats, g: Floats, signs: Floats, bounds: Floats) -> None:
    """Turn the last solution into a start for new bounds: its best multiple that they allow."""
    if not a.any():
        return
    pull = signs - g  # Ka
    factor = min(1 / (a / bounds).max(), float(a @ signs) / max(float(a @ pull), 1e-300))
    a *= factor
    np.copyto(a, bounds, where=a / bounds > 1 - 1e-12)
    g[:] = signs - factor * pull


def _gamma(gamma: float | str, X: Floats) -> float:
    if gamma == "scale":
        return float(1 / (X.shape[1] * X.var())) if X.var() else 1.0
    return 1 / X.shape[1] if gamma == "auto" else float(gamma)


def _from_libsvm(fitted: Any, X: Floats) -> Model:
    kernel = (
        kernels.KINDS.index(fitted.kernel),
        _gamma(fitted.gamma, X),
        fitted.degree,
        fitted.coef0,
    )
    return SVMModel(kernel, fitted.support_vectors_, fitted.dual_coef_, fitted.intercept_)


LINEAR = SVM(kernels.LINEAR, "SVM with a linear kernel", _SOME_C)
POLY = SVM(
    kernels.POLY,
    "SVM with a polynomial kernel",
    _SOME_C,
    degree=Parameter(3, Annotated[int, Meta(ge=1, le=20)], (2, 3)),
    gamma=_SCALE,
    coef0=_COEF0,
)
RBF = SVM(
    kernels.RBF,
    "SVM with a Gaussian kernel",
    (*_SOME_C, 100.0),
    gamma=Parameter("scale", Gamma, (0.01, 0.1, 1.0)),
)
# This kernel makes the problem non-convex, so only libsvm's own steps reach libsvm's answer.
SIGMOID = Library(
    "sklearn.svm.SVC",
    "SVM with a sigmoid kernel",
    _from_libsvm,
    _pair_by_pair,
    kernel=Parameter("sigmoid", Literal["sigmoid"]),
    C=Parameter(1.0, Positive, _SOME_C),
    gamma=Parameter("scale", Gamma, (0.01, 0.1)),
    coef0=_COEF0,
    tol=_TOL,
    max_iter=_MAX_ITER,
)
SVR = Library(
    "sklearn.svm.SVR",
    "Support vector regression on labels ±1, cut at 0",
    _from_libsvm,
    one_against_rest,
    C=Parameter(1.0, Positive),
    kernel=Parameter("rbf", Literal["linear", "poly", "rbf", "sigmoid"]),
    gamma=_SCALE,
    epsilon=Parameter(0.1, Annotated[float, Meta(ge=0, lt=1)]),
    max_iter=_MAX_ITER,
)
