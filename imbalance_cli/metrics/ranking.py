"""Metrics of the order of the scores."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import permutations

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.errors import InputError
from imbalance_cli.metrics.base import Decisions, Metric
from imbalance_cli.metrics.counts import precision, recall, share, sweep
from imbalance_cli.rows import Rows


@dataclass(frozen=True)
class RankingMetric(Metric):
    """With several classes it is the mean over each against the rest, or over pairs of them."""

    of_scores: Callable[[Bools, Floats], float] = field(repr=False)
    by_pairs: bool = False

    def of(self, rows: Rows, decisions: Decisions) -> float:
        y, scores, classes = rows.y, decisions.scores, np.flatnonzero(rows.class_sizes)
        if not rows.several_classes:
            return self.of_scores(rows.is_positive, scores)
        if not self.by_pairs:
            return float(np.mean([self.of_scores(y == own, scores[:, own]) for own in classes]))
        pairs = ((own, (y == own) | (y == other)) for own, other in permutations(classes, 2))
        ratings = [self.of_scores(y[both] == own, scores[both, own]) for own, both in pairs]
        return float(np.mean(ratings))


def average_precision(y: Bools, scores: Floats) -> float:
    _, counts = sweep(y, scores)
    return float(np.sum(np.diff(recall(counts), prepend=0) * precision(counts)))


def roc_auc(y: Bools, scores: Floats) -> float:
    _, counts = sweep(y, scores)
    false_alarms = np.append(0, share(counts.fp, counts.fp + counts.tn))
    return float(np.trapezoid(np.append(0, recall(counts)), false_alarms))


def at_the_top(kind: str, size: float, per_cent: bool) -> RankingMetric:
    """Precision or recall among the `size` highest scores, or among that per cent of the rows."""
    name = f"{kind}@{size:.10g}{'%' * per_cent}"
    if not (0 < size <= 100 if per_cent else size >= 1 and size.is_integer()):
        raise InputError(f"{name}: give a whole number of rows, or a share up to 100%")
    rate = partial(_top_rate, kind=kind, size=size, per_cent=per_cent)
    return RankingMetric(name, "scores", rate, two_classes_only=True)


def _top_rate(y: Bools, scores: Floats, kind: str, size: float, per_cent: bool) -> float:
    """Rows tied at the last place share it, so that their order in the file plays no part."""
    top = max(1, int(round(size * len(y) / 100, 6))) if per_cent else min(size, len(y))
    _, counts = sweep(y, scores)
    caught = np.interp(top, np.append(0, counts.tp + counts.fp), np.append(0, counts.tp))
    return float(share(caught, top if kind == "precision" else counts.tp[-1]))


METRICS = (
    RankingMetric("average-precision", "scores", average_precision),
    RankingMetric("roc-auc", "scores", roc_auc, by_pairs=True),  # Hand and Till, 2001
)
