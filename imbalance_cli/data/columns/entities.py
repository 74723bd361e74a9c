"""Finding the column that names an entity, such as a patient: others are constant within it."""

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.column import Column
from imbalance_cli.data.columns.ids import MANY, has_fractions, hints, unevenness

ROWS, COLUMNS = 20_000, 100  # the first of a table that are looked at


def pairs_within(values: Floats) -> tuple[Ints, Ints]:
    """Random pairs of rows that share a value, in the order of the values; a few for each."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(values)))
    rows = rows[np.argsort(values[rows], kind="stable")]
    rank = np.arange(len(rows)) - np.searchsorted(values[rows], values[rows])
    later = np.flatnonzero((rank > 0) & (rank < 8))
    later = later[:: len(later) // 2000 + 1]
    return rows[later - 1], rows[later]


def constant_within(values: Floats, others: Floats) -> tuple[Bools, Bools]:
    """Which `others` barely differ within a value; and which differ from one value to the next.

    An age fixes the age band too, but the next age has much the same. Twin rows show nothing.
    """
    first, second = pairs_within(values)
    apart = np.abs(others[first] - others[second])
    pairs, telling = len(first), (apart > 0).any(axis=1)
    first, apart = first[telling], apart[telling]
    each = others[first[np.unique(values[first], return_index=True)[1]]]
    if len(each) < MANY / 2 or 2 * len(first) < pairs:
        return np.zeros(others.shape[1], bool), np.zeros(others.shape[1], bool)
    chance = np.abs(each - np.random.default_rng(0).permutation(each)).mean(axis=0)
    steps = np.abs(np.diff(each, axis=0))
    enough = (chance > 0) & ((steps > 0).mean(axis=0) * len(first) >= MANY)
    return apart.mean(axis=0) <= 0.1 * chance, enough & (steps.mean(axis=0) > 0.6 * chance)


def ranks(X: Floats) -> Floats:
    """So that no outlier outweighs the rest. Gaps come last, and close values may tie."""
    return (
        np.column_stack(
            [np.searchsorted(np.sort(column[:: len(X) // 500 + 1]), column) for column in X.T]
        )
        * 1.0
    )


def entity_ids(features: dict[Column, Floats], known: list[Ints], judged: set[str]) -> list[str]:
    """Which of the `judged` features are ids. Those that a `known` id fixes only describe it."""
    head = {column: values[:ROWS] for column, values in list(features.items())[:COLUMNS]}
    candidates = {}
    for i, (column, values) in enumerate(head.items()):
        coded = column.kind == "category"
        if coded or (column.kind == "number" and not column.unit and not has_fractions(values)):
            distinct = np.unique(values[~np.isnan(values)])
            measure = hints(column.name, "measure", "time", "period")
            if MANY <= len(distinct) <= 0.95 * len(values) and not measure:
                kept = column.name not in judged or hints(column.name, "category")
                candidates[i] = (-len(distinct), not kept, 0 if coded else unevenness(distinct))
    if not candidates or len(head) < 2:
        return []
    columns, X, ids = list(head), ranks(np.column_stack(list(head.values()))), []
    fine = np.array([c.kind == "number" and len(np.unique(head[c])) > 2 * MANY for c in columns])
    described = np.zeros(len(columns), bool)
    for codes in known:
        described |= constant_within(
            codes[:ROWS].astype(float), np.column_stack([X, np.arange(len(X))])
        )[0][:-1]
    for i in sorted(candidates, key=candidates.__getitem__):  # the finest, and most even, first
        constant, varied = constant_within(head[columns[i]], X)
        marks = constant & varied & (np.arange(len(columns)) != i)
        # A few coarse columns show little: a merchant has one trade and one country.
        if not described[i] and (
            (marks & fine).any() or marks.sum() > max(1, min(3, len(marks) / 3))
        ):
            ids += [columns[i].name] * candidates[i][1]
            described |= constant
    return ids
