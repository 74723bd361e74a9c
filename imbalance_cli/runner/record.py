"""From a plan and its results to the record that is written."""

import hashlib

import numpy as np

from imbalance_cli.errors import WorkFailed
from imbalance_cli.evaluation.nested import Outcome
from imbalance_cli.methods.external.metric import OwnMetric
from imbalance_cli.methods.external.provenance import provenance
from imbalance_cli.methods.method import Method
from imbalance_cli.results.manifest import (
    FORMAT,
    DatasetInfo,
    Manifest,
    MethodInfo,
    OwnMetricInfo,
    as_plain,
)
from imbalance_cli.results.record import FoldKey, FoldResult, Record
from imbalance_cli.runner.cache import versions
from imbalance_cli.runner.datasets import PlannedDataset
from imbalance_cli.runner.failures import Failure
from imbalance_cli.runner.plan import Plan
from imbalance_cli.splits.schemes import Split

Results = dict[tuple[Split, Method], Outcome | Failure]


def make_record(
    plan: Plan, results: Results, owners: list[str], beside: Record | None = None
) -> Record:
    """It also lists, in the config's order, what a partial run keeps of the record `beside`."""
    whole = plan.whole or plan
    datasets = [
        _dataset_info(data)
        for data in whole.datasets
        if data in plan.datasets or (beside and data.name in beside.datasets)
    ]
    methods = [
        _method_info(plan, method)
        for method in whole.methods
        if method in plan.methods or (beside and method.name in beside.methods)
    ]
    folds = [
        _fold(plan, data, method, split, results[split, method])
        for data in plan.datasets
        for method in plan.methods
        for split in data.splits
        if (split, method) in results
    ]
    used = provenance([*plan.metrics, *(part for method in plan.methods for part in method.parts)])
    own_metrics = {
        metric.name: OwnMetricInfo(metric.lower_is_better, provenance([metric]).code)
        for metric in plan.metrics
        if isinstance(metric, OwnMetric)
    }
    config, libraries = as_plain(plan.config), versions() | used.libraries
    return Record(
        Manifest(FORMAT, owners, config, datasets, methods, libraries, own_metrics), folds
    )


def _method_info(plan: Plan, method: Method) -> MethodInfo:
    labelled = plan.labels[method.name]
    return MethodInfo(
        method.name,
        method.spelling,
        as_plain(method.fixed),
        as_plain(dict(method.grid)),
        strategy=labelled.strategy,
        classifier=labelled.classifier,
        sweep=labelled.sweep,
        input=labelled.spec.input,
        code=provenance(method.parts).code,
    )


def _dataset_info(data: PlannedDataset) -> DatasetInfo:
    dataset, rows, reading = data.dataset, data.dataset.rows, data.dataset.reading
    sizes = rows.class_sizes.tolist()
    positive = int(np.argmin(sizes)) if rows.several_classes else 1
    costs = {"missed": reading.missed, "alert": reading.alert}
    return DatasetInfo(
        data.name,
        rows=len(rows),
        features=len(rows.columns),
        positives=sizes[positive],
        positive=rows.classes[positive],
        splits=len(data.splits),
        sha256=data.sha256,
        target=dataset.target,
        notices=(*data.notices, *data.twin_notices),
        source=dataset.source if dataset.source != dataset.name else "",
        variant=data.variant,
        classes=dict(zip(rows.classes, sizes, strict=True)) if rows.several_classes else {},
        splits_sha256=_digest_of_splits(data),
        training_rows=float(np.mean([len(split.train) for split in data.splits])),
        given_splits=data.given_splits,
        dated=bool(reading.time and reading.time.kind == "date"),
        costs={
            key: cost.column.name if cost.column else f"{cost.usual:.10g}"
            for key, cost in costs.items()
            if cost
        },
        budget=str(data.problem.budget) if data.problem.budget else None,
    )


def _digest_of_splits(data: PlannedDataset) -> str:
    digest = hashlib.sha256(data.dataset.rows.y.tobytes())
    for split in data.splits:
        for part in (split.train, split.test, split.train_labels):
            digest.update(b"" if part is None else part.astype(np.int64).tobytes())
    return digest.hexdigest()


def _fold(
    plan: Plan, data: PlannedDataset, method: Method, split: Split, found: Outcome | Failure
) -> FoldResult:
    key = FoldKey(data.name, method.name, split.repeat, split.fold)
    if isinstance(found, Failure):
        return FoldResult.failed(key, found.reason)
    try:
        return FoldResult.finished(
            key,
            positions=split.test,
            rows=data.problem.labelled.take(split.test),
            decisions=found.decisions,
            metrics=plan.metrics,
            params=found.params,
            notes=found.notes,
            seconds=(found.fit_seconds, found.predict_seconds),
        )
    except WorkFailed as error:  # in a metric of the user's own
        return FoldResult.failed(key, str(error))


def part_run(record: Record, plan: Plan) -> Record:
    """Without the folds that a partial run only kept."""
    cells = {(data.name, method.name) for data in plan.datasets for method in plan.methods}
    return Record(record.manifest, [f for f in record.folds if (f.dataset, f.method) in cells])
