"""Running many methods and grid points on one fold, with all that they can share done once."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Ints
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Params, Prediction, Training
from imbalance_cli.methods.method import Batch, Method
from imbalance_cli.preprocessing import transform

_POINTS_PER_FIT = 256  # bounds the memory of a grid's scores


class Placed(NamedTuple):
    """A batch, and where its points were in what was asked for."""

    batch: Batch
    request: int
    positions: list[int]


class FoldFit(NamedTuple):
    """What came of a batch on one fold: a prediction, or the error that stopped it."""

    placed: Placed
    found: Prediction | Exception
    notes: set[str]
    implied: Params = {}  # noqa: RUF012  (it is only read)
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0


def batches_by_sample(requests: Sequence[tuple[Method, Sequence[Params]]]) -> list[list[Placed]]:
    """The fits that serve the requested points, grouped by the training rows that they need."""
    by_sample = defaultdict(list)
    for request, (method, points) in enumerate(requests):
        apart = [name for name in points[0] if not method.is_shared(name)]
        together = defaultdict(list)
        for position, point in enumerate(points):
            together[repr([point[name] for name in apart])].append(position)
        complete = method.complete(points)
        for members in together.values():
            settings = repr(method.sampler_params(complete[members[0]]))
            sample = method.classifier.reads_table, method.sampler_name, settings
            for start in range(0, len(members), _POINTS_PER_FIT):
                positions = members[start : start + _POINTS_PER_FIT]
                batch = Batch(method, [complete[i] for i in positions])
                by_sample[sample].append(Placed(batch, request, positions))
    return list(by_sample.values())


def predict_fold(
    problem: Problem, train: Ints, test: Ints, seed: int, groups: list[list[Placed]]
) -> Iterator[FoldFit]:
    """Fit each batch on `train`, and predict `test`. Each sample is made once, and then dropped."""
    batches = [placed.batch for group in groups for placed in group]
    depth = max(batch.neighbours_needed for batch in batches)
    prepared: dict[bool, tuple[Training, Queries]] = {}
    for group in groups:
        began, first = time.perf_counter(), group[0].batch
        if (as_table := first.method.classifier.reads_table) not in prepared:
            transforms, training = problem.training(train, seed, as_table)
            queries = Queries(transform(transforms, problem.rows.X.take(test, axis=0)), depth)
            if problem.shared_search and not as_table:
                problem.shared_search.answer(batches, training, train, queries, test)
            prepared[as_table] = training, queries
        training, queries = prepared[as_table]
        of_sampler: set[str] = set()
        try:
            sample = first.sample(training, of_sampler)
        except Exception as error:
            yield from (FoldFit(placed, error, set()) for placed in group)
            continue
        shared_seconds = (time.perf_counter() - began) / len(group)
        for placed in group:
            yield _fit(placed, sample, queries, set(of_sampler), shared_seconds)


def _fit(
    placed: Placed, sample: Training, queries: Queries, notes: set[str], spent: float
) -> FoldFit:
    began = time.perf_counter()
    try:
        model = placed.batch.fit(sample, notes)
        fitted = time.perf_counter()
        prediction = model.predict(queries)
        if np.isnan(prediction.scores).any():
            raise ValueError("some scores are NaN")
    except Exception as error:
        return FoldFit(placed, error, notes)
    seconds = spent + fitted - began, time.perf_counter() - fitted
    return FoldFit(placed, prediction, notes, placed.batch.implied(sample), *seconds)
