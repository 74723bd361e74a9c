"""The significance tests. Higher values are better, and every p is two-sided."""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from scipy import stats

from imbalance_cli.arrays import Floats
from imbalance_cli.results.summary import DIGITS

ENUMERATED = 13  # up to this many differences, scipy tries every choice of signs


class Friedman(NamedTuple):
    statistic: float  # Iman and Davenport's F; infinite if every dataset ranks the methods alike
    p: float
    df: tuple[int, int]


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
    if within == 0:
        return Friedman(inf, 0.0, df) if between else Friedman(0.0, 1.0, df)
    statistic = float((n - 1) * between / within)
    return Friedman(statistic, float(stats.f.sf(statistic, *df)), df)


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


def corrected_t_test(differences: Floats, test_per_training_row: float) -> float:
    """The p of Nadeau and Bengio's test, which allows for splits that share training rows."""
    splits, mean = len(differences), float(differences.mean())
    error = sqrt((1 / splits + test_per_training_row) * differences.var(ddof=1))
    if error == 0:
        return float(mean == 0)
    return float(2 * stats.t.sf(abs(mean) / error, splits - 1))


def holm(p: Floats) -> Floats:
    """Each p, adjusted for the number of tests by Holm's method."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)
