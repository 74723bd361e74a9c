"""Metrics of the calibrated probabilities."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.metrics.base import Decisions, Metric
from imbalance_cli.rows import Rows


@dataclass(frozen=True)
class ProbabilityMetric(Metric):
    loss: Callable[[Rows, Floats], Floats] = field(repr=False)  # of each row

    def of(self, rows: Rows, decisions: Decisions) -> float:
        assert decisions.probabilities is not None
        return float(self.loss(rows, decisions.probabilities).mean())


def _squared_error(rows: Rows, chances: Floats) -> Floats:
    if rows.several_classes:
        return np.square(chances - np.eye(len(rows.classes))[rows.y]).sum(axis=1)
    return np.square(chances - rows.y)


def _surprise(rows: Rows, chances: Floats) -> Floats:
    if not rows.several_classes:
        chances = np.column_stack([1 - chances, chances])
    return -np.log(chances[np.arange(len(rows)), rows.y].clip(np.finfo(float).eps))


METRICS = (
    ProbabilityMetric("brier", "probabilities", _squared_error, lower_is_better=True),
    ProbabilityMetric("log-loss", "probabilities", _surprise, lower_is_better=True),
)
