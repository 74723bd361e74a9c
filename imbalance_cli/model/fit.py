"""From a plan to one saved model: pick the dataset and the method, then fit on all rows."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from imbalance_cli.errors import InputError, WorkFailed, suggest
from imbalance_cli.methods.external.code import relative_name
from imbalance_cli.methods.external.own import OwnClassifier
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.resolve import plain_name
from imbalance_cli.metrics import find_metric
from imbalance_cli.model.evaluate import ALWAYS_SHOWN
from imbalance_cli.model.profiles import profiles_of
from imbalance_cli.model.reasons import Explainer, stand_ins_of
from imbalance_cli.model.saved import Background, Estimate, SavedModel
from imbalance_cli.results.record import Record
from imbalance_cli.results.summary import Cell, summarise
from imbalance_cli.runner.cache import versions
from imbalance_cli.runner.datasets import PlannedDataset
from imbalance_cli.runner.plan import Plan
from imbalance_cli.runner.run import Options, fit_final
from imbalance_cli.threads import cores, limited_to


def narrow(plan: Plan, dataset: str | None, method: str | None) -> Plan:
    """The plan for one dataset, and for the named method or else for all of them."""
    named = {data.name: data for data in plan.datasets}
    if dataset is None and len(named) > 1:
        raise InputError(
            f"{plan.source.path} has several datasets; add --dataset and {suggest('', named)}"
        )
    if dataset is not None and dataset not in named:
        raise InputError(
            f"{plan.source.path} has no dataset {dataset!r}; {suggest(dataset, named)}"
        )
    data = plan.datasets[0] if dataset is None else named[dataset]
    if data.variant:
        raise InputError(
            f"{data.name} alters the training rows of each split, so it has no final model; "
            "list the dataset without `imbalance` or `label_noise`"
        )
    methods = [_named(plan, method)] if method else plan.methods
    return replace(plan, datasets=[data], methods=methods)


def _named(plan: Plan, typed: str) -> Method:
    alike = [m for m in plan.methods if plain_name(typed) in map(plain_name, (m.name, m.spelling))]
    found = [m for m in plan.methods if m.name == typed] or alike
    if len(found) != 1:
        remedy = suggest(typed, [method.name for method in found or plan.methods])
        raise InputError(f"--method {typed!r} names no one method of {plan.source.path}; {remedy}")
    return found[0]


def best_method(plan: Plan, record: Record) -> tuple[Method, Cell]:
    metric = plan.metrics[0]
    (cells,) = summarise(record, metric).rows.values()
    done = [(method, cell) for method, cell in zip(plan.methods, cells, strict=True) if cell.done]
    if not done:
        raise WorkFailed("\n".join(record.failures))
    return max(done, key=lambda pair: metric.merit(pair[1].mean))


def final_model(plan: Plan, method: Method, record: Record | None, options: Options) -> SavedModel:
    """`record` is the plan's cross-validation, if one was made."""
    (data,) = plan.datasets
    calibrating = replace(data, problem=replace(data.problem, calibrate=True))
    fitted = fit_final(plan, calibrating, method, options)
    # The parameters are only shown from here on, so an object among them becomes its text.
    fitted.params = json.loads(json.dumps(fitted.params, default=repr))
    own = method.classifier.references if isinstance(method.classifier, OwnClassifier) else []
    plugins = [_from_here(name, plan.source.base) for name in own]
    reading, rows = data.dataset.reading, data.dataset.rows
    model = SavedModel(method.name, fitted, reading, versions(), plugins, None)
    stand_ins = stand_ins_of(rows)
    with limited_to(options.jobs or cores()):
        importances = Explainer(model, stand_ins).importances(rows, plan.config.cv.seed)
    background = Background(
        rows.class_sizes.tolist(),
        _periods(data),
        [metric.name for metric in plan.metrics],
        plan.config.cv.scheme,
        _estimates(plan, method, record) if record else [],
        profiles_of(rows, reading),
        stand_ins,
        importances,
    )
    return replace(model, background=background)


def _from_here(name: str, base: Path) -> str:
    """A config gives a file's path from its own folder, and `--trust` from the current one."""
    file, _, cls = name.rpartition(":")
    if not file.endswith(".py"):
        return name
    return f"{relative_name((base / Path(file).expanduser()).absolute(), Path.cwd())}:{cls}"


def _estimates(plan: Plan, method: Method, record: Record) -> list[Estimate]:
    tested = float(np.mean([len(split.test) for split in plan.datasets[0].splits]))
    metrics = {m.name: m for m in (*plan.metrics, *map(find_metric, ALWAYS_SHOWN))}
    estimates = []
    for metric in metrics.values():
        (cells,) = summarise(record, metric).rows.values()
        if (cell := cells[plan.methods.index(method)]).done:
            std = cell.std if cell.n > 1 else None
            estimates.append(Estimate(metric.name, cell.mean, std, cell.n, tested))
    return estimates


def _periods(data: PlannedDataset) -> dict[str, tuple[str, str]]:
    """Of the scheme's time or, without one, of each date."""
    rows, time = data.dataset.rows, data.dataset.reading.time
    dates = [pair for pair in zip(rows.columns, rows.X.T, strict=True) if pair[0].kind == "date"]
    periods = {}
    for column, values in [(time, rows.time)] if time and rows.time is not None else dates:
        first, last = (
            str(np.datetime64(int(end // 1), "D")) if column.kind == "date" else f"{end:.15g}"
            for end in (np.nanmin(values), np.nanmax(values))
        )
        periods[column.name] = first, last
    return periods
