"""The soft-margin SVM's dual, solved by SMO with libsvm's choice of pairs (Fan et al., 2005).

What it adds to libsvm: one cache of kernel rows serves every C and class weight, each solution
starts from the last, and the steps are vectorised loops over a small working set.
Coefficients are signed, a = y·α.
"""

from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.geometry.compiled import compiled

KINDS = "linear", "poly", "rbf", "sigmoid"
LINEAR, POLY, RBF, SIGMOID = range(len(KINDS))
_CACHE_BYTES = 256 * 2**20
_POSITION = 2**26 - 1  # the low bits of a float that `_ranked` gives up to a position
_BLOCK = 512
_FINITE = "nnan", "nsz"
_MOST_FREE = 1500
_VIOLATORS = 128
_STEPS_PER_ROUND = 5000


class Kernel(NamedTuple):
    kind: int
    gamma: float
    degree: int
    coef0: float


@compiled(*_FINITE)
def kernel_row(kernel: Kernel, x: Floats, features: Floats, out: Floats) -> None:
    """The kernel between `x` and each column of `features`, which is (d, rows)."""
    for start in range(0, len(out), _BLOCK):
        sums = out[start : start + _BLOCK]
        for t in range(len(sums)):
            sums[t] = 0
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
        elif kernel.kind == SIGMOID:
            for t in range(len(sums)):
                sums[t] = np.tanh(kernel.gamma * sums[t] + kernel.coef0)


def decision_values(kernel: Kernel, Q: Floats, features: Floats, coefficients: Floats) -> Floats:
    """(points, queries) sums over the support vectors, without the intercepts."""
    values = np.empty((len(coefficients), len(Q)))
    _sum_up(kernel, Q, features, coefficients, np.empty(features.shape[1]), values)
    return values


@compiled()
def _sum_up(
    kernel: Kernel, Q: Floats, features: Floats, coefficients: Floats, row: Floats, values: Floats
) -> None:
    for query in range(len(Q)):
        kernel_row(kernel, Q[query], features, row)
        for point in range(len(coefficients)):
            values[point, query] = _dot(coefficients[point], row)


@compiled("reassoc")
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


@compiled(*_FINITE)
def _slot(gram: Gram, i: int) -> int:
    """Where row i of the matrix is, until the next call."""
    if gram.slot_of[i] < 0:
        slot = gram.row_in[-1]
        if gram.row_in[slot] >= 0:
            gram.slot_of[gram.row_in[slot]] = -1
        gram.slot_of[i], gram.row_in[slot], gram.row_in[-1] = slot, i, (slot + 1) % len(gram.rows)
        kernel_row(gram.kernel, gram.X[i], gram.features, gram.scratch)
        row, values = gram.rows[slot], gram.scratch
        for t in range(len(row)):
            row[t] = values[t]
    return gram.slot_of[i]


@compiled(inline=True)
def _ranked(value: float, position: int) -> Any:
    """An integer in the order of `value` ≥ 0 that ends in `position`: an argmax that vectorises."""
    return np.float64(value).view(np.int64) & ~_POSITION | position


@compiled(*_FINITE)
def _improve(gram: Gram, rows: Any, state: Floats, block: Any, gap: float, steps: int) -> int:
    """Take SMO steps among `rows`, until their gradients agree to within `gap`.

    `block` gets their kernel matrix, a row at a time. It is small enough for the processor's cache.
    """
    a, g, low, high, diagonal, loaded = state[0], state[1], state[2], state[3], state[4], state[5]
    step, floor, i, j = 0.0, -1.0, 0, 0
    for t in range(len(rows)):
        floor, block[0, t] = min(floor, g[t] - 1), 0
    for taken in range(steps):
        best, of_i, of_j = 0, block[i], block[j]
        for t in range(len(rows)):
            g[t] -= step * (np.float64(of_i[t]) - of_j[t])
            best = max(best, _ranked(g[t] - floor if a[t] < high[t] else 0.0, t))
        i = best & _POSITION
        if not a[i] < high[i]:
            return taken
        _load(gram, rows, block, loaded, i)
        top, own, of_i = g[i], diagonal[i], block[i]
        best = unsolved = 0
        for t in range(len(rows)):
            rise = max(top - g[t], 0.0) if a[t] > low[t] else 0.0
            gain = rise * rise / max(own + diagonal[t] - 2 * of_i[t], 1e-12)
            best = max(best, _ranked(gain, t))
            unsolved |= rise >= gap
        if not unsolved:
            return taken
        j = best & _POSITION
        _load(gram, rows, block, loaded, j)
        room_i, room_j = high[i] - a[i], a[j] - low[j]
        step = min((top - g[j]) / max(own + diagonal[j] - 2 * of_i[j], 1e-12), room_i, room_j)
        a[i] = high[i] if step == room_i else a[i] + step
        a[j] = low[j] if step == room_j else a[j] - step
    return steps


@compiled(inline=True)
def _load(gram: Gram, rows: Any, block: Any, loaded: Floats, i: int) -> None:
    if not loaded[i]:
        whole, loaded[i] = gram.rows[_slot(gram, rows[i])], True
        for t in range(len(rows)):
            block[i, t] = whole[rows[t]]


@compiled()
def _move(gram: Gram, rows: Any, change: Floats, g: Floats) -> None:
    for i in range(len(rows)):
        amount = change[i]
        if amount != 0:
            row = gram.rows[_slot(gram, rows[i])]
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
        free = rising & falling
        top, bottom = g[rising].max(), g[falling].min()
        if top - bottom < tol or max_iter <= 0:
            return float(g[free].mean() if free.any() else (top + bottom) / 2), top - bottom < tol
        rows = _working_set(g, rising & (g >= bottom), falling & (g <= top), free)
        state = np.array([a[rows], g[rows], low[rows], high[rows], gram.diagonal[rows], 0.0 * rows])
        block = np.empty((len(rows), len(rows)), np.float32)
        gap, steps = max(0.9 * tol, (top - bottom) / 10), min(max_iter, _STEPS_PER_ROUND)
        if gram.kernel.kind == LINEAR:  # no whole row is needed: the changes add up to one vector
            few = gram_of(gram.kernel, gram.X[rows])
            taken = _improve(few, np.arange(len(rows), dtype=np.uint32), state, block, gap, steps)
            shift = np.einsum("i,ij->j", state[0] - a[rows], few.X)
            kernel_row(gram.kernel, shift, gram.features, gram.scratch)
            g -= gram.scratch
        else:
            taken = _improve(gram, rows, state, block, gap, steps)
            _move(gram, rows, state[0] - a[rows], g)
        a[rows] = state[0]
        max_iter = max_iter - taken if taken else 0


def _working_set(g: Floats, up: Bools, down: Bools, free: Bools) -> Any:
    """The rows between their bounds, if they are few, and the worst violators on either side."""
    chosen = free & (np.count_nonzero(free) <= _MOST_FREE)
    for side, sign in ((up, -1), (down, 1)):
        rows = np.flatnonzero(side & ~chosen)
        if len(rows) > _VIOLATORS:
            keys = sign * g[rows]
            last = np.partition(keys, _VIOLATORS)[_VIOLATORS]
            rows = np.append(rows[keys < last], rows[keys == last][:_VIOLATORS])[:_VIOLATORS]
        chosen[rows] = True
    return np.flatnonzero(chosen).astype(np.uint32)
