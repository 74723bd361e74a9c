"""The soft-margin SVM's dual, solved by SMO with libsvm's choice of pairs (Fan et al., 2005).

What it adds to libsvm: one cache of kernel rows serves every C and class weight, each solution
starts from the last, and the loops are vectorised. Coefficients are signed, a = y·α.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from imbalance_cli.arrays import Floats, Ints

LINEAR, POLY, RBF = range(3)
_CACHE_BYTES = 256 * 2**20
_POSITION = 2**26 - 1  # the low bits of a float that `_ranked` gives up to a position
_BLOCK = 512
_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "nnan", "nsz"})


class Kernel(NamedTuple):
    kind: int
    gamma: float
    degree: int
    coef0: float


@_compiled
def kernel_row(kernel: Kernel, x: Floats, features: Floats, out: Floats) -> None:
    """The kernel between `x` and each column of `features`, which is (d, rows)."""
    for start in range(0, len(out), _BLOCK):
        sums = out[start : start + _BLOCK]
        sums[:] = 0
        for j in range(len(x)):
            value, others = x[j], features[j, start : start + _BLOCK]
            if kernel.kind == RBF:
                for t in range(len(sums)):
                    sums[t] += (others[t] - value) * (others[t] - value)
            else:
                for t in range(len(sums)):
                    sums[t] += others[t] * value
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


@_compiled
def decision_values(kernel: Kernel, Q: Floats, features: Floats, coefficients: Floats) -> Floats:
    """(points, queries) sums over the support vectors, without the intercepts."""
    values, row = np.empty((len(coefficients), len(Q))), np.empty(features.shape[1])
    for query in range(len(Q)):
        kernel_row(kernel, Q[query], features, row)
        for point in range(len(coefficients)):
            values[point, query] = _dot(coefficients[point], row)
    return values


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total


class Gram(NamedTuple):
    """The kernel matrix, as a cache of the rows that were last needed."""

    kernel: Kernel
    X: Floats
    features: Floats  # X transposed
    diagonal: Floats
    rows: Any  # (slots, n), float32 as in libsvm
    slot_of: Ints  # by row; -1 where it is not kept
    row_in: Ints  # by slot; then, last, the slot to fill next
    scratch: Floats


def gram_of(kernel: Kernel, X: Floats) -> Gram:
    n = len(X)
    slots = min(n, max(2, _CACHE_BYTES // (4 * n)))
    diagonal = np.ones(n) if kernel.kind == RBF else np.einsum("ij,ij->i", X, X)
    if kernel.kind == POLY:
        diagonal = (kernel.gamma * diagonal + kernel.coef0) ** kernel.degree
    if not diagonal.max() < np.finfo(np.float32).max:
        raise OverflowError("the kernel's values are too large; scale the features")
    cache = np.empty((slots, n), np.float32), np.full(n, -1), np.append(np.full(slots, -1), 0)
    return Gram(kernel, X, X.T.copy(), diagonal, *cache, np.empty(n))


@_compiled
def _row(gram: Gram, i: int) -> Any:
    """Row i of the matrix; valid until the next call."""
    if gram.slot_of[i] < 0:
        slot = gram.row_in[-1]
        if gram.row_in[slot] >= 0:
            gram.slot_of[gram.row_in[slot]] = -1
        gram.slot_of[i], gram.row_in[slot], gram.row_in[-1] = slot, i, (slot + 1) % len(gram.rows)
        kernel_row(gram.kernel, gram.X[i], gram.features, gram.scratch)
        row, values = gram.rows[slot], gram.scratch
        for t in range(len(row)):
            row[t] = values[t]
    return gram.rows[gram.slot_of[i]]


@njit(cache=True, inline="always")
def _ranked(value: float, position: int) -> Any:
    """An integer in the order of `value` ≥ 0 that ends in `position`: an argmax that vectorises."""
    return np.float64(value).view(np.int64) & ~_POSITION | position


@_compiled
def _improve(
    gram: Gram, active: Any, a: Floats, g: Floats, low: Floats, high: Floats, gap: float, steps: int
) -> int:
    """Take SMO steps among the `active` rows, until the gradients `g` agree to within `gap`."""
    m = len(active)
    diagonal, of_i, of_j = np.empty(m), np.zeros(m), np.zeros(m)
    for t in range(m):
        diagonal[t] = gram.diagonal[active[t]]
    step, floor = 0.0, -1.0
    for t in range(m):
        floor = min(floor, g[t] - 1)
    for taken in range(steps):
        best, lowest = 0, 0
        for t in range(m):
            g[t] -= step * (of_i[t] - of_j[t])
            best = max(best, _ranked(g[t] - floor if a[t] < high[t] else 0.0, t))
        i = best & _POSITION
        top, own = g[i], diagonal[i]
        if not a[i] < high[i]:
            return taken
        row = _row(gram, active[i])
        for t in range(m):
            of_i[t] = row[active[t]]
        best = 0
        for t in range(m):
            rise = max(top - g[t], 0.0) if a[t] > low[t] else 0.0
            gain = rise * rise / max(own + diagonal[t] - 2 * of_i[t], 1e-12)
            best = max(best, _ranked(gain, t))
            lowest |= rise >= gap
        if not lowest:
            return taken
        j = best & _POSITION
        row = _row(gram, active[j])
        for t in range(m):
            of_j[t] = row[active[t]]
        room_i, room_j = high[i] - a[i], a[j] - low[j]
        step = min((top - g[j]) / max(own + diagonal[j] - 2 * of_i[j], 1e-12), room_i, room_j)
        a[i] = high[i] if step == room_i else a[i] + step
        a[j] = low[j] if step == room_j else a[j] - step
    return steps


@_compiled
def _move(gram: Gram, active: Any, change: Floats, g: Floats) -> None:
    for i in range(len(active)):
        amount = change[i]
        if amount != 0:
            row = _row(gram, active[i])
            for t in range(len(g)):
                g[t] -= amount * row[t]


def solve(
    gram: Gram, a: Floats, g: Floats, bounds: Floats, tol: float, max_iter: int
) -> tuple[float, bool]:
    """Improve `a` in place, between 0 and the signed `bounds`, with g = y − Ka.

    Returns the intercept, and whether the solution is within `tol`.
    """
    low, high = np.minimum(bounds, 0), np.maximum(bounds, 0)
    while True:
        rising, falling = a < high, a > low
        top, bottom = g[rising].max(), g[falling].min()
        if top - bottom < tol or max_iter <= 0:
            free = rising & falling
            return float(g[free].mean() if free.any() else (top + bottom) / 2), top - bottom < tol
        # Shrinking: a row at a bound that no other pulls away from it sits this round out.
        active = np.flatnonzero(rising & (g >= bottom) | falling & (g <= top)).astype(np.uint32)
        moved = a[active]
        gap, steps = max(0.9 * tol, (top - bottom) / 4), min(max_iter, max(1000, len(active)))
        taken = _improve(gram, active, moved, g[active], low[active], high[active], gap, steps)
        _move(gram, active, moved - a[active], g)
        a[active] = moved
        max_iter = max_iter - taken if taken else 0
