"""The schemes that divide rows into training and test parts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from imbalance_cli.arrays import Ints
from imbalance_cli.config.schema import CV
from imbalance_cli.errors import InputError
from imbalance_cli.rows import Rows
from imbalance_cli.splits.folds import Random, by_group, by_time, class_by_class, stratified

VIOLA_SEEDS = (12, 123, 1234, 12345, 123456)

Parts = list[tuple[Ints, Ints]]  # (training rows, test rows)


@dataclass(frozen=True, eq=False)
class Split:
    repeat: int
    fold: int
    train: Ints
    test: Ints
    inner_seed: int  # of the inner folds
    seed: int  # of samplers and estimators
    train_labels: Ints | None = None  # in place of the rows' own, to study label noise


def outer_splits(rows: Rows, cv: CV) -> list[Split]:
    splits: list[Split] = []
    random = Random(cv.seed)
    for repeat in range(cv.repeats):
        inner_seed = VIOLA_SEEDS[repeat] if cv.scheme == "viola2019" else cv.seed
        if cv.scheme == "holdout":
            parts = _holdout(rows, cv, random)
        else:
            parts = _divide(rows, cv, cv.folds, inner_seed, random)
        if not all(_has_every_class(rows, part) for part in parts):
            raise InputError(_why_not(rows, cv, parts))
        for fold, (train, test) in enumerate(parts[:1] if cv.scheme == "viola2019" else parts):
            seed = (cv.seed + len(splits)) % 2**32
            splits.append(Split(repeat, fold, train, test, inner_seed, seed))
    return splits


def inner_splits(rows: Rows, cv: CV, seed: int) -> Parts:
    """As many folds as can be made, up to `cv.inner_folds`; none if not even two can."""
    if not cv.gap:
        return next(_workable(rows, cv, cv.inner_folds, seed), [])
    # A gap leaves the earliest blocks nothing to train on; the later ones still serve.
    parts = _divide(rows, cv, cv.inner_folds, seed, Random(seed))
    later = [part for part in parts if _has_every_class(rows, part)]
    return later or inner_splits(rows, replace(cv, gap=None), seed)


def _has_every_class(rows: Rows, part: tuple[Ints, Ints]) -> bool:
    return all(np.bincount(rows.y[side], minlength=len(rows.classes)).all() for side in part)


def _workable(rows: Rows, cv: CV, most: int, seed: int) -> Iterator[Parts]:
    for folds in range(min(most, rows.class_sizes.min()), 1, -1):
        parts = _divide(rows, cv, folds, seed, Random(seed))
        if all(_has_every_class(rows, part) for part in parts):
            yield parts


def _divide(rows: Rows, cv: CV, folds: int, seed: int, random: Random) -> Parts:
    if cv.scheme == "time":
        time = rows.time
        assert time is not None
        block_of = by_time(time, folds, cv.gap_length)
        tests = [np.flatnonzero(block_of == block) for block in range(1, folds + 1)]
        ends = [time[test].min(initial=np.inf) - cv.gap_length for test in tests]
        return [(np.flatnonzero(time < end), test) for end, test in zip(ends, tests, strict=True)]
    if cv.scheme == "group":
        assert rows.group is not None
        fold_of = by_group(rows.y, rows.group, folds, random)
    elif cv.scheme == "viola2019":
        fold_of = class_by_class(rows.y, folds, seed, random)
    else:
        fold_of = stratified(rows.y, folds, random)
    return [(np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in range(folds)]


def _holdout(rows: Rows, cv: CV, random: Random) -> Parts:
    from sklearn.model_selection import StratifiedShuffleSplit

    splitter = StratifiedShuffleSplit(1, test_size=cv.test_share, random_state=random)
    try:
        return [(np.sort(train), np.sort(test)) for train, test in splitter.split(rows.y, rows.y)]
    except ValueError:  # its way to say that a class or a side is too small
        return [(np.arange(len(rows)), np.arange(0))]


def _why_not(rows: Rows, cv: CV, parts: Parts) -> str:
    if cv.scheme == "holdout":
        how, remedy = f"a test share of {cv.test_share:g} leaves", "bring cv.test_share nearer 0.5"
    else:
        how = f"{cv.folds} {cv.scheme} folds{f' with a gap of {cv.gap}' * bool(cv.gap)} leave"
        most = len(next(_workable(rows, cv, cv.folds - 1, cv.seed), []))
        remedy = f"set cv.folds to {most}, the largest that works"
        remedy = remedy if most else "not even 2 folds work"
        remedy += "; or shorten cv.gap" * bool(cv.gap)
    sizes = rows.class_sizes
    if not rows.several_classes:
        return (
            f"with {sizes[1]} positives and {sizes[0]} negatives, {how} a part without one of the "
            f"classes; {remedy}"
        )
    fewest = np.min([np.bincount(rows.y[s], minlength=len(sizes)) for p in parts for s in p], 0)
    lacking = [
        f"{rows.classes[c]!r} ({sizes[c]:,} rows)" for c in np.argsort(sizes) if not fewest[c]
    ]
    return (
        f"{how} a part without the class {' or '.join(lacking[:5])}; {remedy}; "
        "or merge that class into another, or remove its rows"
    )
