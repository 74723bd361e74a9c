"""Columns through which a model could recall the labels of rows that it trained on.

Unlike the reader, this looks at the labels. It only ever makes the test stricter.
"""

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.data.columns.entities import COLUMNS, ROWS, coarse_ranks, constant_within
from imbalance_cli.data.columns.ids import evenly_spaced, has_fractions, hints, unevenness
from imbalance_cli.rows import Rows
from imbalance_cli.splits.folds import groups_of_identical_rows

FEWEST_VALUES = 10  # of an entity or a counter; with fewer, a column is a plain feature
FEWEST_GROUPS = 3  # on each side of the label, before a pattern is more than a coincidence
DISAGREEMENT = 0.25  # within groups, as a share of that between any two rows
STRETCHES = 10  # into which a counter is cut, to see whether the label follows it
SURPRISE = 0.001  # the p-value of that test


def label_belongs_to(groups: Floats, y: Ints) -> bool:
    """Whether rows of one group nearly always share their label, as a patient's visits do."""
    sizes, rates = _label_rates(groups, y)
    if min(np.sum(rates > 0.5), np.sum(rates < 0.5)) < FEWEST_GROUPS:
        return False
    disagreement = np.mean(rates * (1 - rates) * sizes / (sizes - 1))
    return bool(disagreement <= DISAGREEMENT * rates.mean() * (1 - rates.mean()))


def _label_rates(groups: Floats, y: Ints) -> tuple[Ints, Floats]:
    """The size of each group of several rows, and its share outside the commonest class."""
    known = ~np.isnan(groups)
    _, codes, sizes = np.unique(groups[known], return_inverse=True, return_counts=True)
    rates = np.bincount(codes, y[known] != np.bincount(y).argmax()) / sizes
    return sizes[sizes > 1], rates[sizes > 1]


def entities_among_features(rows: Rows) -> list[int]:
    """Features to whose values the label belongs. The likeliest id is first, then the coarsest."""
    X, y, found = rows.X[:ROWS, :COLUMNS], rows.y[:ROWS], {}
    once = np.unique(groups_of_identical_rows(rows.X[:ROWS]), return_index=True)[1]
    X, y = X[once], y[once]  # as twins share a label and every value
    for i, (column, values) in enumerate(zip(rows.columns, X.T, strict=False)):
        if has_fractions(values) or not label_belongs_to(values, y):
            continue
        sizes, rates = _label_rates(values, y)
        if len(sizes) < FEWEST_VALUES or not 4 * sizes.max() < len(y) < 2 * sizes.sum():
            continue
        # A measure's next value has much the same label, and the same other columns.
        erratic = np.abs(np.diff(rates)).mean() > rates.mean() * (1 - rates.mean())
        fixed = np.logical_and(*constant_within(values, coarse_ranks(X)))
        if erratic or np.delete(fixed, i).any():
            found[i] = (hints(column.name, "measure"), len(sizes))
    return sorted(found, key=found.__getitem__)


def followed_counters(rows: Rows) -> list[int]:
    """Features that only place a row in the file or in a sequence, where the label follows that."""
    return [
        i
        for i, (column, values) in enumerate(zip(rows.columns, rows.X.T, strict=True))
        if column.kind in ("number", "date")
        and _counts(column.name, values[~np.isnan(values)], column.kind == "date")
        and _label_follows(values, rows)
    ]


def in_order(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(min(np.sum(steps > 0), np.sum(steps < 0)) <= 0.02 * np.count_nonzero(steps))


def _counts(name: str, values: Floats, is_date: bool) -> bool:
    distinct, sizes = np.unique(values, return_counts=True)
    if len(distinct) < FEWEST_VALUES:
        return False
    if not in_order(values):
        whole = is_date or not has_fractions(values)
        return whole and len(distinct) > 0.9 * len(values) and evenly_spaced(distinct)
    if is_date or (evenly_spaced(distinct) and sizes.std() < 0.1 * sizes.mean()):
        return True
    # A file may be sorted by a real measure, whose values crowd around the usual ones.
    whole_and_rising = len(distinct) == len(values) and not has_fractions(values)
    return not hints(name, "measure") and (whole_and_rising or unevenness(values) < 0.1)


def _label_follows(values: Floats, rows: Rows) -> bool:
    from scipy.stats import chi2_contingency

    in_sequence = rows.y[np.argsort(values, kind="stable")][: np.count_nonzero(~np.isnan(values))]
    labels = (in_sequence[:, None] == np.unique(in_sequence)).astype(float)
    stretches = [part.sum(axis=0) for part in np.array_split(labels, STRETCHES)]
    runs = np.abs(np.diff(labels, axis=0)).mean() < 0.5 * np.abs(labels - labels.mean(0)).mean()
    return bool(runs or chi2_contingency(stretches).pvalue < SURPRISE)
