"""From an experiment's folds to its table of means: datasets down, methods across."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import fsum, isfinite, nan, sqrt
from typing import Literal

from imbalance_cli.metrics import Metric
from imbalance_cli.results.record import CAPPED, FoldResult, Record

MEAN = "MEAN"


@dataclass(frozen=True)
class Cell:
    """A method on a dataset. Only a `done` cell has a mean; a std needs two splits as well."""

    mean: float = nan
    std: float = nan
    n: int = 0  # the splits that finished; in the MEAN row, the datasets
    status: Literal["done", "failed", "unfinished"] = "done"
    capped: bool = False  # a fit stopped before it had converged

    @property
    def done(self) -> bool:
        return self.status == "done"


@dataclass(frozen=True)
class MeanTable:
    experiment: str
    metric: str
    methods: list[str]
    rows: dict[str, list[Cell]]  # by dataset, with a cell for each method
    lower_is_better: bool = False
    sources: dict[str, str] = field(default_factory=dict)  # dataset → the table of its rows
    # Tasks of `positive: each` whose positives are most of the rows. Any method does well on them.
    majority_tasks: tuple[str, ...] = ()

    @property
    def complete(self) -> dict[str, list[Cell]]:
        """The rows that every method completed."""
        return {name: row for name, row in self.rows.items() if all(cell.done for cell in row)}

    @property
    def averaged(self) -> dict[str, list[Cell]]:
        """The rows that count in MEAN and in the tests."""
        return {name: row for name, row in self.complete.items() if name not in self.majority_tasks}

    @property
    def mean_row(self) -> list[Cell]:
        """The mean of the means, and of the stds. Empty if no row counts."""
        return [
            Cell(_mean([c.mean for c in column]), _mean([c.std for c in column]), len(column))
            for column in zip(*self.averaged.values(), strict=True)
        ]

    def part(self, methods: Iterable[str], datasets: Iterable[str]) -> "MeanTable":
        methods = list(methods)
        columns = [self.methods.index(method) for method in methods]
        rows = {dataset: [self.rows[dataset][i] for i in columns] for dataset in datasets}
        majority = [name for name in self.majority_tasks if name in rows and len(rows) > 1]
        return replace(self, methods=methods, rows=rows, majority_tasks=tuple(majority))


def summarise(record: Record, metric: Metric) -> MeanTable:
    datasets = record.datasets
    rows = {
        name: [_cell(record.cells.get((name, m), []), info.splits, metric) for m in record.methods]
        for name, info in datasets.items()
    }
    tasks = [info for info in datasets.values() if info.source and not info.classes]
    rare = {task.source for task in tasks if task.positives <= task.rows / 2}
    majority = [t.name for t in tasks if t.positives > t.rows / 2 and t.source in rare]
    return MeanTable(
        record.name,
        metric.name,
        list(record.methods),
        rows,
        metric.lower_is_better,
        {name: info.table for name, info in datasets.items()},
        tuple(majority),
    )


def _cell(folds: Sequence[FoldResult], splits: int, metric: Metric) -> Cell:
    values = [fold.rating(metric) for fold in folds if fold.done]
    n = len(values)
    if n < len(folds) or not all(map(isfinite, values)):  # a user's metric may give NaN
        return Cell(n=n, status="failed")
    if n < splits:
        return Cell(n=n, status="unfinished")
    mean = _mean(values)
    std = sqrt(fsum((value - mean) ** 2 for value in values) / (n - 1)) if n > 1 else nan
    return Cell(mean, std, n, capped=any(CAPPED in fold.notes.split("; ") for fold in folds))


def _mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)
