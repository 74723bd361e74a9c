"""A config's datasets, each with its splits and the protocol that its methods follow."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.config.schema import Config, DatasetSpec
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.decisions.budget import Budget
from imbalance_cli.errors import InputError
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.evaluation.shared_search import SharedSearch
from imbalance_cli.metrics import Metric
from imbalance_cli.results.manifest import Variant
from imbalance_cli.runner.methods import name_of
from imbalance_cli.runner.sources import Loaded
from imbalance_cli.splits.folds import groups_of_identical_rows
from imbalance_cli.splits.schemes import Split, outer_splits
from imbalance_cli.splits.variants import with_imbalance, with_label_noise
from imbalance_cli.words import listing

_VARIANTS = {"imbalance": with_imbalance, "label_noise": with_label_noise}


@dataclass(frozen=True, eq=False)
class PlannedDataset:
    """A row of the results table."""

    name: str
    dataset: Dataset
    problem: Problem
    splits: list[Split]
    twin_groups: Floats  # a number for each row, shared by identical rows
    given_splits: bool = False
    variant: Variant | None = None

    @cached_property
    def sha256(self) -> str:
        """Of every value that a method or a metric can see."""
        rows, digest = self.dataset.rows, hashlib.sha256()
        categories = np.array([column.kind == "category" for column in rows.columns])
        labels = rows.y if rows.several_classes else rows.is_positive
        for array in (rows.X, labels, categories, rows.group, rows.time, rows.missed, rows.alert):
            digest.update(b"" if array is None else np.ascontiguousarray(array).data)
        return digest.hexdigest()

    @cached_property
    def layout(self) -> str:
        """What else a method can see of the table."""
        rows = self.problem.rows
        return repr((rows.X.shape, rows.columns, rows.classes))

    @cached_property
    def twins(self) -> int:
        """Test rows, over all splits, that have an identical training row."""
        return _twins(self.twin_groups, self.splits)

    @property
    def twin_notices(self) -> list[str]:
        """Twins flatter every method, so users are told how many there are."""
        tested = sum(len(split.test) for split in self.splits)
        kinds = [("", self.twins, "scheme: group")] + [
            (f" (the same {name!r})", _twins(groups, self.splits), f"scheme: group, column: {name}")
            for name, groups in self.dataset.repeated_ids.items()
        ]
        can_regroup = not self.given_splits and self.problem.cv.scheme != "time"
        return [
            f"{count:,} of {tested:,} test rows have a twin in training{kind}"
            + f"; `cv: {{{remedy}}}` keeps them together" * can_regroup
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


def plan_dataset(
    loaded: Loaded, spec: DatasetSpec, config: Config, metrics: list[Metric]
) -> list[PlannedDataset]:
    """The dataset, or else each of its variants."""
    dataset, given = loaded
    budget = Budget.parse(spec.budget) if spec.budget else None
    _check_decisions(dataset, budget, config, metrics)
    rows = replace(dataset.rows, X=np.ascontiguousarray(dataset.rows.X))
    twins = groups_of_identical_rows(rows.X)
    if config.cv.scheme == "group" and not config.cv.column:
        rows = replace(rows, group=twins)
    decides = budget is not None or rows.missed is not None
    calibrate = decides or any(metric.reads == "probabilities" for metric in metrics)
    splits = given or outer_splits(rows, config.cv)
    search = SharedSearch(rows, config.preprocess, config.cv, splits)
    problem = Problem(rows, config.preprocess, config.cv, metrics[0], budget, calibrate, search)
    whole = PlannedDataset(dataset.name, dataset, problem, splits, twins, bool(given))
    variants = []
    for key, change in _VARIANTS.items():
        for value in getattr(spec, key):
            variant = Variant(dataset.name, key, int(value) if value.is_integer() else value)
            changed = [change(rows, split, value) for split in splits]
            variants.append(replace(whole, name=name_of(variant), splits=changed, variant=variant))
    return variants or [whole]


def _check_decisions(
    dataset: Dataset, budget: Budget | None, config: Config, metrics: list[Metric]
) -> None:
    """Refuse the costs, budgets, gaps and metrics that have no sense on these rows."""
    rows, cv = dataset.rows, config.cv
    for_two = ["`costs:`"] * (rows.missed is not None) + ["`budget:`"] * (budget is not None)
    for_two += [f"the metric {metric.name}" for metric in metrics if metric.two_classes_only]
    if rows.several_classes and for_two:
        raise InputError(
            f"{for_two[0]} is about alerts on one positive class, and here are "
            f"{len(rows.classes)} classes; remove it, or set `positive:` in place of `multiclass:`"
        )
    for metric in metrics:
        if metric.needs_costs and rows.missed is None:
            raise InputError(
                f"the metric {metric.name} needs to know what errors cost; give the dataset "
                "`costs: {missed: 100, alert: 5}`, each a number or a column"
            )
    time = dataset.reading.time
    if budget and budget.period and not (time and time.kind == "date"):
        raise InputError(
            f"a budget of {budget} needs each row's date; set `cv: {{scheme: time, column: …}}` "
            "to a column of dates, or give the budget as a share of the rows, such as 1%"
        )
    if cv.gap and cv.gap[-1].isalpha() and time and time.kind != "date":
        raise InputError(
            f"cv.gap is {cv.gap}, but {cv.column!r} holds plain numbers, not dates; "
            "give the gap as a number in that column's own unit"
        )


def _twins(groups: Floats, splits: list[Split]) -> int:
    """How many test rows share their group with a training row."""
    codes, count = groups.astype(int), 0
    for split in splits:
        trained = np.zeros(codes.max() + 1, bool)
        trained[codes[split.train]] = True
        count += int(trained[codes[split.test]].sum())
    return count
