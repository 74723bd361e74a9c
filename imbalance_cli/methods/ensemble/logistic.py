"""Ridge logistic regression, validated by leave-one-out without refitting."""

from collections.abc import Iterator, Sequence

import numpy as np

from imbalance_cli.arrays import Bools, Floats

CONSTANT = 10.0  # the last feature, for the intercept: large, so that the penalty hardly holds it
_NEWTON_STEPS = 12  # from the last penalty's weights, two or three are usual


def by_likelihood(fits: Sequence[tuple[Floats, ...]], y: Bools) -> list[Floats]:
    """The mean of each part of the fits, weighed by their last part: leave-one-out log-odds.

    The weights are the roots of the likelihoods, as those alone would trust one fit too much.
    """
    from scipy.special import softmax

    shares = softmax([-log_loss(fit[-1], y) / 2 for fit in fits])
    return [np.average(values, axis=0, weights=shares) for values in zip(*fits, strict=True)]


def penalty_path(
    features: Floats, y: Bools, penalties: Sequence[float]
) -> Iterator[tuple[Floats, Floats]]:
    """Weights and leave-one-out log-odds, for ever smaller penalties while those do better."""
    weights, previous = np.zeros(features.shape[1], features.dtype), np.inf
    weights[-1] = base_log_odds(y) / CONSTANT
    for penalty in penalties:
        weights, left_out = _newton(features, y, penalty, weights)
        yield weights, left_out
        if log_loss(left_out, y) > previous:
            return
        previous = log_loss(left_out, y)


def _newton(features: Floats, y: Bools, penalty: float, weights: Floats) -> tuple[Floats, Floats]:
    """The fitted weights, and each row's log-odds had the last step been taken without that row."""
    from scipy.linalg import cho_solve, cholesky, solve_triangular
    from scipy.special import expit

    def objective(weights: Floats) -> float:
        return log_loss(features @ weights, y) + penalty / 2 * float(weights @ weights)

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


def base_log_odds(y: Bools) -> float:
    return float(np.log(y.sum() / (~y).sum()))


def log_loss(log_odds: Floats, y: Bools) -> float:
    return float(np.logaddexp(0, np.where(y, -log_odds, log_odds)).sum())
