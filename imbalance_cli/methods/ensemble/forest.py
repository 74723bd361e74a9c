"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).

On small tables scikit-learn's take twenty times as long, nearly all of it to set each tree up.
"""

from dataclasses import replace

import numpy as np

from imbalance_cli.arrays import Array, Bools, Floats, Ints
from imbalance_cli.geometry.compiled import kernel
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble.trees import TreesModel
from imbalance_cli.methods.ensemble.validation import sample

_MOST_TRIED = 48  # bounds the time on wide tables


def features_tried(width: int) -> int:
    """At each node. Half is more than usual, as few features tell of a rare class."""
    return int(np.clip(width // 2, 1, _MOST_TRIED))


def fit_forest(training: Training, trees: int) -> tuple[TreesModel, Floats]:
    """The forest, and each feature's share of its gains. Each tree draws its own `sample`."""
    X, y = training.X, training.rows.is_positive
    tried, gains = features_tried(X.shape[1]), np.zeros(X.shape[1])
    rows, columns, grown = np.empty(0, np.int64), np.empty(0), []
    for seed in np.random.default_rng(training.seed).integers(2**32, size=trees).tolist():
        if len(rows) < len(y):
            rows = sample(replace(training, seed=seed))
            columns = np.ascontiguousarray(X[rows].T, np.float32)
        branches: Array = np.zeros((2 * len(rows), 3), np.int32)
        thresholds, values = np.zeros((2, len(branches)), columns.dtype)
        nodes = _grow(columns, y[rows], tried, seed, branches, thresholds, values, gains)
        grown.append((branches[:nodes], thresholds[:nodes], values[:nodes]))
    roots = np.cumsum([0, *(len(tree[0]) for tree in grown[:-1])])
    branches, thresholds, values = map(np.concatenate, zip(*grown, strict=True))
    return TreesModel(roots, branches, thresholds, values), gains / (gains.sum() or 1)


@kernel(error_model="numpy")
def _grow(
    columns: Array,
    y: Bools,
    tried: int,
    seed: int,
    branches: Ints,
    thresholds: Array,
    values: Array,
    gains: Floats,
) -> int:
    """Fill the arrays of a TreesModel, splitting until each leaf is pure; count the nodes."""
    np.random.seed(seed)  # numba's own generator, of which each thread has one
    rows, order = np.empty(len(y), np.uint32), np.empty(len(columns), np.int64)
    for i in range(len(rows)):
        rows[i] = i
    for i in range(len(order)):
        order[i] = i
    seen, labels = np.empty(len(y), np.float32), np.empty(len(y), np.int32)
    spans = np.empty((len(branches), 2), np.int64)  # of each node's rows, in `rows`
    spans[0, 0], spans[0, 1] = 0, len(y)
    node, nodes = 0, 1
    while node < nodes:
        start, end = spans[node, 0], spans[node, 1]
        own, positives = rows[start:end], 0
        for i in range(len(own)):
            labels[i] = y[own[i]]
            positives += labels[i]
        values[node] = positives / len(own)
        least, left_to_try = np.inf, tried if 0 < positives < len(own) else 0
        for position in range(len(order)):
            if not left_to_try:
                break
            other = position + int(np.random.random() * (len(order) - position))
            order[position], order[other] = order[other], order[position]
            entropy, threshold = _random_split(columns[order[position]], own, labels, seen)
            left_to_try -= entropy < np.inf
            if entropy < least:
                least, branches[node, 0], thresholds[node] = entropy, order[position], threshold
        if least < np.inf:
            gains[branches[node, 0]] += max(0.0, _entropy(len(own), positives) - least)
            middle = start + _partition(columns[branches[node, 0]], thresholds[node], own)
            branches[node, 1], spans[nodes, 0], spans[nodes, 1] = nodes, start, middle
            branches[node, 2], spans[nodes + 1, 0], spans[nodes + 1, 1] = nodes + 1, middle, end
            nodes += 2
        node += 1
    return nodes


@kernel(error_model="numpy", fastmath={"nnan", "nsz"})
def _random_split(column: Array, rows: Array, labels: Array, seen: Array) -> tuple[float, float]:
    """The entropy that a random threshold leaves, which is infinite if no row goes one way."""
    low = high = column[rows[0]]
    for i in range(len(rows)):
        seen[i] = value = column[rows[i]]
        low, high = min(low, value), max(high, value)
    threshold = np.float32(low + (high - low) * np.random.random())
    if threshold >= high:
        return np.inf, 0.0
    left, left_positives, positives = 0, 0, 0
    for i in range(len(rows)):
        left += seen[i] <= threshold
        left_positives += labels[i] * (seen[i] <= threshold)
        positives += labels[i]
    right = _entropy(len(rows) - left, positives - left_positives)
    return _entropy(left, left_positives) + right, float(threshold)


@kernel(error_model="numpy")
def _entropy(rows: int, positives: int) -> float:
    """Of all the rows together."""
    if positives == 0 or positives == rows:
        return 0.0
    share = positives / rows
    return -positives * np.log(share) - (rows - positives) * np.log(1 - share)


@kernel()
def _partition(column: Array, threshold: float, rows: Array) -> int:
    """Move the rows that go left to the front, and count them."""
    left = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[left] = rows[left], row
        left += column[row] <= threshold
    return left
