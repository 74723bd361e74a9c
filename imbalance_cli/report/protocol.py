"""What was run, what was chosen and what went wrong, in words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

from imbalance_cli.config.schema import CV, Step
from imbalance_cli.metrics import find_metric
from imbalance_cli.report.layout import in_print
from imbalance_cli.report.text import counted, listed
from imbalance_cli.results.record import FoldResult, Record

STEPS = {
    "standard": "each feature was standardised",
    "minmax": "each feature was scaled to [−1, 1]",
    "unit-norm": "each row was scaled to unit length",
}


def protocol(record: Record) -> str:
    """A paragraph for a paper's experimental section."""
    manifest, config = record.manifest, record.protocol
    methods = counted(len(manifest.methods), "method")
    steps = ", then ".join(_step(step) for step in config.preprocess if step != "none")
    sentences = [
        f"We evaluated {methods} on {counted(len(manifest.datasets), 'dataset')} "
        f"with {_scheme(config.cv)}.",
        "Every method had the same splits.",
        f"{steps[0].upper()}{steps[1:]}." if steps else "Features were not scaled.",
    ]
    if any(fold.params for fold in record.folds):
        metric = find_metric(config.metrics[0])
        cuts = " (decision thresholds by F1)" if not metric.sets_cuts else ""
        sentences.append(
            f"Parameters were chosen by {in_print(metric.name)}{cuts}, "
            "in a cross-validation of "
            f"{config.cv.inner_folds} folds within each training part, or fewer where noted."
        )
    versions = listed([f"{name} {version}" for name, version in manifest.versions.items()])
    sentences += [
        "Preprocessing, sampling and tuning saw training rows only.",
        "We report the mean and the sample standard deviation over the test splits.",
        f"The software was {versions}." if versions else "",
    ]
    return " ".join(sentences).strip()


def _scheme(cv: CV) -> str:
    repeated = f", repeated {cv.repeats} times" if cv.repeats > 1 else ""
    folds = f"{cv.folds}-fold cross-validation{repeated} (seed {cv.seed})"
    runs = counted(cv.repeats, "run")
    group = f"rows with the same {cv.column}" if cv.column else "identical rows"
    return {
        "stratified": f"stratified {folds}",
        "group": f"{folds}, keeping {group} on one side of each split",
        "time": f"{cv.folds} splits in the order of {cv.column}, always testing on later rows",
        "viola2019": f"the splits of Viola et al. (2019): {runs}, each testing "
        f"on a stratified {1 / cv.folds:.0%} of the rows",
    }[cv.scheme]


def _step(step: Step) -> str:
    if isinstance(step, dict):
        return f"rows were projected on at most {counted(step['pca'], 'principal component')}"
    return STEPS[step]


def chosen(folds: Sequence[FoldResult]) -> list[str]:
    """A line for each tuned parameter, on the values that a cell's splits chose."""
    values = defaultdict(list)
    for fold in folds:
        for name, value in fold.params.items():
            values[name].append(value)
    return [f"{name} {_spread(found)}" for name, found in values.items()]


def _spread(values: list[Any]) -> str:
    times = Counter(map(shown, values))
    if len(times) == 1:
        return shown(values[0])
    if all(type(value) in (int, float) for value in values):
        return f"{shown(median(values))} [{shown(min(values))}, {shown(max(values))}]"
    return ", ".join(f"{value} ×{count}" for value, count in times.most_common())


def shown(value: Any) -> str:
    return f"{value:z.4g}" if isinstance(value, float) else str(value)


def settings(params: dict[str, Any], joint: str = ", ") -> str:
    return joint.join(f"{name} = {shown(value)}" for name, value in params.items())


def dataset_rows(record: Record) -> list[list[str]]:
    rows = [
        [
            dataset.name,
            f"{dataset.rows:,}",
            f"{dataset.features:,}",
            dataset.positive,
            f"{dataset.positives:,} ({dataset.positives / dataset.rows:.1%})",
        ]
        for dataset in record.manifest.datasets
    ]
    return [["dataset", "rows", "features", "positive label", "positives"], *rows]


def method_rows(record: Record) -> list[list[str]]:
    rows = [
        [
            method.name,
            method.method,
            settings(method.params, "; "),
            "; ".join(
                f"{name}: {', '.join(map(shown, grid))}" for name, grid in method.tune.items()
            ),
        ]
        for method in record.manifest.methods
    ]
    return [["name", "method", "fixed", "tuned over"], *rows]


def note_rows(record: Record) -> list[list[str]]:
    """Failures first, then the notes of splits that finished, then those on the data."""
    failures, notes = [], []
    for dataset in record.manifest.datasets:
        for method in record.manifest.methods:
            place = [dataset.name, method.name]
            folds = record.cells.get((dataset.name, method.name), [])
            if missing := dataset.splits - len(folds):
                failures.append([*place, f"{missing} of {dataset.splits}", "Unfinished."])
            times = Counter((fold.notes, fold.counts is None) for fold in folds)
            for (note, failed), count in times.items():
                if failed:
                    error = f"Failed: {note.removeprefix('error: ')}"
                    failures.append([*place, f"{count} of {dataset.splits}", error])
                elif note:
                    notes.append([*place, f"{count} of {dataset.splits}", note])
    on_data = [[d.name, "", "", notice] for d in record.manifest.datasets for notice in d.notices]
    return [["dataset", "method", "splits", "note"], *failures, *notes, *on_data]
