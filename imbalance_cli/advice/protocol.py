"""The cross-validation that `init` proposes: the first that is fair, and that the rows allow."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from imbalance_cli.advice.leaks import entities_among_features, label_belongs_to
from imbalance_cli.advice.periods import event_time
from imbalance_cli.arrays import Floats
from imbalance_cli.config.schema import CV
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.errors import InputError
from imbalance_cli.splits.folds import groups_of_identical_rows
from imbalance_cli.splits.schemes import outer_splits
from imbalance_cli.words import counted

FOLDS = 5
MANY_TWINS = 0.05  # the share of rows that repeat an earlier one


class Scheme(NamedTuple):
    name: Literal["stratified", "group", "time"]
    column: str | None
    values: Floats | None  # each row's group or time
    why: str


def propose(dataset: Dataset, stated_categories: set[str]) -> tuple[Scheme, int]:
    """A scheme and its number of folds."""
    rarest, passed_over = int(dataset.rows.class_sizes.min()), ""
    for scheme in _schemes(dataset, stated_categories):
        group, time = (scheme.values if scheme.name == n else None for n in ("group", "time"))
        rows = replace(dataset.rows, group=group, time=time)
        if time is not None and (undated := int(np.isnan(time).sum())):
            passed_over += (
                f" Testing on later rows would be fairer, but {scheme.column!r} is blank in "
                f"{counted(undated, 'row')}; fill it in or remove them, and run `imbx init` again."
            )
            continue
        for folds in range(min(FOLDS, max(2, rarest // 2)), 1, -1):
            try:
                outer_splits(rows, CV(scheme.name, folds))
            except InputError:
                continue
            fewer = f" More folds would leave a part without the rarer class, of {rarest} rows."
            return scheme._replace(why=scheme.why + fewer * (folds < FOLDS) + passed_over), folds
        if scheme.column:
            passed_over += f" The classes are too unevenly spread to split by {scheme.column!r}."
    raise InputError(
        f"{dataset.source}, column {dataset.target!r}: a class has only 1 row, and "
        "cross-validation needs 2; add rows, or set `target:` to another column"
    )


def _schemes(dataset: Dataset, stated_categories: set[str]) -> Iterator[Scheme]:
    rows, when = dataset.rows, event_time(dataset.rows)
    together = "Rows that share a value of {!r} stay on one side of each split."
    same_label = " They nearly always have the same label, which a model could recall."
    ids = dataset.repeated_ids
    # Even under `time`, a label that belongs to an entity would be recalled from its earlier rows.
    for name in reversed(ids):
        if label_belongs_to(ids[name], rows.y):
            yield Scheme("group", name, ids[name], together.format(name) + same_label)
    for i in entities_among_features(rows):
        name, values = rows.columns[i].name, rows.X[:, i]
        if name not in stated_categories and i != when:
            yield Scheme("group", name, values, together.format(name) + same_label)
    if when is not None:
        why = "Each test takes rows later than those trained on, as the model will in use."
        yield Scheme("time", rows.columns[when].name, rows.X[:, when], why)
    for name, groups in ids.items():
        yield Scheme("group", name, groups, together.format(name))
    twins = groups_of_identical_rows(rows.X)
    if (repeats := len(twins) - int(twins.max()) - 1) >= MANY_TWINS * len(twins):
        why = f"{repeats:,} rows repeat another, so identical rows stay on one side of each split."
        yield Scheme("group", None, twins, why)
    yield Scheme("stratified", None, None, "Each fold has the same share of each class.")
