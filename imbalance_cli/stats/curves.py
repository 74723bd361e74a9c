"""Curves from the stored scores of the test rows. Each is the mean of one curve per split.

Pooling the splits would mix the scores of differently tuned models.
"""

from collections.abc import Callable, Iterable

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.metrics.counts import CountMetric, Counts, precision, recall, specificity, sweep
from imbalance_cli.results.manifest import MethodInfo
from imbalance_cli.results.record import FoldResult, Record, Scores

STEPS = (np.arange(200) + 0.5) / 200  # midpoints, so that a curve's mean is the area under it
Curves = dict[str, dict[str, Floats]]  # by dataset, then by method


def precision_curves(record: Record) -> Curves:
    """The precision at each recall in STEPS."""

    def curve(scores: Scores, fold: FoldResult) -> Floats:
        _, counts = sweep(scores.y, scores.scores)
        reached = np.searchsorted(recall(counts), STEPS).clip(max=len(counts.tp) - 1)
        return precision(counts)[reached]

    return _mean_curves(record, record.methods, curve)


def roc_curves(record: Record) -> Curves:
    """The recall at each rate of false alarms in STEPS."""

    def curve(scores: Scores, fold: FoldResult) -> Floats:
        _, counts = sweep(scores.y, scores.scores)
        return np.interp(STEPS, np.append(0, false_alarms(counts)), np.append(0, recall(counts)))

    return _mean_curves(record, record.methods, curve)


def false_alarms(counts: Counts) -> Floats:
    return 1 - specificity(counts)


def own_decisions(record: Record, *rates: Callable[[Counts], Floats]) -> Curves:
    """Where each method's own decisions lie: the mean of each of `rates`."""

    def point(scores: Scores, fold: FoldResult) -> Floats:
        return np.array([rate(fold.counts) for rate in rates if fold.counts])

    return _mean_curves(record, record.methods, point)


def over_datasets(curves: Curves, sources: dict[str, str]) -> dict[str, Floats]:
    """Each method's mean on the datasets in `sources` that all have. One table counts once."""
    methods = dict.fromkeys(method for found in curves.values() for method in found)
    by_source: dict[str, list[Floats]] = {}
    for dataset, found in curves.items():
        if len(found) == len(methods) and dataset in sources:
            by_source.setdefault(sources[dataset], []).append(np.array([found[m] for m in methods]))
    if not by_source:
        return {}
    means = np.mean([np.mean(part, axis=0) for part in by_source.values()], axis=0)
    return dict(zip(methods, means, strict=True))


def gamma_methods(record: Record) -> list[str]:
    """Those whose score gives away the decision at every γ. A sampler adds a second γ."""
    return [name for name, method in record.methods.items() if method.method == "gamma-knn"]


def gamma_used(fold: FoldResult, method: MethodInfo) -> float:
    gamma = {**method.params, **fold.params}.get("gamma", "exact")
    return 1.0 if gamma == "exact" else float(gamma)  # still "exact" if it could not be tuned


def gamma_curves(record: Record, metric: CountMetric, gammas: Floats) -> Curves:
    """The metric that each of `gammas` would have had on the test rows."""

    def curve(scores: Scores, fold: FoldResult) -> Floats:
        # A score s is d⁻/(d⁻ + γ·d⁺), so g·d⁺ ≤ d⁻ is g·(1 − s) ≤ γ·s.
        s, used = scores.scores, gamma_used(fold, record.methods[fold.method])
        positive = gammas[:, None] * (1 - s) <= used * s
        return metric.of_counts(Counts.of(scores.y, positive))

    return _mean_curves(record, gamma_methods(record), curve)


def _mean_curves(
    record: Record, methods: Iterable[str], curve: Callable[[Scores, FoldResult], Floats]
) -> Curves:
    """Of the cells of two classes that have the scores of every split."""
    curves: Curves = {}
    for name, dataset in record.datasets.items():
        for method in methods:
            folds = record.cells.get((name, method), [])
            each = [curve(fold.scores, fold) for fold in folds if fold.scores and fold.counts]
            if len(each) == dataset.splits:
                curves.setdefault(name, {})[method] = np.mean(each, axis=0)
    return curves
