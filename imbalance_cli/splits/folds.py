"""The ways to deal rows into folds. Each gives every row the number of its fold."""

import heapq

import numpy as np

from imbalance_cli.arrays import Floats, Ints

Random = np.random.RandomState

_GIANT = 10  # times the usual group's size


def stratified(y: Ints, folds: int, random: Random) -> Ints:
    """The folds of scikit-learn's shuffled `StratifiedKFold`, which takes a second to import."""
    fold_of, dealt = np.empty(len(y), np.int64), 0
    classes = [np.flatnonzero(y == label) for label in np.flatnonzero(np.bincount(y))]
    for members in sorted(classes, key=lambda members: members[0]):
        hand = np.sort(np.arange(dealt, dealt + len(members)) % folds)
        random.shuffle(hand)
        fold_of[members], dealt = hand, dealt + len(members)
    return fold_of


def class_by_class(y: Ints, folds: int, seed: int, random: Random) -> Ints:
    """The folds of `StratifiedKFold` before scikit-learn 0.22, which the published table used."""
    fold_of = np.empty(len(y), np.int64)
    for label in range(y.max() + 1):
        members = np.flatnonzero(y == label)
        blocks = np.sort(np.arange(len(members)) % folds)
        random.seed(seed)  # the same for each class; a new generator would take far longer
        fold_of[members[random.permutation(len(members))]] = blocks
    return fold_of


def by_group(y: Ints, groups: Floats, folds: int, random: Random) -> Ints:
    """Deal out whole groups, largest first, each to the fold that has least of its class.

    The positives, or of several classes the rarest, are dealt first.
    """
    _, first_row, group_of = np.unique(groups, return_index=True, return_inverse=True)
    group_of = np.argsort(np.argsort(first_row))[group_of]  # so that groups' names do not matter
    shuffled = random.permutation(len(first_row))
    fold_of = np.full(len(first_row), -1)
    for label in np.argsort(np.bincount(y), kind="stable") if y.max() > 1 else (1, 0):
        amounts = np.bincount(group_of, weights=y == label)
        if not amounts.any():
            continue
        # A giant would fill its fold alone, so it counts as a usual group, and gets company.
        usual = np.median(amounts[amounts > 0])
        amounts[amounts > max(_GIANT * usual, amounts.sum() / folds / 2)] = usual
        loads = [(amounts[fold_of == fold].sum(), fold) for fold in range(folds)]
        heapq.heapify(loads)
        waiting = shuffled[(fold_of[shuffled] < 0) & (amounts[shuffled] > 0)]
        for group in waiting[np.argsort(-amounts[waiting], kind="stable")].tolist():
            load, fold = loads[0]
            fold_of[group] = fold
            heapq.heapreplace(loads, (load + amounts[group], fold))
    return fold_of[group_of]


def by_time(times: Floats, folds: int, gap: float) -> Ints:
    """`folds + 1` consecutive blocks, as in `TimeSeriesSplit`, but equal times stay together.

    If the `gap` would take most of the first block, that block is made longer by the gap.
    """
    distinct, counts = np.unique(times, return_counts=True)
    starts = np.cumsum(counts) - counts
    size, lost = len(times) // (folds + 1), int(np.sum(times < distinct[0] + gap))
    if 2 * lost > size:
        size = (len(times) - lost) // (folds + 1)
    wanted = len(times) - size * np.arange(folds, 0, -1)
    nearest = np.searchsorted((starts[:-1] + starts[1:]) / 2, wanted)
    return np.searchsorted(distinct[nearest], times, side="right")


def groups_of_identical_rows(X: Floats) -> Floats:
    """A number for each row, shared by its twins: a hash, as sorting whole rows is slow."""
    hashes = np.zeros(len(X), np.uint64)
    for column in X.T:
        hashes ^= np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)  # −0 + 0 is 0
        for _ in range(2):
            hashes ^= hashes >> 32
            hashes *= 0x9E3779B97F4A7C15
    return np.unique(hashes, return_inverse=True)[1].astype(float)
