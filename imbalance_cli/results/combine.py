"""One record from several: a partial run with the rest of its record, or merged experiments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from msgspec import structs

from imbalance_cli.errors import InputError, Notify
from imbalance_cli.metrics import F1, Metric
from imbalance_cli.results.manifest import DatasetInfo, Manifest, MethodInfo, as_plain
from imbalance_cli.results.record import DIGITS, FoldResult, Record

Info = TypeVar("Info", DatasetInfo, MethodInfo)
_NOISE = 1e-6  # between machines; no table shows so small a difference


def keep_rest(old: Record, new: Record, notify: Notify) -> Record:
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
    kept = old.manifest.versions if len(cells) > len(new.cells) else {}
    versions = _all_versions(kept, new.manifest.versions, notify)
    return _record(structs.replace(new.manifest, versions=versions), datasets, methods, cells)


def _all_versions(kept: dict[str, str], now: dict[str, str], notify: Notify) -> dict[str, str]:
    """A library that has changed between the parts is given as `1.5/1.6`."""
    versions = kept | now
    changed = [name for name in now if kept.get(name, now[name]) != now[name]]
    for name in changed:
        versions[name] = "/".join(dict.fromkeys([*kept[name].split("/"), now[name]]))
    if changed:
        notify(
            f"The record mixes versions of {', '.join(changed)}; "
            "run the whole config before you publish it."
        )
    return versions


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


def merged(records: Sequence[Record], notify: Notify) -> Record:
    """All the records' methods, on the datasets whose splits agree wherever they were run."""
    first, name = records[0], " + ".join(record.name for record in records)
    holders = defaultdict(list)
    for record in records:
        for dataset in record.datasets:
            holders[dataset].append(record)
    shared = [dataset for dataset, found in holders.items() if len(found) > 1]
    clashing = [d for d in shared if not all(_agree(d, holders[d][0], r) for r in holders[d])]
    if clashing:
        why = f"the splits of {', '.join(clashing[:5])}{', …' * (len(clashing) > 5)} differ"
        if clashing == shared:
            raise InputError(f"cannot merge {name}: {why}; run them with the same data and `cv`")
        notify(f"Left out of {name}, as {why}.")
    if len({str((r.protocol.metrics[0], r.protocol.preprocess)) for r in records}) > 1:
        notify(f"The parts of {name} differ in `preprocess`, or in the metric tuned for.")

    datasets = {d: found[0].datasets[d] for d, found in holders.items() if d not in clashing}
    methods: dict[str, MethodInfo] = {}
    cells: dict[tuple[str, str], list[FoldResult]] = {}
    for record in records:
        for method in record.manifest.methods:
            own = {
                d: record.cells[d, method.name]
                for d in datasets
                if (d, method.name) in record.cells
            }
            heading = method.name
            while heading in methods and not _continues(methods[heading], cells, method, own):
                heading += f" ({record.name})"
            if heading != method.name:
                notify(f"{method.name} differs in {record.name}, so it is shown as {heading}.")
            methods.setdefault(heading, structs.replace(method, name=heading))
            for dataset, folds in own.items():
                cells.setdefault((dataset, heading), [replace(f, method=heading) for f in folds])

    named = dict.fromkeys(metric for record in records for metric in record.protocol.metrics)
    common = [m for m in named if all(_has(record, m) for record in records)]
    for metric, info in first.manifest.own_metrics.items():
        if metric in common and any(r.manifest.own_metrics[metric] != info for r in records):
            notify(f"The code of {metric} differs between the parts of {name}, so it is left out.")
            common.remove(metric)
    manifest = structs.replace(
        first.manifest,
        config=as_plain(first.protocol) | {"name": name, "metrics": common or [F1.name]},
    )
    whole = _record(manifest, datasets, methods, cells)
    return replace(whole, merged_from=tuple(records))


def _has(record: Record, metric: str) -> bool:
    try:
        return record.gives(record.metric(metric))
    except InputError:  # another record's own metric
        return False


def _agree(dataset: str, first: Record, second: Record) -> bool:
    """The features may differ, as when one config drops a column. The test rows may not."""
    a, b = first.datasets[dataset], second.datasets[dataset]
    if a.splits_sha256 and b.splits_sha256:
        return (a.splits_sha256, a.costs, a.budget) == (b.splits_sha256, b.costs, b.budget)
    inner = first.protocol.cv.inner_folds
    same_cv = first.protocol.cv == structs.replace(second.protocol.cv, inner_folds=inner)
    return same_cv and _same_rows(a, b)


def _continues(
    column: MethodInfo,
    cells: dict[tuple[str, str], list[FoldResult]],
    method: MethodInfo,
    folds_by_dataset: dict[str, list[FoldResult]],
) -> bool:
    """Whether `method` is the one in `column`, with the same results wherever both were run.

    If it only repeats the column, its code may differ: the edit was to another class in the file.
    """
    earlier = {d: cells[d, column.name] for d in folds_by_dataset if (d, column.name) in cells}
    if len(earlier) == len(folds_by_dataset):
        method = structs.replace(method, code=column.code)
    return _same_method(column, method) and all(
        _same_result(a, b)
        for dataset, folds in earlier.items()
        for a, b in zip(folds, folds_by_dataset[dataset], strict=False)
    )


def _same_result(a: FoldResult, b: FoldResult) -> bool:
    """Equal counts are not enough, as the scores may be in another order."""
    both = a.metrics.keys() & b.metrics.keys()
    return (a.counts, a.confusion) == (b.counts, b.confusion) and all(
        abs(a.metrics[name] - b.metrics[name]) <= _NOISE for name in both
    )
