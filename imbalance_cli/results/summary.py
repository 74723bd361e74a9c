"""From an experiment's folds to its table: datasets down, methods across."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import fsum, nan, sqrt
from pathlib import Path
from typing import Literal, NamedTuple

from imbalance_cli.errors import InputError, suggest
from imbalance_cli.metrics import Metric
from imbalance_cli.results.record import FoldResult, Record
from imbalance_cli.results.store import read_records

MEAN = "MEAN"
DIGITS = 12  # numbers that agree this far are tied: 0.3 − 0.2 is not 0.2 − 0.1 in binary


@dataclass(frozen=True)
class Cell:
    """A method on a dataset. Only a `done` cell has a mean; a std needs two splits as well."""

    mean: float = nan
    std: float = nan
    n: int = 0  # the splits that finished; in the MEAN row, the datasets
    status: Literal["done", "failed", "unfinished"] = "done"

    @property
    def done(self) -> bool:
        return self.status == "done"


@dataclass(frozen=True)
class Table:
    experiment: str
    metric: str
    methods: list[str]
    rows: dict[str, list[Cell]]  # by dataset, with a cell for each method

    @property
    def complete(self) -> dict[str, list[Cell]]:
        """The rows that every method completed."""
        return {name: row for name, row in self.rows.items() if all(cell.done for cell in row)}

    @property
    def mean_row(self) -> list[Cell]:
        """The mean of the means, and of the stds, over the complete rows. Empty without any."""
        return [
            Cell(_mean([c.mean for c in column]), _mean([c.std for c in column]), len(column))
            for column in zip(*self.complete.values(), strict=True)
        ]

    def only(self, dataset: str | None) -> "Table":
        """The row of `dataset`, if one is given."""
        if dataset is None:
            return self
        if dataset not in self.rows:
            remedy = suggest(dataset, self.rows)
            raise InputError(f"{self.experiment} has no dataset {dataset!r}; {remedy}")
        return replace(self, rows={dataset: self.rows[dataset]})


def summarise(record: Record, metric: Metric) -> Table:
    methods = [method.name for method in record.manifest.methods]
    rows = {
        dataset.name: [
            _cell(record.cells.get((dataset.name, method), []), dataset.splits, metric)
            for method in methods
        ]
        for dataset in record.manifest.datasets
    }
    return Table(record.name, metric.name, methods, rows)


def ratings(folds: Sequence[FoldResult], metric: Metric) -> list[float]:
    """The metric on each split that finished."""
    return [fold.rating(metric) for fold in folds if fold.done]


def _cell(folds: Sequence[FoldResult], splits: int, metric: Metric) -> Cell:
    values = ratings(folds, metric)
    n = len(values)
    if n < len(folds):
        return Cell(n=n, status="failed")
    if n < splits:
        return Cell(n=n, status="unfinished")
    mean = _mean(values)
    std = sqrt(fsum((value - mean) ** 2 for value in values) / (n - 1)) if n > 1 else nan
    return Cell(mean, std, n)


def _mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


class Summary(NamedTuple):
    folder: Path
    record: Record
    metric: Metric
    table: Table


def read_summaries(
    path: Path, metric: str | None, notify: Callable[[str], None], with_scores: bool = False
) -> list[Summary]:
    """The experiments at `path` that can give `metric`, which is by default each one's first."""
    summaries, skipped = [], []
    for folder, record in read_records(path, with_scores).items():
        wanted = record.metric(metric or record.protocol.metrics[0])
        if record.gives(wanted):
            summaries.append(Summary(folder, record, wanted, summarise(record, wanted)))
        else:
            skipped.append(folder)
    remedy = f"has no {wanted.name}; add it to the config's metrics and run again"
    if not summaries:
        raise InputError(f"{path} {remedy}")
    for folder in skipped:
        notify(f"Skipped {folder}: it {remedy}")
    return summaries
