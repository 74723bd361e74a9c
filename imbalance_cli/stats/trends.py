"""How a metric follows a method's swept parameter, and a dataset's imbalance or label noise."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from imbalance_cli.results.manifest import DatasetInfo, MethodInfo, Variant
from imbalance_cli.results.record import Record
from imbalance_cli.results.summary import MeanTable

Series = list[tuple[Any, float]]  # a parameter's values, each with the metric's mean
Trends = dict[str, dict[str, dict[str, Series]]]  # by parameter, then by dataset, then by method


def sensitivity(record: Record, table: MeanTable) -> Trends:
    """A whole sweep is one line."""
    trends = _empty()
    for column, sweep in _variants(record.methods[name] for name in table.methods):
        for dataset, row in table.rows.items():
            if row[column].done and dataset not in table.majority_tasks:
                trends[sweep.parameter][dataset][sweep.of].append((sweep.value, row[column].mean))
    return trends


def robustness(record: Record, table: MeanTable) -> Trends:
    """A dataset stands for all its variants."""
    trends, names = _empty(), list(table.rows)
    for row, variant in _variants(record.datasets[name] for name in table.rows):
        for method, cell in zip(table.methods, table.rows[names[row]], strict=True):
            if cell.done and names[row] not in table.majority_tasks:
                trends[variant.parameter][variant.of][method].append((variant.value, cell.mean))
    return trends


def mean_trend(by_dataset: dict[str, dict[str, Series]]) -> tuple[dict[str, Series], list[str]]:
    """The mean over the most datasets that share all their lines and values; and their names."""
    alike = defaultdict(list)
    for dataset, lines in by_dataset.items():
        alike[repr({name: [x for x, _ in points] for name, points in lines.items()})].append(
            dataset
        )
    datasets = max(alike.values(), key=len)
    means = {}
    for name, points in by_dataset[datasets[0]].items():
        ratings = np.mean([[y for _, y in by_dataset[d][name]] for d in datasets], axis=0)
        means[name] = [(x, float(y)) for (x, _), y in zip(points, ratings, strict=True)]
    return means, datasets


def _variants(infos: Iterable[DatasetInfo | MethodInfo]) -> list[tuple[int, Variant]]:
    found = (info.sweep if isinstance(info, MethodInfo) else info.variant for info in infos)
    return [(position, variant) for position, variant in enumerate(found) if variant]


def _empty() -> Trends:
    return defaultdict(lambda: defaultdict(lambda: defaultdict(list)))


def best_of(table: MeanTable, methods: list[str]) -> list[str]:
    """Those of `methods` that have a MEAN, the best first."""
    means = {m: cell.mean for m, cell in zip(table.methods, table.mean_row, strict=False)}
    return sorted(
        filter(means.__contains__, methods),
        key=means.__getitem__,
        reverse=not table.lower_is_better,
    )
