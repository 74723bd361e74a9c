"""Kernel logistic regression on a few hundred landmark rows, validated without refitting."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction, Training
from imbalance_cli.methods.ensemble.stacking import Validated, from_margins, part, sample
from imbalance_cli.methods.ensemble.views import View, through
from imbalance_cli.stored import stored

_PENALTIES = (1, 0.1, 0.01, 1e-3, 1e-4)
_CONSTANT = 10.0  # the intercept's feature: large, so that the penalty hardly holds it
_NEWTON_STEPS = 12
_QUERIES_AT_ONCE = 4096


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

        X = through(self.view, queries.X)
        log_odds = np.full(len(X), self.intercept)
        for start in range(0, len(X), _QUERIES_AT_ONCE):
            block = slice(start, start + _QUERIES_AT_ONCE)
            distances = cdist(X[block], self.landmarks, self.distance)
            for gamma, coefficients in zip(self.gammas, self.coefficients, strict=True):
                log_odds[block] += (np.exp(-gamma * distances) * coefficients).sum(axis=1)
        return from_margins(log_odds)


def fit_kernel(
    training: Training, view: View, distance: str, decays: tuple[float, ...], landmarks: int
) -> Validated:
    """Fits at each decay and penalty, averaged by their leave-one-out likelihood.

    A decay is γ times the mean distance.
    """
    from scipy.linalg import cholesky, solve_triangular
    from scipy.spatial.distance import cdist
    from scipy.special import softmax

    kept = sample(training)
    seen = part(training, kept)
    X, marks = through(view, seen.X), sample(seen, landmarks)
    distances = cdist(X, X[marks], distance)
    gammas = np.array(decays) / (distances.mean() or 1.0)
    fits, identity = [], np.eye(len(marks))
    for position, gamma in enumerate(gammas):
        kernel = np.exp(-gamma * distances)
        # Nyström's features, in which the kernel's norm is the plain one.
        basis = solve_triangular(cholesky(kernel[marks] + 1e-6 * identity), identity)
        features = np.column_stack([kernel @ basis, np.full(len(X), _CONSTANT)])
        for weights, left_out in penalty_path(features.astype(np.float32), seen.rows.is_positive):
            coefficients = np.zeros((len(gammas), len(marks)))
            coefficients[position] = basis @ weights[:-1]
            fits.append((coefficients, _CONSTANT * weights[-1], left_out))

    shares = softmax([-_loss(left_out, seen.rows.is_positive) / 2 for *_, left_out in fits])
    coefficients, intercept, left_out = (
        np.average(values, axis=0, weights=shares) for values in zip(*fits, strict=True)
    )
    model = KernelModel(view, distance, X[marks], gammas, coefficients, float(intercept))
    scores = np.empty((1, len(training.rows.is_positive)))
    unseen = np.setdiff1d(np.arange(len(training.rows.is_positive)), kept)
    scores[:, kept], scores[:, unseen] = left_out, model.predict(Queries(training.X[unseen])).scores
    return Validated(model, scores)


def penalty_path(features: Floats, y: Bools) -> Iterator[tuple[Floats, Floats]]:
    """Weights and leave-one-out log-odds, for ever smaller penalties while those do better."""
    weights, previous = np.zeros(features.shape[1], features.dtype), np.inf
    weights[-1] = np.log(y.sum() / (~y).sum()) / _CONSTANT
    for penalty in _PENALTIES:
        weights, left_out = _newton(features, y, penalty, weights)
        yield weights, left_out
        if _loss(left_out, y) > previous:
            return
        previous = _loss(left_out, y)


def _newton(features: Floats, y: Bools, penalty: float, weights: Floats) -> tuple[Floats, Floats]:
    """The fitted weights, and each row's log-odds had the last step been taken without that row."""
    from scipy.linalg import cho_solve, cholesky, solve_triangular
    from scipy.special import expit

    def objective(weights: Floats) -> float:
        return _loss(features @ weights, y) + penalty / 2 * float(weights @ weights)

    for _ in range(_NEWTON_STEPS):
        log_odds, before = features @ weights, objective(weights)
        chance = expit(log_odds)
        curvature = chance * (1 - chance)
        scaled = features * np.sqrt(curvature)[:, None]
        hessian = (scaled.T @ scaled).astype(float)
        # The relative term outweighs float32's rounding, which could make it indefinite.
        root = cholesky(hessian + np.diag(penalty + 1e-5 * hessian.diagonal()))
        gradient = features.T @ (chance - y) + penalty * weights
        step = cho_solve((root, False), gradient).astype(features.dtype)
        trials = (weights - step / 2**halvings for halvings in range(12))
        weights = next((trial for trial in trials if objective(trial) <= before), weights)
        if gradient @ step < 0.01 * before:
            break

    # A step solves a least-squares problem, which has a leave-one-out formula. Every term must be
    # from before that step: with newer ones, a row that was learned by heart still looks predicted.
    reach = np.square(solve_triangular(root.astype(features.dtype), features.T, trans="T")).sum(0)
    slack = np.maximum(1 - reach * curvature, 1e-4)
    return weights, log_odds + (reach * (chance - y) - features @ step) / slack


def _loss(log_odds: Floats, y: Bools) -> float:
    return float(np.logaddexp(0, np.where(y, -log_odds, log_odds)).sum())
