"""The schemes that divide rows into training and test parts."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.config.schema import CV
from imbalance_cli.errors import InputError

VIOLA_SEEDS = (12, 123, 1234, 12345, 123456)

Random = np.random.RandomState
Parts = list[tuple[Ints, Ints]]  # (training rows, test rows)


@dataclass(frozen=True, eq=False)
class Split:
    repeat: int
    fold: int
    train: Ints
    test: Ints
    inner_seed: int  # of the inner folds
    seed: int  # of samplers and estimators


def outer_splits(y: Bools, keys: Floats | None, cv: CV) -> list[Split]:
    """`keys` holds each row's group or time, for the schemes that need one."""
    splits: list[Split] = []
    random = Random(cv.seed)
    for repeat in range(cv.repeats):
        inner_seed = VIOLA_SEEDS[repeat] if cv.scheme == "viola2019" else cv.seed
        parts = _divide(cv.scheme, y, keys, cv.folds, inner_seed, random)
        if not parts:
            raise InputError(_too_many_folds(y, keys, cv))
        for fold, (train, test) in enumerate(parts[:1] if cv.scheme == "viola2019" else parts):
            seed = (cv.seed + len(splits)) % 2**32
            splits.append(Split(repeat, fold, train, test, inner_seed, seed))
    return splits


def inner_splits(y: Bools, keys: Floats | None, cv: CV, seed: int) -> Parts:
    """As many folds as can be made, up to `cv.inner_folds`; none if not even two can."""
    return next(_workable(cv.scheme, y, keys, cv.inner_folds, seed), [])


def groups_of_identical_rows(X: Floats) -> Floats:
    """A number for each row, shared by its twins: a hash, as sorting whole rows is slow."""
    hashes = np.zeros(len(X), np.uint64)
    for column in X.T:
        hashes ^= np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)  # −0 + 0 is 0
        for _ in range(2):
            hashes ^= hashes >> 32
            hashes *= 0x9E3779B97F4A7C15
    return np.unique(hashes, return_inverse=True)[1].astype(float)


def _workable(scheme: str, y: Bools, keys: Floats | None, most: int, seed: int) -> Iterator[Parts]:
    for folds in range(min(most, np.bincount(y, minlength=2).min()), 1, -1):
        if parts := _divide(scheme, y, keys, folds, seed, Random(seed)):
            yield parts


def _too_many_folds(y: Bools, keys: Floats | None, cv: CV) -> str:
    most = len(next(_workable(cv.scheme, y, keys, cv.folds - 1, cv.seed), []))
    remedy = f"set cv.folds to {most}, the largest that works" if most else "not even 2 folds work"
    return (
        f"with {y.sum()} positives and {(~y).sum()} negatives, {cv.folds} {cv.scheme} folds "
        f"leave a part without one of the classes; {remedy}"
    )


def _divide(
    scheme: str, y: Bools, keys: Floats | None, folds: int, seed: int, random: Random
) -> Parts:
    """The parts, or none if one of them would lack a class."""
    if scheme == "stratified":
        fold_of = _stratified(y, folds, random)
    elif scheme == "viola2019":
        fold_of = _class_by_class(y, folds, seed)
    else:
        assert keys is not None
        fold_of = _by_time(keys, folds) if scheme == "time" else _by_group(y, keys, folds, random)
    blocks = folds + (scheme == "time")
    if not np.bincount(2 * fold_of + y, minlength=2 * blocks).all():
        return []
    trains_on = np.less if scheme == "time" else np.not_equal
    return [
        (np.flatnonzero(trains_on(fold_of, fold)), np.flatnonzero(fold_of == fold))
        for fold in range(blocks - folds, blocks)
    ]


def _stratified(y: Bools, folds: int, random: Random) -> Ints:
    """The folds of scikit-learn's shuffled `StratifiedKFold`, which takes a second to import."""
    fold_of, dealt = np.empty(len(y), np.int64), 0
    for label in (y[0], not y[0]):
        members = np.flatnonzero(y == label)
        hand = np.sort(np.arange(dealt, dealt + len(members)) % folds)
        random.shuffle(hand)
        fold_of[members], dealt = hand, len(members)
    return fold_of


def _class_by_class(y: Bools, folds: int, seed: int) -> Ints:
    """The folds of `StratifiedKFold` before scikit-learn 0.22, which the published table used."""
    fold_of = np.empty(len(y), np.int64)
    for members in (np.flatnonzero(y), np.flatnonzero(~y)):
        blocks = np.sort(np.arange(len(members)) % folds)
        fold_of[members[Random(seed).permutation(len(members))]] = blocks
    return fold_of


def _by_group(y: Bools, groups: Floats, folds: int, random: Random) -> Ints:
    """Deal out whole groups, largest first, each to the fold that has least of its kind."""
    _, first_row, group_of = np.unique(groups, return_index=True, return_inverse=True)
    group_of = np.argsort(np.argsort(first_row))[group_of]  # so that groups' names do not matter
    sizes, positives = np.bincount(group_of), np.bincount(group_of, weights=y)
    shuffled = random.permutation(len(sizes))
    fold_of = np.full(len(sizes), -1)
    for amounts in (positives, sizes - positives):
        loads = [(amounts[fold_of == fold].sum(), fold) for fold in range(folds)]
        heapq.heapify(loads)
        waiting = shuffled[(fold_of[shuffled] < 0) & (amounts[shuffled] > 0)]
        for group in waiting[np.argsort(-amounts[waiting], kind="stable")].tolist():
            load, fold = loads[0]
            fold_of[group] = fold
            heapq.heapreplace(loads, (load + amounts[group], fold))
    return fold_of[group_of]


def _by_time(times: Floats, folds: int) -> Ints:
    """`folds + 1` consecutive blocks, as in `TimeSeriesSplit`, but equal times stay together."""
    distinct, counts = np.unique(times, return_counts=True)
    starts = np.cumsum(counts) - counts
    size = len(times) // (folds + 1)
    wanted = len(times) - size * np.arange(folds, 0, -1)
    nearest = np.searchsorted((starts[:-1] + starts[1:]) / 2, wanted)
    return np.searchsorted(distinct[nearest], times, side="right")
