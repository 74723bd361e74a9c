"""Training and test files that the user gives, as one table and its splits."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.column import Column
from imbalance_cli.config.patterns import Pairs
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.load import load_datasets
from imbalance_cli.errors import InputError
from imbalance_cli.rows import Rows
from imbalance_cli.splits.folds import groups_of_identical_rows
from imbalance_cli.splits.schemes import Split

_BESIDE_FEATURES = ("y", "group", "time", "missed", "alert")


def load_partitions(
    spec: DatasetSpec, pairs: Pairs, base: Path, cv: CV
) -> list[tuple[Dataset, list[Split]]]:
    """One dataset, or one for each class under `positive: each`.

    Each pair is read apart: read together, the folds would make every row look repeated.
    """
    read = [load_datasets(structs.replace(spec, path=pair), base, cv) for pair in pairs]
    for pair, datasets in zip(pairs, read, strict=True):
        _check_pair(pair, datasets, pairs[0], read[0])
    return [_joined(list(folds), cv) for folds in zip(*read, strict=True)]


def _check_pair(
    pair: tuple[str, str], found: list[Dataset], first_pair: tuple[str, str], first: list[Dataset]
) -> None:
    def outline(datasets: list[Dataset]) -> list[object]:
        return [(d.rows.classes, [(c.name, c.kind) for c in d.rows.columns]) for d in datasets]

    if outline(found) != outline(first):
        raise InputError(
            f"{pair[0]} has other columns or classes than {first_pair[0]}; if they are one "
            "dataset, state `positive:`, `numeric:` or `categorical:`, and else list them apart"
        )
    for dataset in found:
        sides = np.split(dataset.rows.y, dataset.rows_per_file[:1])
        for file, labels in zip(pair, sides, strict=True):
            for absent in np.setdiff1d(range(len(dataset.rows.classes)), labels):
                label = dataset.rows.classes[absent]
                raise InputError(f"{file} has no row of the class {label!r}; leave that pair out")


def _joined(folds: list[Dataset], cv: CV) -> tuple[Dataset, list[Split]]:
    """A row that stands in several pairs becomes one row of the table."""
    stacked = _stacked([fold.rows for fold in folds])
    beside = [values for name in _BESIDE_FEATURES if (values := getattr(stacked, name)) is not None]
    contents = groups_of_identical_rows(np.column_stack([stacked.X, *beside]))
    known: dict[tuple[float, int], int] = {}  # (content, which copy of it) → position in the table
    positions: list[Ints] = []
    for part in np.split(contents, np.cumsum([len(fold.rows) for fold in folds[:-1]], dtype=int)):
        copies, found = Counter[float](), []
        for content in part.tolist():
            copies[content] += 1
            found.append(known.setdefault((content, copies[content]), len(known)))
        positions.append(np.array(found))
    splits = []
    for number, (fold, found_at) in enumerate(zip(folds, positions, strict=True)):
        train, test = np.split(found_at, fold.rows_per_file[:1])
        splits.append(Split(0, number, train, test, cv.seed, (cv.seed + number) % 2**32))
    rows = stacked.take(np.unique(np.concatenate(positions), return_index=True)[1])
    reading = replace(folds[0].reading, columns=rows.columns)
    return replace(folds[0], rows=rows, reading=reading, repeated_ids={}), splits


def _stacked(parts: list[Rows]) -> Rows:
    columns = tuple(
        replace(alike[0], levels=tuple(sorted({level for c in alike for level in c.levels})))
        if any(column.levels != alike[0].levels for column in alike)
        else alike[0]
        for alike in zip(*(part.columns for part in parts), strict=True)
    )
    beside: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in _BESIDE_FEATURES
        if getattr(parts[0], name) is not None
    }
    X = np.vstack([_recoded(part, columns) for part in parts])
    return replace(parts[0], X=X, columns=columns, **beside)


def _recoded(rows: Rows, columns: tuple[Column, ...]) -> Floats:
    """The features, with each category as its position among the levels of `columns`."""
    X = rows.X.copy()
    for values, own, joint in zip(X.T, rows.columns, columns, strict=True):
        if own.kind == "category" and own.levels != joint.levels:
            position_of, filled = {level: i for i, level in enumerate(joint.levels)}, values >= 0
            codes = np.array([position_of[level] for level in own.levels])
            values[filled] = codes[values[filled].astype(int)]
    return X
