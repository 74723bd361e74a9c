"""The record of an experiment: its manifest, and what each method made of each split."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.metrics import CountMetric, Counts, Decisions, Metric, find_metric
from imbalance_cli.metrics.counts import confusion
from imbalance_cli.results.manifest import DatasetInfo, Manifest, MethodInfo, Protocol
from imbalance_cli.rows import Rows

DIGITS = 12  # numbers that agree this far are tied: 0.3 − 0.2 is not 0.2 − 0.1 in binary
CAPPED = "solver stopped at its iteration cap"  # a fold's note; in tuning it has a prefix
TIMES = ("fit-time", "predict-time")


class FoldKey(NamedTuple):
    dataset: str
    method: str
    repeat: int
    fold: int


class Scores(NamedTuple):
    """The test rows of one split. With several classes, a row has a score for each."""

    rows: Ints  # positions in the dataset
    y: Any  # whether each is a positive; of several classes, its class's position
    scores: Floats
    decision: Any = None  # in the form of `y`
    probability: Floats | None = None
    time: Floats | None = None
    missed: Floats | None = None
    alert: Floats | None = None


@dataclass(frozen=True)
class FoldResult:
    """A row of `folds.csv`. A failed one has no counts or confusion, and its error in `notes`."""

    dataset: str
    method: str
    repeat: int
    fold: int
    counts: Counts | None  # of two classes
    metrics: dict[str, float]
    params: dict[str, Any]
    notes: str
    scores: Scores | None = None
    confusion: list[list[int]] | None = None  # of several: [true class][predicted class]
    seconds: dict[str, float] = field(default_factory=dict)  # by the names in TIMES

    @classmethod
    def failed(cls, key: FoldKey, reason: str) -> "FoldResult":
        return cls(*key, None, {}, {}, f"error: {reason}")

    @classmethod
    def finished(
        cls,
        key: FoldKey,
        *,
        positions: Ints,
        rows: Rows,
        decisions: Decisions,
        metrics: Sequence[Metric],
        params: dict[str, Any],
        notes: Sequence[str],
        seconds: tuple[float, float],
    ) -> "FoldResult":
        """`rows` are the test rows, at `positions` in the dataset. `seconds` follows TIMES."""
        several, matrix = rows.several_classes, confusion(rows, decisions.labels).tolist()
        y, decided = (labels if several else labels == 1 for labels in (rows.y, decisions.labels))
        known = decisions.probabilities, rows.time, rows.missed, rows.alert
        rated = [metric for metric in metrics if metric.reads != "clock"]
        return cls(
            *key,
            counts=None if several else Counts(*map(int, Counts.of(rows.is_positive, decided))),
            metrics={m.name: round(float(m.of(rows, decisions)), DIGITS) for m in rated},
            params=params,
            notes="; ".join(notes),
            scores=Scores(positions, y, decisions.scores, decided, *known),
            confusion=matrix if several else None,
            seconds=dict(zip(TIMES, seconds, strict=True)),
        )

    @property
    def key(self) -> FoldKey:
        return FoldKey(self.dataset, self.method, self.repeat, self.fold)

    @property
    def done(self) -> bool:
        return bool(self.counts or self.confusion)

    @property
    def matrix(self) -> Ints:
        """(true class, predicted class). Of two classes, the negative is the first."""
        if self.counts:
            return np.array([[self.counts.tn, self.counts.fp], [self.counts.fn, self.counts.tp]])
        return np.array(self.confusion)

    def rating(self, metric: Metric) -> float:
        if not isinstance(metric, CountMetric):
            return (self.seconds if metric.reads == "clock" else self.metrics)[metric.name]
        if self.counts:
            return float(metric.of_counts(self.counts))
        return float(metric.of_confusion(self.matrix))


@dataclass(frozen=True)
class Record:
    manifest: Manifest
    folds: list[FoldResult]
    merged_from: tuple["Record", ...] = ()

    @cached_property
    def protocol(self) -> Protocol:
        return self.manifest.protocol

    @property
    def name(self) -> str:
        return self.protocol.name

    @cached_property
    def datasets(self) -> dict[str, DatasetInfo]:
        return {dataset.name: dataset for dataset in self.manifest.datasets}

    @cached_property
    def methods(self) -> dict[str, MethodInfo]:
        return {method.name: method for method in self.manifest.methods}

    @cached_property
    def cells(self) -> dict[tuple[str, str], list[FoldResult]]:
        """The folds of each (dataset, method); fewer than its `splits` if the run was cut short."""
        cells = defaultdict(list)
        for fold in self.folds:
            cells[fold.dataset, fold.method].append(fold)
        return dict(cells)

    @property
    def failures(self) -> list[str]:
        """A line for each failed cell, with its first error."""
        errors = {(f.method, f.dataset): f.notes for f in reversed(self.folds) if not f.done}
        return [f"{method} on {data}: {note}" for (method, data), note in reversed(errors.items())]

    @property
    def has_scores(self) -> bool:
        return all(fold.scores for fold in self.folds if fold.done)

    def metric(self, typed: str) -> Metric:
        """The metric of this name, with the direction that it had in the run."""
        if own := self.manifest.own_metrics.get(typed):
            return Metric(typed, "labels", lower_is_better=own.lower_is_better)
        return find_metric(typed)

    def gives(self, metric: Metric) -> bool:
        if metric.reads == "clock":
            return all(fold.seconds for fold in self.folds if fold.done)
        return metric.reads == "counts" or metric.name in self.protocol.metrics
