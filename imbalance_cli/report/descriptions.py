"""Tables of what was run: the datasets, the methods, their chosen parameters and their notes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

from imbalance_cli.report.protocol import settings, shown
from imbalance_cli.report.tabular import ShownCell, Tabular, plain
from imbalance_cli.results.record import FoldResult, Record
from imbalance_cli.stats.classes import ClassResults, class_results


def datasets_tabular(record: Record) -> Tabular:
    """A dataset stands once for all its variants, which differ only in their training rows."""
    datasets = {d.variant.of if d.variant else d.name: d for d in record.datasets.values()}
    several = any(dataset.classes for dataset in datasets.values())
    rows = []
    for name, dataset in datasets.items():
        sizes = dataset.class_sizes
        ratio = (max(sizes) if dataset.classes else sizes[0]) / dataset.positives
        counts = [dataset.rows, dataset.features, *[len(sizes)] * several, dataset.positives]
        share = f"{100 * dataset.positives / dataset.rows:.1f}"
        rows.append([name, dataset.positive, *map(str, counts), share, f"{ratio:.2f}"])
    heading = ["rows", "features", *["classes"] * several, "positives", "% positive", "IR"]
    rarest = " Of several classes, the rarest counts as positive, and the largest as negative."
    return Tabular(
        ["dataset", "positive label", *heading],
        plain(rows),
        f"The datasets of “{record.name}”. The imbalance ratio, IR, is the number of negatives "
        f"for each positive.{rarest * several}",
        f"{record.name}-datasets",
        names=2,
    )


def class_tabulars(record: Record, group: str | None) -> list[Tabular]:
    """One for each dataset of several classes."""
    tabulars = []
    for name, dataset in record.datasets.items():
        if not (dataset.classes and (found := class_results(record, name))):
            continue
        rows = [
            [name, label, method, str(size), *(f"{rate[position]:.3f}" for rate in results[:3])]
            for position, (label, size) in enumerate(dataset.classes.items())
            for method, results in found.items()
        ]
        heading = ["dataset", "class", "method", "rows", "precision", "recall", "f1"]
        caption = f"Each class of {name}: means over the splits."
        label = "-".join(filter(None, [record.name, group, name, "classes"]))
        tabulars.append(Tabular(heading, plain(rows), caption, label, names=3))
    return tabulars


def confusion_tabular(
    dataset: str, method: str, labels: Sequence[str], found: ClassResults
) -> Tabular:
    body = []
    for own, (label, row) in enumerate(zip(labels, found.confusion, strict=True)):
        shades = row / row.sum() * [1 if column == own else -1 for column in range(len(row))]
        cells = [
            ShownCell(f"{n:,.1f}".removesuffix(".0"), shade=s)
            for n, s in zip(row, shades, strict=True)
        ]
        rates = (ShownCell(f"{rate[own]:.3f}") for rate in (found.precision, found.recall))
        body.append([ShownCell(label), *cells, *rates])
    return Tabular(
        ["true class", *labels, "precision", "recall"],
        body,
        f"Confusion matrix of {method} on {dataset}: the test rows of each class, by the class "
        "that they were given. Precision and recall are means over the splits.",
        f"{dataset}-{method}-confusion",
        spans=["predicted class"] * len(labels) + ["", ""],
    )


def methods_tabular(record: Record) -> Tabular:
    rows = [
        [
            method.name,
            method.method,
            settings(method.params, "; "),
            "; ".join(f"{key}: {', '.join(map(shown, grid))}" for key, grid in method.tune.items()),
        ]
        for method in record.manifest.methods
    ]
    return Tabular(["name", "method", "fixed", "tuned over"], plain(rows), "", "methods", names=4)


def chosen_tabular(record: Record) -> Tabular:
    """Datasets down, and the methods that tuned something across."""
    tuned = {fold.method for fold in record.folds if fold.params}
    methods = [name for name in record.methods if name in tuned]
    rows = [
        [name, *("\n".join(_chosen(record.cells.get((name, m), []))) for m in methods)]
        for name in record.datasets
        if methods
    ]
    caption = (
        "Where the splits disagree: the median [lowest, highest], or how many chose each value."
    )
    return Tabular(["dataset", *methods], plain(rows), caption, "chosen", names=1 + len(methods))


def _chosen(folds: Sequence[FoldResult]) -> list[str]:
    """A line for each tuned parameter, on the values that a cell's splits chose."""
    values = defaultdict(list)
    for fold in folds:
        for name, value in fold.params.items():
            if isinstance(value, dict):  # such as a γ for each class
                for key, own in value.items():
                    values[f"{name} of {key}:"].append(own)
            else:
                values[name].append(value)
    return [f"{name} {_spread(found)}" for name, found in values.items()]


def _spread(values: list[Any]) -> str:
    times = Counter(map(shown, values))
    if len(times) == 1:
        return shown(values[0])
    if all(type(value) in (int, float) for value in values):
        return f"{shown(median(values))} [{shown(min(values))}, {shown(max(values))}]"
    return ", ".join(f"{value} ×{count}" for value, count in times.most_common())


def notes_tabular(record: Record) -> Tabular:
    """Failures first, then the notes of splits that finished, then those on the data."""
    failures, notes = [], []
    for dataset in record.manifest.datasets:
        for method in record.methods:
            place, folds = [dataset.name, method], record.cells.get((dataset.name, method), [])
            if missing := dataset.splits - len(folds):
                failures.append([*place, f"{missing} of {dataset.splits}", "Unfinished."])
            for (note, done), count in Counter((f.notes, f.done) for f in folds).items():
                if not done:
                    error = f"Failed: {note.removeprefix('error: ')}"
                    failures.append([*place, f"{count} of {dataset.splits}", error])
                elif note:
                    notes.append([*place, f"{count} of {dataset.splits}", note])
    on_data = [[d.name, "", "", notice] for d in record.manifest.datasets for notice in d.notices]
    rows = plain([*failures, *notes, *on_data])
    return Tabular(["dataset", "method", "splits", "note"], rows, "", "notes", names=4)
