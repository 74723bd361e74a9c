"""A balanced k-d tree, which lets the search pass over the rows that are far away."""

import math
from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import compiled

_SAMPLE = 32  # rows that choose a node's axis


class Tree(NamedTuple):
    """Node i has the children 2i + 1 and 2i + 2."""

    order: Ints  # the rows, leaf by leaf
    spans: Ints  # (nodes, 2): each node's part of `order`
    axes: Ints  # the feature that each node divides
    low: Floats  # (nodes, d): the corners of each node's box
    high: Floats


def build_tree(X: Floats, depth: int, unit: int) -> Tree:
    """A tree of 2**depth leaves, each starting at a multiple of `unit` rows."""
    rows, nodes = len(X), 2 ** (depth + 1) - 1
    # A search that met sorted rows in their order would find a new nearest one at every step.
    stride = int(0.618 * rows) | 1
    while math.gcd(stride, rows) > 1 and rows:
        stride += 2
    order = np.arange(rows) * stride % max(rows, 1)
    corners = np.empty((2, nodes, X.shape[1]))
    tree = Tree(order, np.empty((nodes, 2), np.int64), np.zeros(nodes, np.int64), *corners)
    _grow(X, unit, np.empty(rows), *tree)
    return tree


@compiled(inline=True)
def _bound(X: Floats, rows: Ints, step: int, low: Floats, high: Floats) -> None:
    for j in range(len(low)):
        low[j], high[j] = np.inf, -np.inf
    for i in range(0, len(rows), step):
        row = rows[i]
        for j in range(len(low)):
            low[j], high[j] = min(low[j], X[row, j]), max(high[j], X[row, j])


@compiled(inline=True)
def _select(keys: Floats, order: Ints, start: int, stop: int, middle: int) -> None:
    """Quickselect: rearrange both arrays so that no key before `middle` exceeds one after it."""
    inclusive = False
    while start < middle < stop:
        a, b, c = keys[start], keys[(start + stop) // 2], keys[stop - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        limit = np.nextafter(pivot, np.inf) if inclusive else pivot
        below = start
        for i in range(start, stop):  # it always swaps, as a branch here cannot be predicted
            key, row = keys[i], order[i]
            keys[i], order[i] = keys[below], order[below]
            keys[below], order[below] = key, row
            below += key < limit
        if inclusive and below >= middle:
            return  # the middle is among keys equal to the lowest
        inclusive = below == start  # the pivot is the lowest key: next, set its equals aside
        if below > middle:
            stop = below
        elif not inclusive:
            start = below


@compiled()
def _grow(
    X: Floats,
    unit: int,
    keys: Floats,
    order: Ints,
    spans: Ints,
    axes: Ints,
    low: Floats,
    high: Floats,
) -> None:
    first_leaf = len(spans) // 2
    spans[0, 0], spans[0, 1] = 0, len(X)
    for node in range(len(spans)):
        start, stop = spans[node, 0], spans[node, 1]
        step = 1 if node >= first_leaf else 1 + (stop - start) // _SAMPLE
        _bound(X, order[start:stop], step, low[node], high[node])
        if node >= first_leaf:
            continue
        for j in range(X.shape[1]):
            if high[node, j] - low[node, j] > high[node, axes[node]] - low[node, axes[node]]:
                axes[node] = j
        for i in range(start, stop):
            keys[i] = X[order[i], axes[node]]
        middle = start + (stop - start + unit) // (2 * unit) * unit
        _select(keys, order, start, stop, middle)
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = start, middle
        spans[2 * node + 2, 0], spans[2 * node + 2, 1] = middle, stop
    for node in range(first_leaf - 1, -1, -1):
        for j in range(X.shape[1]):
            low[node, j] = min(low[2 * node + 1, j], low[2 * node + 2, j])
            high[node, j] = max(high[2 * node + 1, j], high[2 * node + 2, j])
