"""The SVMs' kernels, as loops that vectorise."""

from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.compiled import compiled

KINDS = "linear", "poly", "rbf", "sigmoid"
LINEAR, POLY, RBF, SIGMOID = range(len(KINDS))
FINITE = "nnan", "nsz"
_BLOCK = 512  # sums that stay in the processor's first cache
_ROWS_AT_ONCE = 3000  # and rows that stay in its second, while all the queries pass


class Kernel(NamedTuple):
    kind: int
    gamma: float
    degree: int
    coef0: float


@compiled(*FINITE)
def kernel_row(kernel: Kernel, x: Floats, features: Floats, out: Floats) -> None:
    """The kernel between `x` and each column of `features`, which is (d, rows)."""
    for start in range(0, len(out), _BLOCK):
        sums = out[start : start + _BLOCK]
        for t in range(len(sums)):
            sums[t] = 0
        fours = len(x) // 4 * 4
        for j in range(0, fours, 4):  # as storing a sum takes longer than adding to it
            _add_terms(kernel.kind, x, features, j, 4, start, sums)
        for j in range(fours, len(x)):
            _add_terms(kernel.kind, x, features, j, 1, start, sums)
        if kernel.kind == RBF:
            for t in range(len(sums)):
                # exp(z) = exp(z/1024)¹⁰²⁴ vectorises, unlike libm's; it is good to 8 digits.
                z = max(-80.0, -kernel.gamma * sums[t]) * (1 / 1024)
                e = 1 + z * (
                    1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120 + z * (1 / 720)))))
                )
                for _ in range(10):
                    e *= e
                sums[t] = e
        elif kernel.kind == POLY:
            for t in range(len(sums)):
                sums[t] = (kernel.gamma * sums[t] + kernel.coef0) ** kernel.degree
        elif kernel.kind == SIGMOID:
            for t in range(len(sums)):
                sums[t] = np.tanh(kernel.gamma * sums[t] + kernel.coef0)


@compiled(*FINITE, inline=True)
def _add_terms(
    kind: int, x: Floats, features: Floats, first: int, count: int, start: int, sums: Floats
) -> None:
    for t in range(len(sums)):
        total = sums[t]
        for j in range(count):
            value, other = (
                x[np.uint64(first + j)],
                features[np.uint64(first + j), np.uint64(start + t)],
            )
            if kind == RBF:
                total += (other - value) * (other - value)
            else:
                total += other * value
        sums[t] = total


def weighted_sums(kernel: Kernel, Q: Floats, X: Floats, coefficients: Floats) -> Floats:
    """(points, queries): the kernel with each row of `X`, times its (points, rows) coefficient."""
    if Q.shape[1] != X.shape[1] or coefficients.shape[1] != len(X):
        raise ValueError(f"{Q.shape[1]} features, where {X.shape[1]} are needed")
    values = np.zeros((len(coefficients), len(Q)))
    for start in range(0, len(X), _ROWS_AT_ONCE):
        features = X[start : start + _ROWS_AT_ONCE].T.copy()
        factors = coefficients[:, start : start + _ROWS_AT_ONCE].copy()
        _sum_up(kernel, Q, features, factors, np.empty(features.shape[1]), values)
    return values


@compiled()
def _sum_up(
    kernel: Kernel, Q: Floats, features: Floats, coefficients: Floats, row: Floats, values: Floats
) -> None:
    for query in range(len(Q)):
        kernel_row(kernel, Q[query], features, row)
        for point in range(len(coefficients)):
            values[point, query] += _dot(coefficients[point], row)


@compiled("reassoc")
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total
