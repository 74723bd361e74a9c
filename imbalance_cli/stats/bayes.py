"""Bayesian tests (Benavoli et al., 2017), which give the chance that one method is the better.

Differences within the rope, the "region of practical equivalence", count as no difference.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from imbalance_cli.arrays import Floats
from imbalance_cli.results.record import DIGITS
from imbalance_cli.stats.significance import corrected_error

DRAWS = 50_000  # which fixes a chance to within about 0.005
PRIOR = 0.5  # the weight of an imagined dataset without a difference, as the authors advise


class Chances(NamedTuple):
    better: float
    equivalent: float
    worse: float


def signed_rank(leads: Floats, rope: float) -> Chances:
    """From a method's lead over another on each dataset."""
    leads = np.append(0, leads)
    weights, means = _weights(len(leads)), (leads[:, None] + leads) / 2
    better, worse = (
        np.einsum("ij,ij->i", weights @ np.heaviside(beyond.round(DIGITS), 0.5), weights)
        for beyond in (means - rope, -means - rope)
    )
    if not rope and not leads.any():
        return Chances(0.5, 0.0, 0.5)
    likeliest = np.argmax([better, 1 - better - worse, worse], axis=0)
    return Chances(*(np.bincount(likeliest, minlength=3) / DRAWS).tolist())


@cache
def _weights(count: int) -> Floats:
    """Seeded, so that the same results give the same chances."""
    return np.random.default_rng(0).dirichlet([PRIOR] + [1] * (count - 1), DRAWS)


def correlated_t(leads: Floats, rope: float, test_per_training_row: float) -> Chances:
    """From a method's lead over another on each split of one dataset."""
    error = corrected_error(leads, test_per_training_row)
    beyond = np.array([leads.mean() - rope, -leads.mean() - rope])
    chances = stats.t.cdf(beyond / error, len(leads) - 1) if error else np.heaviside(beyond, 0.5)
    better, worse = chances.tolist()
    return Chances(better, max(0.0, 1 - better - worse), worse)
