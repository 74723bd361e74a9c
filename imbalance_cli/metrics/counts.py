"""Metrics of the confusion matrix. They take arrays, so one call rates a whole grid of choices."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.arrays import Bools, Classes, Floats, Ints
from imbalance_cli.metrics.base import Decisions, Metric
from imbalance_cli.rows import Rows


class Counts(NamedTuple):
    """One class against the rest, as numbers or as arrays of one shape."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @classmethod
    def of(cls, y: Bools, predicted: Bools | Ints) -> "Counts":
        """Counts along the last axis of `predicted`."""
        # Packed into bits, a grid's millions of decisions are counted eight at a time.
        called, real = np.packbits(predicted, axis=-1), np.packbits(y)
        tp, fp = (np.bitwise_count(called & side).sum(axis=-1, dtype=int) for side in (real, ~real))
        positives = np.count_nonzero(y)
        return cls(tp, fp, positives - tp, len(y) - positives - fp)

    @classmethod
    def of_each_class(cls, matrix: Ints) -> "Counts":
        """From confusion matrices, (…, true, predicted), to counts of shape (…, classes)."""
        tp = np.diagonal(matrix, axis1=-2, axis2=-1)
        fp, fn = matrix.sum(axis=-2) - tp, matrix.sum(axis=-1) - tp
        return cls(tp, fp, fn, matrix.sum(axis=(-2, -1))[..., None] - tp - fp - fn)


def confusion(rows: Rows, labels: Ints) -> Ints:
    """(true class, predicted class)."""
    classes = len(rows.classes)
    return np.bincount(rows.y * classes + labels, minlength=classes**2).reshape(classes, classes)


def sweep(y: Bools, scores: Floats) -> tuple[Floats, Counts]:
    """The distinct scores, highest first, and the counts of `score >= each`."""
    order = np.argsort(-scores)
    ranked = scores[order]
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    tp = np.cumsum(y[order])[ends]
    fp = ends + 1 - tp
    return ranked[ends], Counts(tp, fp, tp[-1] - tp, fp[-1] - fp)


@dataclass(frozen=True)
class CountMetric(Metric):
    """With several classes it is the mean over them, unless it has a formula of its own."""

    of_counts: Callable[[Counts], Any] = field(repr=False)
    of_several: Callable[[Counts], Any] | None = field(default=None, repr=False)

    def of(self, rows: Rows, decisions: Decisions) -> float:
        return float(self.of_labels(rows, decisions.labels[None])[0])

    def of_labels(self, rows: Rows, labels: Classes) -> Floats:
        if rows.several_classes:
            return self.of_confusion(np.array([confusion(rows, line) for line in labels]))
        return self.of_counts(Counts.of(rows.is_positive, labels))

    def of_confusion(self, matrix: Ints) -> Any:
        """For several classes."""
        each = Counts.of_each_class(matrix)
        return self.of_several(each) if self.of_several else self.of_counts(each).mean(axis=-1)


def share(part: Any, whole: Any) -> Any:
    """part / whole, and 0 for 0 / 0."""
    return part / (whole + (whole == 0))


def f_beta(c: Counts, beta: float) -> Any:
    return share((1 + beta**2) * c.tp, beta**2 * (c.tp + c.fn) + (c.tp + c.fp))


def precision(c: Counts) -> Any:
    return share(c.tp, c.tp + c.fp)


def recall(c: Counts) -> Any:
    return share(c.tp, c.tp + c.fn)


def specificity(c: Counts) -> Any:
    return share(c.tn, c.tn + c.fp)


def _agreement(c: Counts) -> Any:
    """The covariance of the labels and the decisions, times the square of the number of rows."""
    return c.tp * c.tn - c.fp * c.fn


def _mcc(c: Counts) -> Any:
    margins = 1.0 * (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return share(_agreement(c), np.sqrt(margins))


def _mcc_of_several(c: Counts) -> Any:
    called, real = (c.tp + c.fp) * (c.tn + c.fn), (c.tp + c.fn) * (c.tn + c.fp)
    return share(_agreement(c).sum(axis=-1), np.sqrt(1.0 * called.sum(axis=-1) * real.sum(axis=-1)))


def _chance_errors(c: Counts) -> Any:
    return (c.tp + c.fp) * (c.fp + c.tn) + (c.tp + c.fn) * (c.fn + c.tn)


def f_measure(beta: float) -> CountMetric:
    return CountMetric(f"f{beta:g}", "counts", partial(f_beta, beta=beta), beta=beta)


def _won_by(rule: str) -> str:
    return f"is won by flagging {rule}; put f1, f2 or savings first, since the first is tuned for"


F1 = f_measure(1.0)
MCC = CountMetric("mcc", "counts", _mcc, _mcc_of_several)
METRICS = (
    CountMetric("precision", "counts", precision, caution=_won_by("only the surest row")),
    CountMetric("recall", "counts", recall, caution=_won_by("every row")),
    CountMetric("specificity", "counts", specificity, caution=_won_by("no row")),
    CountMetric(
        "g-mean",
        "counts",
        lambda c: np.sqrt(recall(c) * specificity(c)),
        lambda c: recall(c).prod(axis=-1) ** (1 / c.tp.shape[-1]),
    ),
    MCC,
    CountMetric(
        "kappa",
        "counts",
        lambda c: share(2 * _agreement(c), _chance_errors(c)),
        lambda c: share(2 * _agreement(c).sum(axis=-1), _chance_errors(c).sum(axis=-1)),
    ),
    CountMetric(
        "balanced-accuracy",
        "counts",
        lambda c: (recall(c) + specificity(c)) / 2,
        lambda c: recall(c).mean(axis=-1),
    ),
    CountMetric(
        "accuracy",
        "counts",
        lambda c: share(c.tp + c.tn, c.tp + c.fp + c.fn + c.tn),
        lambda c: share(c.tp.sum(axis=-1), (c.tp + c.fn).sum(axis=-1)),
    ),
)
