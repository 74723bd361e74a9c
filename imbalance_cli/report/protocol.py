"""What was run, in words."""

from typing import Any

from imbalance_cli.report.numbers import in_print
from imbalance_cli.results.manifest import Splitting, as_written
from imbalance_cli.results.record import Record
from imbalance_cli.results.selection import narrowed
from imbalance_cli.words import counted, listed

STEPS = {
    "standard": "each feature was standardised",
    "minmax": "each feature was scaled to [−1, 1]",
    "unit-norm": "each row was scaled to unit length",
}
VARIANTS = {
    "imbalance": "training rows were dropped at random, to give imbalance ratios of",
    "label_noise": "each class's training labels were changed at random, in shares of",
}
TIME_RULE = (
    "Fit time includes tuning, and work that several methods share, such as one search for "
    "neighbours, is divided equally among them."
)
_HASH_DIGITS = 12  # enough to tell versions of a file apart; experiment.json has all 64


def protocol(record: Record) -> str:
    """A paragraph for a paper's experimental section."""
    if record.merged_from:
        parts = [narrowed(part, part.methods, record.datasets) for part in record.merged_from]
        return " ".join(f"In “{part.name}”: {protocol(part)}" for part in parts if part.datasets)
    steps = ", then ".join(_step(step) for step in record.protocol.preprocess if step != "none")
    sentences = [
        f"We evaluated {counted(len(record.methods), 'method')} on "
        f"{counted(len(record.datasets), 'dataset')}{_origin(record)} with {_splits(record)}.",
        "Every method had the same splits.",
        *_variants(record),
        f"{steps[0].upper()}{steps[1:]}." if steps else "Features were not scaled.",
        _tuning(record),
        "Preprocessing, sampling and tuning saw training rows only.",
        *_decisions(record),
        "We report the mean and the sample standard deviation over the test splits.",
        *_software(record),
    ]
    return " ".join(filter(None, sentences))


def _origin(record: Record) -> str:
    tables = len({dataset.table for dataset in record.datasets.values()})
    return f", made from {counted(tables, 'table')}," * (tables < len(record.datasets))


def _splits(record: Record) -> str:
    given = sum(dataset.given_splits for dataset in record.datasets.values())
    if given == len(record.datasets):
        return "the training and test partitions that came with the data"
    return _scheme(record.protocol.cv) + f" (for {given} of them, given partitions)" * bool(given)


def _scheme(cv: Splitting) -> str:
    repeated = f", repeated {cv.repeats} times" if cv.repeats > 1 else ""
    folds = f"{cv.folds}-fold cross-validation{repeated} (seed {cv.seed})"
    runs, gap = counted(cv.repeats, "run"), f", after a gap of {cv.gap}" if cv.gap else ""
    group = f"rows with the same {cv.column}" if cv.column else "identical rows"
    return {
        "stratified": f"stratified {folds}",
        "group": f"{folds}, keeping {group} on one side of each split",
        "time": f"{cv.folds} splits in the order of {cv.column}, always testing on later rows{gap}",
        "holdout": f"{runs} (seed {cv.seed}), each testing on a random, stratified "
        f"{100 * cv.test_share:g}% of the rows",
        "viola2019": f"the splits of Viola et al. (2019): {runs}, each testing "
        f"on a stratified {1 / cv.folds:.0%} of the rows",
    }.get(cv.scheme, cv.scheme)


def _step(step: str | dict[str, int]) -> str:
    if isinstance(step, str):
        return STEPS.get(step, step)
    return f"rows were projected on at most {counted(step.get('pca', 0), 'principal component')}"


def _variants(record: Record) -> list[str]:
    variants = [dataset.variant for dataset in record.datasets.values() if dataset.variant]
    values = {
        how: list(dict.fromkeys(shown(v.value) for v in variants if v.parameter == parameter))
        for parameter, how in VARIANTS.items()
    }
    return [
        f"To test robustness, {how} {listed(found)}; the test rows stayed as they were."
        for how, found in values.items()
        if found
    ]


def _tuning(record: Record) -> str:
    if not any(fold.params for fold in record.folds):
        return ""
    metric = record.metric(record.protocol.metrics[0])
    cuts = "" if metric.sets_cuts or metric.needs_costs else " (decision thresholds by F1)"
    return (
        f"Parameters were chosen by {in_print(metric.name)}{cuts}, in a cross-validation of "
        f"{record.protocol.cv.inner_folds} folds within each training part, or fewer where noted."
    )


def _decisions(record: Record) -> list[str]:
    sentences = []
    for dataset in record.datasets.values():
        if costs := dataset.costs:
            missed, alert = (_cost(costs.get(key, "0")) for key in ("missed", "alert"))
            sentences.append(f"A missed positive cost {missed}, and an alert {alert}.")
        if dataset.budget:
            sentences.append(f"Alerts were capped at {dataset.budget}.")
        if dataset.classes:
            sentences.append("With several classes, F1, precision and recall are macro averages.")
    return list(dict.fromkeys(sentences))


def _cost(typed: str) -> str:
    return typed if typed.replace(".", "").isdigit() else f"its “{typed}”"


def _software(record: Record) -> list[str]:
    manifest = record.manifest
    versions = [f"{name} {version}" for name, version in manifest.versions.items()]
    codes = [m.code for m in manifest.methods] + [m.code for m in manifest.own_metrics.values()]
    files = {f"{name} (SHA-256 {sha[:_HASH_DIGITS]})" for c in codes for name, sha in c.items()}
    kinds = {"The software was": versions, "Our own code was": sorted(files)}
    return [f"{opening} {listed(names)}." for opening, names in kinds.items() if names]


def shown(value: Any) -> str:
    return f"{value:z.4g}" if isinstance(value, float) else as_written(value)


def settings(params: dict[str, Any], joint: str = ", ") -> str:
    return joint.join(f"{name} = {shown(value)}" for name, value in params.items())
