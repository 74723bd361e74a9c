"""The significance tests. Higher values are better, and every p is two-sided."""

from collections import Counter
from itertools import permutations
from math import factorial, inf, prod, sqrt
from typing import NamedTuple

import numpy as np
from scipy import stats

from imbalance_cli.arrays import Floats
from imbalance_cli.results.record import DIGITS

ENUMERATED = 13  # up to this many differences, scipy tries every choice of signs
ARRANGEMENTS = 5040  # up to this many ways to rank the methods, Friedman's F is a poor guide


class Friedman(NamedTuple):
    statistic: float  # Iman and Davenport's F; infinite if every dataset ranks the methods alike
    p: float
    df: tuple[int, int]
    exact: bool = False  # p was counted over every arrangement of the ranks


def ranks(values: Floats) -> Floats:
    """Along the last axis: 1 for the highest, and tied values share their places."""
    return stats.rankdata(-values.round(DIGITS), axis=-1)


def friedman(values: Floats) -> Friedman:
    """For (datasets, methods), at least two of each. Unlike scipy's, it takes two methods."""
    n, k = values.shape
    df = (k - 1, (k - 1) * (n - 1))
    # The F form is the analysis of variance of the ranks, which allows for ties by itself.
    placed = ranks(values)
    between = n * np.sum((placed.mean(axis=0) - (k + 1) / 2) ** 2)
    within = np.sum((placed - placed.mean(axis=0)) ** 2)
    if within == 0 and not between:
        return Friedman(0.0, 1.0, df)
    statistic = float((n - 1) * between / within) if within else inf
    if factorial(k) ** (n - 1) <= ARRANGEMENTS:
        return Friedman(statistic, _share_of_arrangements(placed), df, exact=True)
    # No p is below the chance that all datasets agree, which F overlooks as it nears infinity.
    agreeing = [prod(map(factorial, Counter(row).values())) / factorial(k) for row in placed]
    least = prod(agreeing) / min(agreeing) if min(agreeing) else 0.0
    return Friedman(statistic, max(least, float(stats.f.sf(statistic, *df))), df, not within)


def _share_of_arrangements(placed: Floats) -> float:
    """Those whose rank sums are as far apart as these. The first row can stay as it is."""
    sums = placed[:1]
    for row in placed[1:]:
        sums = (sums[:, None] + list(permutations(row))).reshape(-1, len(row))
    return float(np.mean((sums**2).sum(axis=1) >= (placed.sum(axis=0) ** 2).sum()))


def differences(a: Floats, b: Floats) -> Floats:
    return (a - b).round(DIGITS)


def signed_ranks(differences: Floats) -> Floats:
    return np.sign(differences) * stats.rankdata(np.abs(differences))


def wilcoxon(differences: Floats) -> float:
    """The p of the signed-rank test, with zero differences split evenly between the sides."""
    if not differences.any():
        return 1.0
    if len(differences) > ENUMERATED:
        return float(stats.wilcoxon(differences, zero_method="zsplit").pvalue)
    # The same p as scipy's `wilcoxon`, which takes over a second here when there are ties.
    signed = (signed_ranks(differences),)
    return float(stats.permutation_test(signed, np.sum, permutation_type="samples").pvalue)


def corrected_error(differences: Floats, test_per_training_row: float) -> float:
    return sqrt((1 / len(differences) + test_per_training_row) * differences.var(ddof=1))


def corrected_t_test(differences: Floats, test_per_training_row: float) -> float:
    """The p of Nadeau and Bengio's test, which allows for splits that share training rows."""
    splits, mean = len(differences), float(differences.mean())
    error = corrected_error(differences, test_per_training_row)
    if error == 0:
        return float(mean == 0)
    return float(2 * stats.t.sf(abs(mean) / error, splits - 1))


def holm(p: Floats) -> Floats:
    """Each p, adjusted for the number of tests by Holm's method."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)
