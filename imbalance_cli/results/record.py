"""The record of an experiment: what `folds.csv` and `experiment.json` hold."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.config.schema import Config
from imbalance_cli.metrics import Counts, Metric

FORMAT = 1


class DatasetInfo(Struct):
    name: str
    rows: int
    features: int
    positives: int
    positive: str
    splits: int
    sha256: str
    notices: tuple[str, ...] = ()


class MethodInfo(Struct):
    name: str  # the column's heading
    method: str  # spelled the standard way, such as "smote+gamma-knn"
    params: dict[str, Any]
    tune: dict[str, list[Any]]


class Manifest(Struct):
    """`experiment.json`."""

    format: int
    owners: list[str]  # the config file, from the results folder
    config: Config
    datasets: list[DatasetInfo]
    methods: list[MethodInfo]
    versions: dict[str, str]


class Scores(NamedTuple):
    """The test rows of one split: their positions in the dataset, labels and scores."""

    rows: Ints
    y: Bools
    scores: Floats


@dataclass(frozen=True)
class FoldResult:
    """A row of `folds.csv`. A failed one has no counts, and its error in `notes`."""

    dataset: str
    method: str
    repeat: int
    fold: int
    counts: Counts | None
    metrics: dict[str, float]
    params: dict[str, Any]
    notes: str
    scores: Scores | None = None


@dataclass(frozen=True)
class Record:
    manifest: Manifest
    folds: list[FoldResult]

    @property
    def name(self) -> str:
        return self.manifest.config.name

    @cached_property
    def cells(self) -> dict[tuple[str, str], list[FoldResult]]:
        """The folds of each (dataset, method); fewer than its `splits` if the run was cut short."""
        cells = defaultdict(list)
        for fold in self.folds:
            cells[fold.dataset, fold.method].append(fold)
        return cells

    @property
    def failures(self) -> list[str]:
        """A line for each failed cell, with its first error."""
        errors = {(f.method, f.dataset): f.notes for f in reversed(self.folds) if not f.counts}
        return [f"{method} on {data}: {note}" for (method, data), note in reversed(errors.items())]

    def gives(self, metric: Metric) -> bool:
        return metric.reads == "counts" or metric.name in self.manifest.config.metrics
