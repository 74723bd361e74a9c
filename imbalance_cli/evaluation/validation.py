"""Trying points on the inner folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from imbalance_cli.decisions.cuts import cut_metric
from imbalance_cli.evaluation.folds import FoldFit, batches_by_sample, predict_fold
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.base import Prediction
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.searches.base import Ratings, Result, Trial
from imbalance_cli.metrics import Decisions
from imbalance_cli.splits.schemes import Parts
from imbalance_cli.threads import loop_of, thread_map


@dataclass
class Validation:
    """What came of a trial."""

    result: Result
    notes: set[str] = field(default_factory=set)
    errors: dict[int, dict[int, Exception]] = field(default_factory=dict)  # by point, then fold


def validate(
    problem: Problem, parts: Parts, seed: int, requests: Sequence[tuple[Method, Trial]]
) -> list[Validation]:
    if not requests:
        return []
    groups = batches_by_sample([(method, trial.points) for method, trial in requests])
    metric, for_cuts = problem.metric, cut_metric(problem.metric)
    fits = sum(map(len, groups))
    ends = np.cumsum([len(test) for _, test in parts])
    found = [Validation(_blank(problem, trial, len(parts), ends[-1])) for _, trial in requests]

    def run_fold(fold: int) -> None:
        train, test = parts[fold]
        rows, span = problem.labelled.take(test), slice(ends[fold] - len(test), ends[fold])
        for fit in _counted(predict_fold(problem, train, test, seed, groups), fits):
            validation, points = found[fit.placed.request], fit.placed.positions
            validation.notes |= fit.notes
            if isinstance(fit.found, Exception):
                for point in points:
                    validation.errors.setdefault(point, {})[fold] = fit.found
            elif isinstance(result := validation.result, Prediction):
                result.scores[points, span], result.labels[points, span] = fit.found
            else:
                merits = for_cuts.merit(for_cuts.of_labels(rows, fit.found.labels))
                result.decisions[points, fold] = result.overall[points, fold] = merits
                if metric.reads == "scores":
                    ratings = [
                        metric.of(rows, Decisions(*one)) for one in zip(*fit.found, strict=True)
                    ]
                    result.overall[points, fold] = metric.merit(np.array(ratings))

    with loop_of(1, sequel=1 / len(parts)):  # the fit on all the folds is like one more
        thread_map(run_fold, range(len(parts)))
    for validation in found:
        if isinstance(validation.result, Ratings):
            validation.result = Ratings(*(merits.mean(axis=-1) for merits in validation.result))
    return found


def _counted(fits: Iterator[FoldFit], count: int) -> Iterator[FoldFit]:
    """So that the progress bar moves inside a fold."""
    with loop_of(count) as loop:
        for fit in fits:
            loop.step()
            yield fit


def _blank(problem: Problem, trial: Trial, folds: int, rows: int) -> Result:
    points = len(trial.points)
    if not trial.pooled:
        return Ratings(*np.zeros((2, points, folds)))
    classes = [len(problem.rows.classes)] * problem.rows.several_classes
    return Prediction(np.zeros((points, rows, *classes)), np.zeros((points, rows), np.int8))
