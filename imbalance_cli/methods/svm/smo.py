"""The soft-margin SVM's dual, solved by SMO with libsvm's choice of pairs (Fan et al., 2005).

What it adds to libsvm: one kernel matrix serves every C and class weight, each solution starts from
the last, and the steps are vectorised loops over a small working set. Where the matrix is too large
to keep, the rows that matter are solved as a problem of their own, until no others matter.
Coefficients are signed, a = y·α.
"""

from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.geometry.compiled import compiled
from imbalance_cli.methods.svm.kernels import (
    FINITE,
    LINEAR,
    POLY,
    RBF,
    Kernel,
    kernel_row,
    weighted_sums,
)

_MOST_ROWS = 8192  # of a matrix that is kept whole, in 256 MB
_POSITION = 2**26 - 1  # the low bits of a float that `_ranked` gives up to a position
_MOST_FREE, _VIOLATORS = 1500, 128  # of a working set, whose matrix fits the processor's cache
_STEPS_PER_ROUND = 5000


class Solution(NamedTuple):
    intercept: float
    within_tolerance: bool
    steps: int


class Gram(NamedTuple):
    """The kernel matrix, whose rows are computed when they are first needed."""

    kernel: Kernel
    X: Floats
    features: Floats  # X transposed
    diagonal: Floats
    rows: Any  # float32, as in libsvm; there are none if it is too large to keep
    known: Bools  # by row
    scratch: Floats


def gram_of(kernel: Kernel, X: Floats) -> Gram:
    n = len(X)
    diagonal = np.ones(n) if kernel.kind == RBF else np.einsum("ij,ij->i", X, X)
    if kernel.kind == POLY:
        diagonal = (kernel.gamma * diagonal + kernel.coef0) ** kernel.degree
    if not diagonal.max() < np.finfo(np.float32).max:
        raise OverflowError("the kernel's values are too large; scale the features")
    rows = np.empty((n if n <= _MOST_ROWS else 0, n), np.float32)
    return Gram(kernel, X, X.T.copy(), diagonal, rows, np.zeros(n, bool), np.empty(n))


@compiled(*FINITE)
def _compute_row(gram: Gram, i: int) -> None:
    row, values = gram.rows[i], gram.scratch
    if not gram.known[i]:
        kernel_row(gram.kernel, gram.X[i], gram.features, values)
        for t in range(len(row)):
            row[t] = values[t]
        gram.known[i] = True


@compiled(inline=True)
def _ranked(value: float, position: int) -> Any:
    """An integer in the order of `value` ≥ 0 that ends in `position`: an argmax that vectorises."""
    return np.float64(value).view(np.int64) & ~_POSITION | position


@compiled(*FINITE)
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
        _compute_row(gram, rows[i])
        whole, loaded[i] = gram.rows[rows[i]], True
        for t in range(len(rows)):
            block[i, t] = whole[rows[t]]


@compiled()
def _move(gram: Gram, rows: Any, change: Floats, g: Floats) -> None:
    for i in range(len(rows)):
        amount = change[i]
        if amount != 0:
            _compute_row(gram, rows[i])
            row = gram.rows[rows[i]]
            for t in range(len(g)):
                g[t] -= amount * row[t]


def solve(
    gram: Gram, a: Floats, g: Floats, bounds: Floats, tol: float, max_iter: int, patience: int = 5
) -> Solution:
    """Improve `a` in place, between 0 and the signed `bounds`, with g = y − Ka.

    Among many free rows a small working set may crawl. It is widened after `patience` steps a row.
    """
    low, high, left = np.minimum(bounds, 0), np.maximum(bounds, 0), max_iter
    while True:
        rising, falling = a < high, a > low
        free = rising & falling
        top, bottom = g[rising].max(), g[falling].min()
        if top - bottom < tol or left <= 0:
            intercept = g[free].mean() if free.any() else (top + bottom) / 2
            return Solution(float(intercept), top - bottom < tol, max_iter - left)
        up, down = rising & (g >= bottom), falling & (g <= top)
        gap = max(0.9 * tol, (top - bottom) / 10)
        if len(gram.rows) or gram.kernel.kind == LINEAR:
            crawls = np.count_nonzero(free) > _MOST_FREE and max_iter - left >= patience * len(a)
            most = _MOST_FREE // 2 if crawls else _VIOLATORS
            rows = _working_set(g, up, down, free, _MOST_FREE, most)
            taken = _take_steps(gram, rows, a, g, low, high, gap, min(left, _STEPS_PER_ROUND))
        else:
            rows = _working_set(g, up, down, free, _MOST_ROWS * 3 // 4, _MOST_ROWS // 8)
            taken = _solve_apart(gram, rows, a, g, bounds, gap, left)
        left = left - taken if taken else 0


def _take_steps(
    gram: Gram, rows: Any, a: Floats, g: Floats, low: Floats, high: Floats, gap: float, steps: int
) -> int:
    state = np.array([a[rows], g[rows], low[rows], high[rows], gram.diagonal[rows], 0.0 * rows])
    block = np.empty((len(rows), len(rows)), np.float32)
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
    return taken


def _solve_apart(
    gram: Gram, rows: Any, a: Floats, g: Floats, bounds: Floats, gap: float, steps: int
) -> int:
    """Solve for `rows` with the others fixed, and then bring every gradient up to date."""
    part, new = gram_of(gram.kernel, gram.X[rows]), a[rows]
    taken = solve(part, new, g[rows], bounds[rows], gap, steps, patience=0).steps
    change, a[rows] = new - a[rows], new
    moved = np.flatnonzero(change)
    g -= weighted_sums(gram.kernel, gram.X, gram.X[rows[moved]], change[None, moved])[0]
    return taken


def _working_set(g: Floats, up: Bools, down: Bools, free: Bools, most_free: int, most: int) -> Any:
    """The rows between their bounds, if they are few, and the `most` worst on either side."""
    chosen = free & (np.count_nonzero(free) <= most_free)
    for side, sign in ((up, -1), (down, 1)):
        rows = np.flatnonzero(side & ~chosen)
        if len(rows) > most:
            keys = sign * g[rows]
            last = np.partition(keys, most)[most]
            rows = np.append(rows[keys < last], rows[keys == last][:most])[:most]
        chosen[rows] = True
    return np.flatnonzero(chosen).astype(np.uint32)
