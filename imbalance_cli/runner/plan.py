"""All that can be known, and refused, before any method is fitted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from msgspec import structs

from imbalance_cli.config.load import ConfigFile
from imbalance_cli.config.schema import Config
from imbalance_cli.errors import InputError, Notify
from imbalance_cli.methods.external.metric import load_metric
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.metrics import Metric
from imbalance_cli.results.selection import matching
from imbalance_cli.rows import Rows
from imbalance_cli.runner.datasets import PlannedDataset, plan_dataset
from imbalance_cli.runner.methods import MAX_METHODS, Labelled, expand_entry
from imbalance_cli.runner.sources import load_entry

_FEW_TABLES = 3


@dataclass(frozen=True)
class Plan:
    source: ConfigFile
    datasets: list[PlannedDataset]
    methods: list[Method]
    metrics: list[Metric]
    labels: dict[str, Labelled]  # by the method's name
    passed_over: list[str]  # notices of files that a pattern matched in vain
    whole: "Plan | None" = None  # if this is only a part of the config

    @property
    def config(self) -> Config:
        return self.source.config

    @property
    def notices(self) -> list[str]:
        """Those of every table, once. The twins of many take one line."""
        tables = list({data.dataset: data for data in self.datasets}.values())
        many = len(tables) > _FEW_TABLES
        notices = [
            f"{data.dataset.name}: {text}"
            for data in tables
            for text in data.notices + data.twin_notices[many and data.twins > 0 :]
        ]
        if many and (counts := [f"{d.dataset.name} {d.twins:,}" for d in tables if d.twins]):
            notices.append(f"Test rows that have a twin in training: {', '.join(counts)}.")
        notices += self.passed_over
        if caution := self.metrics[0].caution:
            notices.append(f"The first metric, {self.metrics[0].name}, {caution}.")
        return notices

    @property
    def measures_time(self) -> bool:
        return any(metric.reads == "clock" for metric in self.metrics)

    def only(self, methods: Sequence[str], datasets: Sequence[str]) -> "Plan":
        """The part that these patterns match. Without any, all match."""
        spellings = {method.name: [method.spelling] for method in self.methods}
        for name, aliases in spellings.items():
            if sweep := self.labels[name].sweep:
                aliases.append(sweep.of)
        sources = {data.name: [data.dataset.name, data.dataset.source] for data in self.datasets}
        wanted = matching(methods, list(spellings), "method", aliases=spellings)
        wanted_data = matching(datasets, list(sources), "dataset", aliases=sources)
        return replace(
            self,
            methods=[method for method in self.methods if method.name in wanted],
            datasets=[data for data in self.datasets if data.name in wanted_data],
            whole=self if methods or datasets else None,
        )

    def fits(self, method: Method) -> int:
        """How many fits a plain grid search would make for this method, at most."""
        total = 0
        for data in self.datasets:
            inner = method.search.most_points(method.space(data.problem.rows))
            inner *= self.config.cv.inner_folds
            total += len(data.splits) * (inner + 1)
        return total


def make_plan(source: ConfigFile) -> Plan:
    metrics = _plan_metrics(source)
    names = tuple(metric.name for metric in metrics)  # in their standard spelling
    source = replace(source, config=structs.replace(source.config, metrics=names))
    methods, labels = _plan_methods(source, metrics[0])
    passed_over: list[str] = []
    datasets = _plan_datasets(source, metrics, methods, passed_over.append)
    return Plan(source, datasets, methods, metrics, labels, passed_over)


def _plan_metrics(source: ConfigFile) -> list[Metric]:
    metrics: dict[str, Metric] = {}
    for position, typed in enumerate(source.config.metrics):
        with source.document.blaming(("metrics", position)), _about("metrics"):
            metric = load_metric(typed, source.base, source.objects)
            if metric.reads == "clock" and not metrics:
                raise InputError(
                    f"methods are tuned for the first metric, so it cannot be {metric.name}; "
                    "put another, such as f1, first"
                )
            metrics.setdefault(metric.name, metric)
    return list(metrics.values())


def _plan_methods(source: ConfigFile, metric: Metric) -> tuple[list[Method], dict[str, Labelled]]:
    methods = []
    labels: dict[str, Labelled] = {}
    crossed: set[str] = set()
    resolve_here = partial(resolve, metric=metric, base=source.base, objects=source.objects)
    for position, entry in enumerate(source.config.methods):
        with source.document.blaming(("methods", position)):
            for labelled in expand_entry(entry, resolve_here):
                with _about(f"method {(name := labelled.spec.name)!r}"):
                    if labels.get(name) == labelled and (entry.classifiers or name in crossed):
                        continue  # two crossings may both have `none`, say
                    if name in labels:
                        raise InputError("it is listed twice; give one of them another `name:`")
                    if len(labels) == MAX_METHODS:
                        raise InputError(f"it is past the limit of {MAX_METHODS:,} methods")
                    methods.append(resolve_here(labelled.spec))
                labels[name] = labelled
                if entry.classifiers:
                    crossed.add(name)
    return methods, labels


def _plan_datasets(
    source: ConfigFile, metrics: list[Metric], methods: list[Method], notify: Notify
) -> list[PlannedDataset]:
    datasets: dict[str, PlannedDataset] = {}
    for position, entry in enumerate(source.config.datasets):
        with source.document.blaming(("datasets", position)):
            for loaded in load_entry(source, position, notify):
                with _about(f"dataset {loaded.dataset.name!r}"):
                    _check_methods(loaded.dataset.rows, methods)
                    planned = plan_dataset(loaded, entry, source.config, metrics)
                for data in planned:
                    if datasets.setdefault(data.name, data) is not data:
                        raise InputError(
                            f"dataset {data.name!r} is listed twice; rename or remove one"
                        )
    return list(datasets.values())


def _check_methods(rows: Rows, methods: list[Method]) -> None:
    for method in methods:
        if rows.several_classes and method.two_classes_only:
            raise InputError(
                f"it has {len(rows.classes)} classes, and the method {method.name!r} is for two: "
                f"{method.two_classes_only}"
            )


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
