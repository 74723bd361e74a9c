"""One record from several: a partial run with the rest of its record, or merged experiments."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from msgspec import structs

from imbalance_cli.errors import InputError
from imbalance_cli.metrics import Metric
from imbalance_cli.results.manifest import DatasetInfo, Manifest, MethodInfo, as_plain
from imbalance_cli.results.record import DIGITS, FoldResult, Record

Info = TypeVar("Info", DatasetInfo, MethodInfo)


def keep_rest(old: Record, new: Record, notify: Callable[[str], None]) -> Record:
    """`new`, with the cells of `old` that it did not run, as far as they still hold.

    It refuses if the protocol has changed, which a `new` without folds finds out before the run.
    """
    was, now = old.protocol, new.protocol
    metrics = [metric for metric in map(new.metric, now.metrics) if metric.reads != "clock"]
    own_metrics = old.manifest.own_metrics
    changes = {
        "cv": was.cv != now.cv,
        "preprocess": was.preprocess != now.preprocess,
        "metrics": was.metrics[0] != now.metrics[0]
        or not all(map(old.gives, metrics))
        or any(own_metrics.get(name) != own for name, own in new.manifest.own_metrics.items()),
    }
    if changed := [key for key, differs in changes.items() if differs]:
        raise InputError(
            f"the rest of {old.name!r} was run with another `{changed[0]}`, so a part cannot join "
            "it; run the whole config, or pick another --out"
        )

    datasets = _updated(old.datasets, new.datasets, {fold.dataset for fold in new.folds})
    methods = _updated(old.methods, new.methods, {fold.method for fold in new.folds})
    cells, outdated = dict(new.cells), 0
    for (dataset, method), folds in old.cells.items():
        if (dataset, method) in cells:
            continue
        same_data = _same_rows(old.datasets[dataset], datasets[dataset])
        if same_data and _same_method(old.methods[method], methods[method]):
            cells[dataset, method] = [_with_metrics(fold, metrics) for fold in folds]
        else:
            outdated += 1
    if outdated:
        notify(f"Dropped {outdated:,} cells of the record, whose data or method has changed.")
    versions = old.manifest.versions | new.manifest.versions
    return _record(structs.replace(new.manifest, versions=versions), datasets, methods, cells)


def _updated(old: dict[str, Info], new: dict[str, Info], run: set[str]) -> dict[str, Info]:
    """What was not run keeps its old description. The order is the config's, if that has all."""
    names = new if old.keys() <= new.keys() else old | new
    return {name: new[name] if name in run or name not in old else old[name] for name in names}


def _with_metrics(fold: FoldResult, metrics: list[Metric]) -> FoldResult:
    rated = {m.name: round(fold.rating(m), DIGITS) for m in metrics if fold.done}
    return replace(fold, metrics=rated)


def _same_rows(a: DatasetInfo, b: DatasetInfo) -> bool:
    known = a.splits_sha256 and b.splits_sha256  # format 1 has none
    same_splits = a.splits_sha256 == b.splits_sha256 if known else a.variant == b.variant
    return same_splits and (a.sha256, a.splits, a.budget) == (b.sha256, b.splits, b.budget)


def _same_method(a: MethodInfo, b: MethodInfo) -> bool:
    first, second = (as_plain([m.method, m.params, m.tune, m.input, m.code]) for m in (a, b))
    return bool(first == second)


def _record(
    manifest: Manifest,
    datasets: dict[str, DatasetInfo],
    methods: dict[str, MethodInfo],
    cells: dict[tuple[str, str], list[FoldResult]],
) -> Record:
    whole = structs.replace(manifest, datasets=[*datasets.values()], methods=[*methods.values()])
    return Record(whole, [f for d in datasets for m in methods for f in cells.get((d, m), [])])
