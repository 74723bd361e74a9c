"""What every record obeys. Format 1 has no checksums, so this is all that guards it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from imbalance_cli.metrics import CountMetric, Metric
from imbalance_cli.results.manifest import DatasetInfo
from imbalance_cli.results.record import FoldResult, Record

_ROUNDING = 1e-9  # a metric is stored to 12 decimals


def contradictions(record: Record) -> Iterator[tuple[int, str]]:
    """The position of each fold that cannot be right, and why."""
    metrics = [m for m in map(record.metric, record.protocol.metrics) if m.reads != "clock"]
    seen, splits = set(), Counter[str]()
    class_sizes: dict[tuple[str, int, int], list[int]] = {}
    for position, fold in enumerate(record.folds):
        dataset, split = record.datasets.get(fold.dataset), (fold.dataset, fold.repeat, fold.fold)
        splits[fold.dataset] += split not in seen
        if dataset is None or fold.method not in record.methods:
            yield position, f"the experiment has no {fold.method!r} on {fold.dataset!r}"
        elif fold.key in seen:
            yield position, "it stands twice"
        elif splits[fold.dataset] > dataset.splits or min(fold.repeat, fold.fold) < 0:
            yield position, f"{fold.dataset!r} has only {dataset.splits} splits"
        elif not fold.done:
            if fold.metrics or not fold.notes:
                yield position, "it has no counts"
        elif why := _wrong_counts(fold, dataset) or _wrong_metric(fold, metrics):
            yield position, why
        elif (sizes := fold.matrix.sum(axis=1).tolist()) != class_sizes.setdefault(split, sizes):
            yield position, "its counts add up to other test rows than another method's"
        seen |= {fold.key, split}
    if record.protocol.cv.scheme in ("stratified", "group"):
        yield from _untested_rows(record)


def _untested_rows(record: Record) -> Iterator[tuple[int, str]]:
    """Each repeat of a whole cross-validation tests every row once."""
    for (name, _), folds in record.cells.items():
        dataset = record.datasets[name]
        if sum(fold.done for fold in folds) == dataset.splits and not dataset.given_splits:
            tested = np.sum([fold.matrix.sum(axis=1) for fold in folds], axis=0)
            if (tested / len({fold.repeat for fold in folds}) != dataset.class_sizes).any():
                yield record.folds.index(folds[0]), "its splits do not add up to the dataset"


def _wrong_counts(fold: FoldResult, dataset: DatasetInfo) -> str:
    classes = len(dataset.class_sizes)
    if fold.confusion and [len(row) for row in fold.confusion] != [classes] * classes:
        return f"its confusion matrix is not of {classes} classes"
    if bool(fold.counts) == bool(dataset.classes):
        return f"its counts are not of {classes} classes"
    if fold.matrix.min() < 0:
        return "a count is negative"
    if (fold.matrix.sum(axis=1) > dataset.class_sizes).any():
        return "it counts more rows than the dataset has"
    return ""


def _wrong_metric(fold: FoldResult, metrics: list[Metric]) -> str:
    for metric in metrics:
        if (stored := fold.metrics.get(metric.name)) is None:
            return f"it has no {metric.name}"
        if isinstance(metric, CountMetric) and not abs(stored - fold.rating(metric)) < _ROUNDING:
            return f"its {metric.name} contradicts its counts"
        if metric.name in ("average-precision", "roc-auc") and not 0 <= stored <= 1:
            return f"its {metric.name} is not between 0 and 1"
    return ""
