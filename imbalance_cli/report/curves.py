"""Curves from the stored out-of-fold scores. Each is the mean of one curve per outer split."""

from collections.abc import Callable

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.metrics.counts import CountMetric, Counts, precision, recall, sweep
from imbalance_cli.results.record import FoldResult, MethodInfo, Record, Scores
from imbalance_cli.results.summary import Table

RECALLS = (np.arange(200) + 0.5) / 200
Curves = dict[str, dict[str, Floats]]  # by dataset, then by method


def precision_curves(record: Record, table: Table) -> Curves:
    """Precision at each of RECALLS. Pooling would mix scores of differently tuned models."""

    def curve(scores: Scores, fold: FoldResult, method: MethodInfo) -> Floats:
        _, counts = sweep(scores.y, scores.scores)
        reached = np.searchsorted(recall(counts), RECALLS).clip(max=len(counts.tp) - 1)
        return precision(counts)[reached]

    return _mean_curves(record, table, record.manifest.methods, curve)


def operating_points(record: Record) -> dict[tuple[str, str], Floats]:
    """The mean recall and precision of each (dataset, method) that has any finished split."""
    return {
        cell: np.mean(points, axis=0)
        for cell, folds in record.cells.items()
        if (points := [(recall(f.counts), precision(f.counts)) for f in folds if f.counts])
    }


def gamma_methods(record: Record) -> list[MethodInfo]:
    """Those whose score gives away the decision at every γ. A sampler adds a second γ."""
    return [method for method in record.manifest.methods if method.method == "gamma-knn"]


def gamma_used(fold: FoldResult, method: MethodInfo) -> float:
    gamma = {**method.params, **fold.params}["gamma"]
    return 1.0 if gamma == "exact" else float(gamma)  # still "exact" if it could not be tuned


def gamma_curves(record: Record, table: Table, metric: CountMetric, gammas: Floats) -> Curves:
    """The metric that each of `gammas` would have had on the test rows."""

    def curve(scores: Scores, fold: FoldResult, method: MethodInfo) -> Floats:
        # A score s is d⁻/(d⁻ + γ·d⁺), so g·d⁺ ≤ d⁻ is g·(1 − s) ≤ γ·s.
        s, used = scores.scores, gamma_used(fold, method)
        positive = gammas[:, None] * (1 - s) <= used * s
        return metric.of_counts(Counts.of(scores.y, positive))

    return _mean_curves(record, table, gamma_methods(record), curve)


def _mean_curves(
    record: Record,
    table: Table,
    methods: list[MethodInfo],
    curve: Callable[[Scores, FoldResult, MethodInfo], Floats],
) -> Curves:
    curves: Curves = {}
    for dataset, row in table.rows.items():
        for method in methods:
            if not row[table.methods.index(method.name)].done:
                continue
            folds = record.cells[dataset, method.name]
            each = [curve(f.scores, f, method) for f in folds if f.scores and len(f.scores.y)]
            if len(each) == len(folds):
                curves.setdefault(dataset, {})[method.name] = np.mean(each, axis=0)
    return curves
