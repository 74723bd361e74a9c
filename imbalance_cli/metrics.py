"""Metrics. Each takes arrays, so one call rates a whole grid or every possible cut."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.errors import InputError, suggest


class Counts(NamedTuple):
    """A confusion matrix of numbers, or of arrays of one shape."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @classmethod
    def of(cls, y: Bools, predicted: Bools) -> "Counts":
        """Counts along the last axis of `predicted`."""
        # Packed into bits, a grid's millions of decisions are counted eight at a time.
        called, real = np.packbits(predicted, axis=-1), np.packbits(y)
        tp, fp = (np.bitwise_count(called & side).sum(axis=-1, dtype=int) for side in (real, ~real))
        positives = np.count_nonzero(y)
        return cls(tp, fp, positives - tp, len(y) - positives - fp)


def _share(part: Any, whole: Any) -> Any:
    """part / whole, and 0 for 0 / 0."""
    return part / (whole + (whole == 0))


def f_beta(c: Counts, beta: float) -> Any:
    return _share((1 + beta**2) * c.tp, beta**2 * (c.tp + c.fn) + (c.tp + c.fp))


def precision(c: Counts) -> Any:
    return _share(c.tp, c.tp + c.fp)


def recall(c: Counts) -> Any:
    return _share(c.tp, c.tp + c.fn)


def _specificity(c: Counts) -> Any:
    return _share(c.tn, c.tn + c.fp)


def _mcc(c: Counts) -> Any:
    margins = 1.0 * (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return _share(c.tp * c.tn - c.fp * c.fn, np.sqrt(margins))


def sweep(y: Bools, scores: Floats) -> tuple[Floats, Counts]:
    """The distinct scores, highest first, and the counts of `score >= each`."""
    order = np.argsort(-scores)
    ranked = scores[order]
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    tp = np.cumsum(y[order])[ends]
    fp = ends + 1 - tp
    return ranked[ends], Counts(tp, fp, tp[-1] - tp, fp[-1] - fp)


def average_precision(y: Bools, scores: Floats) -> float:
    _, counts = sweep(y, scores)
    return float(np.sum(np.diff(recall(counts), prepend=0) * precision(counts)))


def roc_auc(y: Bools, scores: Floats) -> float:
    _, counts = sweep(y, scores)
    false_alarms = np.append(0, _share(counts.fp, counts.fp + counts.tn))
    return float(np.trapezoid(np.append(0, recall(counts)), false_alarms))


FROM_COUNTS: dict[str, Callable[[Counts], Any]] = {
    "precision": precision,
    "recall": recall,
    "g-mean": lambda c: np.sqrt(recall(c) * _specificity(c)),
    "mcc": _mcc,
    "balanced-accuracy": lambda c: (recall(c) + _specificity(c)) / 2,
    "accuracy": lambda c: _share(c.tp + c.tn, c.tp + c.fp + c.fn + c.tn),
}
FROM_SCORES = {"average-precision": average_precision, "roc-auc": roc_auc}
NAMES = ("f1", "f2", "f0.5", *FROM_COUNTS, *FROM_SCORES)


@dataclass(frozen=True)
class Metric:
    name: str
    beta: float | None = None  # of an F-measure

    @property
    def ranks(self) -> bool:
        """Whether it rates the order of the scores, and so cannot choose a cut."""
        return self.name in FROM_SCORES

    @property
    def for_cuts(self) -> "Metric":
        return F1 if self.ranks else self

    def of_counts(self, counts: Counts) -> Any:
        rate = partial(f_beta, beta=self.beta) if self.beta else FROM_COUNTS[self.name]
        return rate(counts)

    def of_scores(self, y: Bools, scores: Floats) -> float:
        return FROM_SCORES[self.name](y, scores)

    def best_cut(self, y: Bools, scores: Floats) -> tuple[float, float]:
        """The cut at which `score >= cut` rates best, midway between two scores; and its rating."""
        levels, counts = sweep(y, scores)
        ratings = self.for_cuts.of_counts(counts)
        best = int(np.argmax(ratings))
        lowest_in, highest_out = levels[best], levels[min(best + 1, len(levels) - 1)]
        middle = (lowest_in + highest_out) / 2
        return float(middle if middle > highest_out else lowest_in), float(ratings[best])


F1 = Metric("f1", 1.0)


def find_metric(typed: str) -> Metric:
    name = re.sub(r"[ _]", "-", typed.strip().lower())
    if name in ("f-measure", "f1-score"):
        return F1
    if (match := re.fullmatch(r"f(\d{1,3}(\.\d{1,4})?)", name)) and (beta := float(match[1])):
        return Metric(f"f{beta:g}", beta)
    if name not in NAMES:
        raise InputError(f"unknown metric {typed!r}; {suggest(name, NAMES)}")
    return Metric(name)
