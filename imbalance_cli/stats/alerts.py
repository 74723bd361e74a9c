"""What a method's alerts come to on one dataset: how many, how many were right, what they saved.

Sums are over the test rows of all splits, and are means over the repeats.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.decisions.budget import Budget, Period, periods_of
from imbalance_cli.metrics.counts import share
from imbalance_cli.results.manifest import DatasetInfo
from imbalance_cli.results.record import FoldResult, Record, Scores

DAYS: dict[Period, float] = {"month": 365.25 / 12, "week": 7, "day": 1}
_FEWEST_PERIODS = 4  # without a budget, the period is the longest that the rows span so often
# Calibration's bins, as shares of the rows by rising probability. The top is where alerts are.
_BINS = (0.5, 0.75, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)
_SMALLEST_BIN = 20


class Tally(NamedTuple):
    """Numbers, or arrays of one shape."""

    rows: Any
    positives: Any
    alerts: Any
    caught: Any
    savings: Any  # NaN without costs

    @property
    def precision(self) -> Any:
        return share(self.caught, self.alerts)

    @property
    def recall(self) -> Any:
        return share(self.caught, self.positives)


class Reliability(NamedTuple):
    """Rows in bins of like probability."""

    rows: Floats
    promised: Floats  # the mean probability
    observed: Floats  # the share of positives


@dataclass(frozen=True)
class Alerts:
    dataset: DatasetInfo
    folds: list[FoldResult]
    by_gain: bool  # the method ranks rows by expected gain, and not by score

    @classmethod
    def of(cls, record: Record, dataset: str, method: str) -> "Alerts":
        folds, tuned_for = record.cells[dataset, method], record.metric(record.protocol.metrics[0])
        calibrated = all(fold.scores and fold.scores.probability is not None for fold in folds)
        return cls(record.datasets[dataset], folds, tuned_for.needs_costs and calibrated)

    @cached_property
    def repeats(self) -> int:
        return len({fold.repeat for fold in self.folds})

    @cached_property
    def splits(self) -> list[Scores]:
        """Empty unless the scores of every split are stored."""
        found = [fold.scores for fold in self.folds if fold.scores]
        return found if len(found) == len(self.folds) else []

    def pooled(self, name: str) -> Floats | None:
        """That field of `Scores` for all test rows, if it is stored."""
        parts = [getattr(scores, name) for scores in self.splits]
        return np.concatenate(parts) if parts and all(p is not None for p in parts) else None

    def as_decided(self) -> Tally:
        (tn, fp), (fn, tp) = np.sum([fold.matrix for fold in self.folds], axis=0) / self.repeats
        savings = sum(fold.metrics.get("savings", np.nan) for fold in self.folds)
        if np.isnan(savings) and self.pooled("decision") is not None:
            savings = sum(_worth(scores)[scores.decision].sum() for scores in self.splits)
        return Tally(tn + fp + fn + tp, tp + fn, tp + fp, tp, savings / self.repeats)

    def at_the_top(self, shares: Floats) -> Tally:
        """Had it alerted on these shares of each split's rows. Tied rows share the last place."""
        sums = np.zeros((2, len(shares)))
        for scores in self.splits:
            priority = _worth(scores, scores.probability) if self.by_gain else scores.scores
            _, level, sizes = np.unique(-priority, return_inverse=True, return_counts=True)
            reached = np.append(0, sizes.cumsum()) / len(priority)
            for total, each in zip(sums, (scores.y, _worth(scores)), strict=True):
                total += np.interp(shares, reached, np.append(0, np.bincount(level, each).cumsum()))
        whole, (caught, savings) = self.as_decided(), sums / self.repeats
        return Tally(whole.rows, whole.positives, shares * whole.rows, caught, savings)

    @cached_property
    def period(self) -> Period | None:
        """That of the budget, or else one that suits the rows. None without their dates."""
        if (days := self.pooled("time")) is None or not self.dataset.dated:
            return None
        budget = Budget.parse(self.dataset.budget) if self.dataset.budget else None
        fitting = (
            name for name, length in DAYS.items() if np.ptp(days) >= _FEWEST_PERIODS * length
        )
        return budget.period if budget and budget.period else next(fitting, "day")

    @property
    def periods(self) -> float:
        """How many the test rows span; at least one."""
        if (days := self.pooled("time")) is None or not self.period:
            return 1.0
        return max(1.0, float(np.ptp(np.floor(days)) + 1) / DAYS[self.period])

    def by_period(self) -> dict[int, Tally]:
        """By each period's first day, in days since 1970."""
        days, y, decided = map(self.pooled, ("time", "y", "decision"))
        if days is None or y is None or decided is None or not self.period:
            return {}
        starts, period_of = np.unique(periods_of(days, self.period), return_inverse=True)
        saved = np.concatenate([_worth(scores) for scores in self.splits]) * decided
        columns = np.ones(len(y)), y, decided, y * decided, saved
        sums = np.transpose([np.bincount(period_of, each) for each in columns]) / self.repeats
        return {int(start): Tally(*row) for start, row in zip(starts, sums, strict=True)}

    def reliability(self) -> Reliability | None:
        chances, y = self.pooled("probability"), self.pooled("y")
        if chances is None or y is None:
            return None
        filled = [edge for edge in _BINS if (1 - edge) * len(y) >= _SMALLEST_BIN * self.repeats]
        _, bins = np.unique(
            np.searchsorted(np.quantile(chances, filled), chances), return_inverse=True
        )
        sizes = np.bincount(bins)
        return Reliability(
            sizes / self.repeats, *(np.bincount(bins, v) / sizes for v in (chances, y))
        )


def _worth(scores: Scores, chances: Floats | None = None) -> Floats:
    """Of an alert on each row: in truth, or as expected from `chances`."""
    if scores.missed is None or scores.alert is None:
        return np.full(len(scores.y), np.nan)
    return (scores.y if chances is None else chances) * scores.missed - scores.alert
