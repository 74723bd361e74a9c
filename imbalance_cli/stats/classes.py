"""How each of several classes fares."""

from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.metrics.counts import F1, Counts, precision, recall
from imbalance_cli.results.record import Record


class ClassResults(NamedTuple):
    """The rates are means over the splits, so that their mean over the classes is the table's."""

    precision: Floats
    recall: Floats
    f1: Floats
    confusion: Floats  # (true, predicted): summed over the splits of a repeat


def class_results(record: Record, dataset: str) -> dict[str, ClassResults]:
    """By method, for those that completed the dataset."""
    found = {}
    for method in record.methods:
        folds = [fold for fold in record.cells.get((dataset, method), []) if fold.done]
        if len(folds) == record.datasets[dataset].splits:
            matrices = np.array([fold.matrix for fold in folds])
            counts, repeats = Counts.of_each_class(matrices), len({fold.repeat for fold in folds})
            rates = (rate(counts).mean(axis=0) for rate in (precision, recall, F1.of_counts))
            found[method] = ClassResults._make([*rates, matrices.sum(axis=0) / repeats])
    return found
