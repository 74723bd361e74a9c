"""Where to cut the scores: one cut between two classes, or a factor for each of several."""

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.metrics import F1, CountMetric, Metric
from imbalance_cli.metrics.counts import sweep
from imbalance_cli.rows import Rows

_CUTS_TRIED = 200  # for a metric that must be called once for each
_EXPONENTS = np.linspace(0, 1, 21) ** 2  # from ignoring the classes' sizes to evening them out
# Up to 8 times either way, and the smallest steps first, so that a tie changes least.
_STEPS = 2 ** (np.array(sorted(range(-24, 25), key=abs)) / 8)


def cut_metric(metric: Metric) -> Metric:
    """The metric that chooses cuts when `metric` is tuned for."""
    return metric if metric.sets_cuts else F1


def best_cut(metric: Metric, rows: Rows, scores: Floats) -> tuple[float, float]:
    """The cut at which `score >= cut` does best, midway between two scores; and its merit."""
    metric = cut_metric(metric)
    levels, counts = sweep(rows.is_positive, scores)
    if isinstance(metric, CountMetric):
        merits = metric.of_counts(counts)
    else:  # more densely among the highest scores, where a rare class's cut lies
        tried = np.unique(np.geomspace(1, len(levels), _CUTS_TRIED).astype(int)) - 1
        merits = np.full(len(levels), -np.inf)
        merits[tried] = metric.merit(metric.of_labels(rows, scores >= levels[tried, None]))
    best = int(np.argmax(merits))
    lowest_in, highest_out = levels[best], levels[min(best + 1, len(levels) - 1)]
    middle = (lowest_in + highest_out) / 2
    return float(middle if middle > highest_out else lowest_in), float(merits[best])


def best_factors(metric: Metric, rows: Rows, scores: Floats) -> tuple[Floats, float]:
    """The factors with which the class of the highest factor × score does best; and their merit.

    They start as the best power of the classes' sizes, and then move one class at a time.
    """
    metric, sizes = cut_metric(metric), rows.class_sizes.clip(1)

    def best_of(candidates: Floats) -> tuple[Floats, float]:
        labels = np.array([(scores * factors).argmax(axis=1) for factors in candidates])
        merits = metric.merit(metric.of_labels(rows, labels))
        return candidates[np.argmax(merits)], float(merits.max())

    factors, merit = best_of((sizes.max() / sizes) ** _EXPONENTS[:, None])
    for label in np.argsort(-sizes, kind="stable")[1:]:  # the largest class is the unit
        moved = np.arange(len(sizes)) == label
        factors, merit = best_of(factors * np.where(moved, _STEPS[:, None], 1))
    return factors, merit
