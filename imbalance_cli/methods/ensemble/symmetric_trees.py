"""The compiled loops of boosting. `columns` is (features, rows), and holds the rows' bins."""

import numpy as np

from imbalance_cli.arrays import Array, Bools, Floats, Ints
from imbalance_cli.geometry.compiled import kernel

_RIDGE = np.float32(5)  # added to a leaf's curvature, so that a few rows cannot move it far
_LEAST_CHANCE = 0.02  # that a row is drawn for a tree, which bounds its weight at 50

_compiled = kernel(error_model="numpy", fastmath={"reassoc", "contract"})


@_compiled
def grow_trees(
    columns: Array,
    sizes: Ints,
    y: Bools,
    train: Array,
    log_odds: Array,
    candidates: Ints,
    starts: Floats,
    rate: float,
    features: Ints,
    cuts: Ints,
    values: Floats,
) -> None:
    """Fill `features`, `cuts` and `values`, and add the trees to `log_odds`.

    `sizes` counts each feature's bins, and `candidates` is (trees, levels, features to try).
    """
    drawn, leaf_of_drawn = np.empty(len(train), np.uint32), np.empty(len(train), np.uint32)
    steps = np.empty((len(train), 2), np.float32)
    leaf_of = np.empty(len(y), np.uint8)
    sums = np.empty((2 * 256 * values.shape[1]), np.float32)
    for tree in range(len(values)):
        count = _draw_rows(y, train, log_odds, starts[tree], drawn, steps)
        rows = drawn[:count]
        leaf_of.fill(0)
        leaf_of_drawn.fill(0)
        for level in range(features.shape[1]):
            best = -1.0
            for feature in candidates[tree, level]:
                _sum_up(columns[feature], sizes[feature], rows, leaf_of_drawn, level, steps, sums)
                gain, cut = _best_cut(sums, sizes[feature], 1 << level)
                if gain > best:
                    best, features[tree, level], cuts[tree, level] = gain, feature, cut
            _descend(columns[features[tree, level]], cuts[tree, level], leaf_of)
            for i in range(count):
                leaf_of_drawn[i] = leaf_of[rows[i]]

        curvatures = np.zeros(values.shape[1])
        for i in range(count):
            values[tree, leaf_of_drawn[i]] += steps[i, 0]
            curvatures[leaf_of_drawn[i]] += steps[i, 1]
        for leaf in range(values.shape[1]):  # Newton's step
            values[tree, leaf] *= rate / (curvatures[leaf] + _RIDGE)
        for row in range(len(y)):
            log_odds[row] += values[tree, leaf_of[row]]


@_compiled
def _draw_rows(
    y: Bools, train: Array, log_odds: Array, credit: float, drawn: Array, steps: Array
) -> int:
    """Draw rows in proportion to their errors, with their gradients and curvatures in `steps`.

    Most rows of a common class are well known, so this saves most of the work. A drawn row also
    stands for those like it that were passed over. `credit` is random, between 0 and 1.
    """
    positives, count = 0, 0
    for row in range(len(y)):
        positives += y[row]
    sure_from = 2 * min(positives, len(y) - positives) / len(y)  # the error that is always drawn
    for row in train:
        chance = 1 / (1 + np.exp(-log_odds[row]))
        error = y[row] - chance
        share = min(1.0, abs(error) / sure_from + _LEAST_CHANCE)
        drawn[count] = row
        steps[count, 0], steps[count, 1] = error / share, chance * (1 - chance) / share
        credit += share
        taken = credit >= 1
        credit -= taken
        count += taken
    return count


@_compiled
def _sum_up(
    column: Array, size: int, rows: Array, leaves: Array, level: int, steps: Array, sums: Array
) -> None:
    """`sums` becomes (bins, leaves, gradient and curvature), each bin with all those below it."""
    line = 2 << level
    sums[: size * line].fill(0)
    for i in range(len(rows)):
        at = np.uint64(column[rows[i]] * line + 2 * leaves[i])  # unsigned is indexed faster
        sums[at] += steps[i, 0]
        sums[at + np.uint64(1)] += steps[i, 1]
    for upper in range(1, size):
        below, own = sums[(upper - 1) * line :], sums[upper * line :]
        for i in range(line):
            own[i] += below[i]


@_compiled
def _best_cut(sums: Array, size: int, leaves: int) -> tuple[float, int]:
    whole, best, best_cut = sums[2 * leaves * (size - 1) :], np.float32(0), 0
    for cut in range(size - 1):
        left, gain = sums[2 * leaves * cut :], np.float32(0)
        for leaf in range(leaves):
            gradient, curvature = left[2 * leaf], left[2 * leaf + 1]
            rest = whole[2 * leaf] - gradient
            gain += gradient * gradient / (curvature + _RIDGE)
            gain += rest * rest / (whole[2 * leaf + 1] - curvature + _RIDGE)
        if gain > best:
            best, best_cut = gain, cut
    return float(best), best_cut


@_compiled
def _descend(column: Array, cut: int, leaf_of: Array) -> None:
    highest_left = np.uint8(cut)
    for row in range(len(leaf_of)):
        leaf_of[row] = 2 * leaf_of[row] + (column[row] > highest_left)


def add_trees(columns: Array, features: Ints, cuts: Ints, values: Floats, sums: Floats) -> None:
    """Add each row's leaves to its sum. The trees may come from a file, so they are checked."""
    trees, depth = features.shape
    known = features.min() >= 0 and features.max() < len(columns)
    if not (known and cuts.shape == features.shape and values.shape == (trees, 2**depth)):
        raise ValueError("the boosted trees are damaged")
    _add_trees(columns, features, cuts, values, sums)


@_compiled
def _add_trees(columns: Array, features: Ints, cuts: Ints, values: Floats, sums: Floats) -> None:
    leaf_of = np.empty(len(sums), np.uint8)
    for tree in range(len(values)):
        leaf_of.fill(0)
        for level in range(features.shape[1]):
            _descend(columns[features[tree, level]], cuts[tree, level], leaf_of)
        for row in range(len(sums)):
            sums[row] += values[tree, leaf_of[row]]
