"""Columns through which a model could recall the labels of rows that it trained on.

Unlike the reader, this looks at the labels. It only ever makes the test stricter.
"""

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.data.columns.entities import COLUMNS, constant_within, ranks
from imbalance_cli.data.columns.ids import evenly_spaced, has_fractions, hints, unevenness
from imbalance_cli.rows import Rows

FEWEST_VALUES = 10  # of an entity or a counter; with fewer, a column is a plain feature
STRETCHES = 10  # into which a counter is cut, to see whether the label follows it
SURPRISE = 0.001  # the p-value of that test


def label_belongs_to(groups: Floats, rows: Rows) -> bool:
    """Whether rows of one group nearly always share their label, as a patient's visits do."""
    label_and_row = np.column_stack([rows.y, np.arange(len(rows))]).astype(float)
    constant, varied = constant_within(groups, label_and_row, tolerance=0.25)
    return bool(constant[0] and len(np.unique(groups)) >= FEWEST_VALUES and varied[0])


def entities_among_features(rows: Rows) -> list[int]:
    """Features to whose values the label belongs. The likeliest id is first, then the coarsest."""
    X, found = rows.X[:, :COLUMNS], {}
    others = np.column_stack([rows.y, ranks(X)])
    for i, (column, values) in enumerate(zip(rows.columns, X.T, strict=False)):
        if FEWEST_VALUES <= (distinct := len(np.unique(values))) <= 0.9 * len(rows):
            # With the other columns beside the label, rows that are mere twins are passed over.
            constant, varied = constant_within(values, others, tolerance=0.25)
            if constant[0] and (varied[0] or np.delete(constant & varied, i + 1).any()):
                found[i] = (has_fractions(values), hints(column.name, "measure"), distinct)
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
