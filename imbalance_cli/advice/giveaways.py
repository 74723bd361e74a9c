"""Features that alone predict the label. Often they were recorded after it was known."""

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.metrics import Counts
from imbalance_cli.metrics.counts import MCC

SUSPICIOUS = 0.9  # Matthews correlation, which means the same at any share of positives


def giveaways(dataset: Dataset) -> dict[str, float]:
    """The suspicious features, each with the best correlation of a rule on it alone."""
    rows = dataset.rows
    # Of several classes, a feature may rightly tell one. It is suspect if it tells them all.
    classes = range(len(rows.classes)) if rows.several_classes else [1]
    strengths = {
        column.name: min(_strength(values, rows.y == c, column.kind != "category") for c in classes)
        for column, values in zip(rows.columns, rows.X.T, strict=True)
    }
    return {name: strength for name, strength in strengths.items() if strength >= SUSPICIOUS}


def _strength(values: Floats, y: Bools, ordered: bool) -> float:
    _, codes = np.unique(values, return_inverse=True)  # "missing" is one value, the last
    sizes, positives = np.bincount(codes), np.bincount(codes, weights=y)
    # Each row is judged by the others of its value, or else any rare value would seem to tell.
    others, positive_others = sizes[codes] - 1, positives[codes] - y
    predicted = np.where(others > 0, 2 * positive_others > others, y.mean() > 0.5)
    best = MCC.of_counts(Counts.of(y, predicted))
    for shift in (0, 1) if ordered else ():  # every cut, with "missing" last and then first
        tp, fp = np.roll([positives, sizes - positives], shift, axis=1).cumsum(axis=1)
        best = max(best, np.abs(MCC.of_counts(Counts(tp, fp, tp[-1] - tp, fp[-1] - fp))).max())
    return float(best)
