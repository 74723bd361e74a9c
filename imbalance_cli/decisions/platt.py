"""Platt's logistic regression from scores to log-odds, which rise with each score."""

from collections.abc import Callable

import numpy as np

from imbalance_cli.arrays import Bools, Floats

LEAST_WEIGHT = 1e-3  # above 0, so that the order of the scores is kept

Penalty = Callable[[Floats], tuple[float, Floats]]  # of the weights, and its gradient


def soft_targets(y: Bools) -> Floats:
    """They stop short of 0 and 1, which keeps the weights finite on separable classes."""
    return np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))


def fit_platt(scores: Floats, y: Bools, start: Floats, penalty: Penalty) -> Floats:
    """A weight for each line of `scores`, and then the offset. `start` has the same form."""
    from scipy.optimize import minimize
    from scipy.special import expit

    design, targets = np.vstack([scores, np.ones(len(y))]), soft_targets(y)

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds, (cost, pull) = weights @ design, penalty(weights[:-1])
        value = np.sum(np.logaddexp(0, log_odds) - targets * log_odds)
        return value + cost, design @ (expit(log_odds) - targets) + np.append(pull, 0)

    bounds = [(LEAST_WEIGHT, None)] * len(scores) + [(None, None)]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
