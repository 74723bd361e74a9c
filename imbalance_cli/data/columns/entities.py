"""Finding the column that names an entity, such as a patient: others are constant within it."""

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.column import Column
from imbalance_cli.data.columns.ids import MANY, has_fractions, hints, unevenness

ROWS, COLUMNS = 20_000, 100  # the first of a table that are looked at


def constant_within(values: Floats, others: Floats) -> tuple[Bools, Bools]:
    """Which `others` barely differ within a value; and which differ from one value to the next.

    An age fixes the age band too, but the next age has much the same. Twin rows show nothing.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(values)))
    rows = rows[np.argsort(values[rows], kind="stable")]
    rank = np.arange(len(rows)) - np.searchsorted(values[rows], values[rows])
    later = np.flatnonzero((rank > 0) & (rank < 8))[:2000]
    first, second = rows[later - 1], rows[later]  # random pairs that share a value, a few for each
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


def coarse_ranks(X: Floats) -> Floats:
    """So that no outlier outweighs the rest. Gaps come last, and close values may tie."""
    marks = np.sort(X[:: len(X) // 500 + 1], axis=0)
    return np.column_stack(list(map(np.searchsorted, marks.T, X.T))).astype(float)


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
    columns, X, ids = list(head), coarse_ranks(np.column_stack(list(head.values()))), []
    fine = np.array([c.kind == "number" and len(np.unique(head[c])) > 2 * MANY for c in columns])
    described = np.zeros(len(columns), bool)
    no_twins = np.column_stack([X, np.arange(len(X))])
    for codes in known:
        described |= constant_within(codes[:ROWS].astype(float), no_twins)[0][:-1]
    for i in sorted(candidates, key=candidates.__getitem__):  # the finest, and most even, first
        constant, varied = constant_within(head[columns[i]], X)
        marks = constant & varied & (np.arange(len(columns)) != i)
        # A few coarse columns show little: a merchant has one trade and one country.
        several = marks.sum() > np.clip(len(marks) / 3, 1, 3)
        if not described[i] and (several or (marks & fine).any()):
            ids += [columns[i].name] if candidates[i][1] else []
            described |= constant
    return ids
