"""All that can be known, and refused, before any method is fitted."""

from dataclasses import dataclass

from imbalance_cli.config.load import ConfigFile
from imbalance_cli.config.schema import Config
from imbalance_cli.data.load import load_datasets
from imbalance_cli.errors import InputError
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.metrics import Metric, find_metric
from imbalance_cli.runner.datasets import PlannedDataset, plan_dataset

Study = PlannedDataset


@dataclass(frozen=True)
class Plan:
    source: ConfigFile
    datasets: list[PlannedDataset]
    methods: list[Method]
    metrics: list[Metric]

    @property
    def studies(self) -> list[PlannedDataset]:
        return self.datasets

    @property
    def config(self) -> Config:
        return self.source.config

    @property
    def notices(self) -> list[str]:
        """Those of every dataset. The twins of many bundled ones take one line."""
        many = len(self.datasets) > 3 and not any(entry.path for entry in self.config.datasets)
        notices = [
            f"{data.name}: {text}"
            for data in self.datasets
            for text in data.notices + ([] if many else data.twin_notices)
        ]
        if many and (counts := [f"{d.name} {d.twins:,}" for d in self.datasets if d.twins]):
            notices.append(f"Test rows that have a twin in training: {', '.join(counts)}.")
        if caution := self.metrics[0].caution:
            notices.append(f"The first metric, {self.metrics[0].name}, {caution}.")
        return notices

    def fits(self, method: Method) -> int:
        """How many fits a plain grid search would make for this method, at most."""
        total = 0
        for data in self.datasets:
            inner = method.search.most_points(method.space(data.problem.rows))
            inner *= self.config.cv.inner_folds
            total += len(data.splits) * (inner + 1)
        return total


def make_plan(source: ConfigFile) -> Plan:
    config, document = source.config, source.document
    metrics = [find_metric(name) for name in config.metrics]
    datasets: dict[str, PlannedDataset] = {}
    for position, entry in enumerate(config.datasets):
        with document.blaming(("datasets", position)):
            for dataset in load_datasets(entry, source.base, config.cv):
                if dataset.name in datasets:
                    raise InputError(
                        f"dataset {dataset.name!r} is listed twice; rename or remove one"
                    )
                try:
                    datasets[dataset.name] = plan_dataset(dataset, entry, config, metrics)
                except InputError as error:
                    raise InputError(f"dataset {dataset.name!r}: {error}") from None

    several = [name for name, data in datasets.items() if data.problem.rows.several_classes]
    methods: dict[str, Method] = {}
    for position, spec in enumerate(config.methods):
        with document.blaming(("methods", position), f"method {spec.name!r}: "):
            if spec.name in methods:
                raise InputError("it is listed twice; give one of them another `name:`")
            method = methods[spec.name] = resolve(spec, metrics[0], source.base)
            if several and (reason := method.two_classes_only):
                raise InputError(f"it is for two classes, and {several[0]!r} has more: {reason}")
    return Plan(source, list(datasets.values()), list(methods.values()), metrics)
