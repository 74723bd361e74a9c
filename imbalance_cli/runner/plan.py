"""All that can be known, and refused, before any method is fitted."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.config.load import ConfigFile
from imbalance_cli.config.schema import Config
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.load import load_datasets
from imbalance_cli.data.names import listing
from imbalance_cli.decisions.budget import Budget
from imbalance_cli.errors import InputError
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.metrics import Metric, find_metric
from imbalance_cli.splits.folds import groups_of_identical_rows
from imbalance_cli.splits.schemes import Split, outer_splits


@dataclass(frozen=True, eq=False)
class Study:
    """A dataset, with its splits."""

    dataset: Dataset
    problem: Problem
    splits: list[Split]
    sha256: str
    twins: int  # test rows, over all splits, that have an identical training row

    @property
    def twin_notices(self) -> list[str]:
        """Twins flatter every method, so users are told how many there are."""
        tested = sum(len(split.test) for split in self.splits)
        kinds = [("", self.twins, "scheme: group")] + [
            (f" (the same {name!r})", _twins(groups, self.splits), f"scheme: group, column: {name}")
            for name, groups in self.dataset.repeated_ids.items()
        ]
        return [
            f"{count:,} of {tested:,} test rows have a twin in training{kind}; "
            f"`cv: {{{remedy}}}` keeps them together"
            for kind, count, remedy in kinds
            if count
        ]

    @property
    def notices(self) -> list[str]:
        """All that a user should know of how the data was read."""
        return [*self.dataset.notices] + [
            f"left out {listing(names)}: {why}"
            for why, names in self.dataset.left_out_by_reason.items()
        ]


@dataclass(frozen=True)
class Plan:
    source: ConfigFile
    studies: list[Study]
    methods: list[Method]
    metrics: list[Metric]

    @property
    def config(self) -> Config:
        return self.source.config

    @property
    def notices(self) -> list[str]:
        """Those of every dataset. The twins of many bundled ones take one line."""
        many = len(self.studies) > 3 and not any(entry.path for entry in self.config.datasets)
        notices = [
            f"{study.dataset.name}: {text}"
            for study in self.studies
            for text in study.notices + ([] if many else study.twin_notices)
        ]
        if many and (counts := [f"{s.dataset.name} {s.twins:,}" for s in self.studies if s.twins]):
            notices.append(f"Test rows that have a twin in training: {', '.join(counts)}.")
        return notices

    def fits(self, method: Method) -> int:
        """How many fits a plain grid search would make for this method, at most."""
        total = 0
        for study in self.studies:
            inner = method.search.most_points(method.space(study.problem.rows))
            inner *= self.config.cv.inner_folds
            total += len(study.splits) * (inner + 1)
        return total


def make_plan(source: ConfigFile) -> Plan:
    config, document = source.config, source.document
    metrics = [find_metric(name) for name in config.metrics]
    methods: dict[str, Method] = {}
    for position, spec in enumerate(config.methods):
        try:
            if spec.name in methods:
                raise InputError("it is listed twice; give one of them another `name:`")
            methods[spec.name] = resolve(spec, metrics[0], source.base)
        except InputError as error:
            raise document.error(("methods", position), f"method {spec.name!r}: {error}") from None

    studies: dict[str, Study] = {}
    for position, entry in enumerate(config.datasets):
        try:
            for dataset in load_datasets(entry, source.base, config.cv):
                if dataset.name in studies:
                    raise InputError(
                        f"dataset {dataset.name!r} is listed twice; rename or remove one"
                    )
                studies[dataset.name] = _study(dataset, config, metrics, entry.budget)
        except InputError as error:
            raise document.error(("datasets", position), str(error)) from None
    return Plan(source, list(studies.values()), list(methods.values()), metrics)


def _study(dataset: Dataset, config: Config, metrics: list[Metric], budget: str | None) -> Study:
    rows = replace(dataset.rows, X=np.ascontiguousarray(dataset.rows.X))
    twins = groups_of_identical_rows(rows.X)
    if config.cv.scheme == "group" and not config.cv.column:
        rows = replace(rows, group=twins)
    try:
        splits = outer_splits(rows, config.cv)
    except InputError as error:
        raise InputError(f"dataset {dataset.name!r}: {error}") from None
    digest = hashlib.sha256()
    categories = np.array([column.kind == "category" for column in rows.columns])
    labels = rows.y if rows.several_classes else rows.is_positive
    for array in (
        rows.X,
        labels,
        categories,
        dataset.rows.group,
        rows.time,
        rows.missed,
        rows.alert,
    ):
        digest.update(b"" if array is None else np.ascontiguousarray(array).data)
    calibrate = any(metric.reads == "probabilities" for metric in metrics)
    cap = Budget.parse(budget) if budget else None
    problem = Problem(rows, config.preprocess, config.cv, metrics[0], cap, calibrate)
    return Study(dataset, problem, splits, digest.hexdigest(), _twins(twins, splits))


def _twins(groups: Floats, splits: list[Split]) -> int:
    """How many test rows share their group with a training row."""
    codes, count = groups.astype(int), 0
    for split in splits:
        trained = np.zeros(codes.max() + 1, bool)
        trained[codes[split.train]] = True
        count += int(trained[codes[split.test]].sum())
    return count
