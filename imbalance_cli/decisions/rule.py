"""The rule that turns a model's scores into decisions, in cross-validation and on new rows."""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.decisions.budget import Budget
from imbalance_cli.decisions.calibration import Calibration
from imbalance_cli.metrics import Decisions
from imbalance_cli.metrics.savings import gains
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored


@stored("rule", "cut", "factors", "calibration", "by_gain", "budget")
@dataclass(frozen=True)
class Rule:
    """With nothing set, it keeps the model's own decisions."""

    cut: float | None = None  # alert from this score on
    factors: Floats | None = None  # of several classes, take the highest factor × score
    calibration: Calibration | None = None
    by_gain: bool = False  # alert wherever probability × missed > alert
    budget: Budget | None = None

    def decide(self, rows: Rows, scores: Floats, labels: Ints) -> Decisions:
        """Each row on its own, so before any budget. `labels` are the model's."""
        chances = self.calibration(scores) if self.calibration else None
        if self.by_gain and chances is not None:
            labels = (gains(rows, chances) > 0).astype(np.int64)
        elif self.factors is not None:
            labels = (scores * self.factors).argmax(axis=1)
        elif self.cut is not None:
            labels = (scores >= self.cut).astype(np.int64)
        return Decisions(scores, labels.astype(np.int64, copy=False), chances)

    def priority(self, rows: Rows, decisions: Decisions) -> Floats:
        """The order in which alerts deserve a look: the highest first."""
        if self.by_gain and decisions.probabilities is not None:
            return gains(rows, decisions.probabilities)
        return decisions.scores

    def decide_together(self, rows: Rows, scores: Floats, labels: Ints, among: Rows) -> Decisions:
        """Within the budget, of which `rows` get their share as a part of `among`."""
        decisions = self.decide(rows, scores, labels)
        if self.budget is None:
            return decisions
        kept = self.budget.keep(rows, decisions.labels == 1, self.priority(rows, decisions), among)
        return decisions._replace(labels=kept.astype(np.int64))
