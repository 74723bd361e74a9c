"""Running many methods and grid points on one fold, with all that they can share done once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.config.schema import CV, Step
from imbalance_cli.evaluation.preprocess import Transform, fit_transform, transform
from imbalance_cli.evaluation.splits import inner_splits
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Params, Prediction, Training
from imbalance_cli.methods.method import Method
from imbalance_cli.metrics import F1, Metric

_POINTS_PER_FIT = 256  # bounds the memory of a grid's scores


@dataclass(frozen=True, eq=False)
class Problem:
    """A dataset's rows, and the protocol that every method follows on them."""

    X: Floats
    y: Bools
    categories: Bools  # which columns hold codes
    keys: Floats | None = None  # each row's group or time
    preprocess: tuple[Step, ...] = ()
    cv: CV = field(default_factory=CV)
    metric: Metric = F1

    @cached_property
    def complete(self) -> bool:
        return not np.isnan(self.X).any()

    def training(
        self, rows: Ints, seed: int, methods: Iterable[Method], never_missing: bool = True
    ) -> tuple[list[Transform], Training]:
        """Preprocess `rows`. `never_missing`: if they are complete, so are the rows to come."""
        complete = never_missing and self.complete
        fitted, X = fit_transform(
            self.preprocess, self.X.take(rows, axis=0), self.categories, complete
        )
        training = Training(X, self.y[rows], seed, self.metric)
        if self.keys is not None and any(m.classifier.validates_itself for m in methods):
            training.folds = inner_splits(training.y, self.keys[rows], self.cv, seed)
        return fitted, training


@dataclass(frozen=True)
class Batch:
    """Points of one method that a single fit serves."""

    request: int
    method: Method
    positions: list[int]  # in the request's points
    points: list[Params]  # complete

    @cached_property
    def depth(self) -> int:
        """How many neighbours it needs."""
        return max(point["k"] for point in self.points) if self.method.classifier.quick else 1


Request = tuple[Method, Sequence[Params]]


def batches_by_sample(requests: Sequence[Request]) -> list[list[Batch]]:
    by_sample = defaultdict(list)
    for request, (method, points) in enumerate(requests):
        apart = [name for name in points[0] if not method.is_shared(name)]
        together = defaultdict(list)
        for position, point in enumerate(points):
            together[repr([point[name] for name in apart])].append(position)
        complete = method.complete(points)
        for members in together.values():
            settings = repr(method.sampler_params(complete[members[0]]))
            for start in range(0, len(members), _POINTS_PER_FIT):
                positions = members[start : start + _POINTS_PER_FIT]
                batch = Batch(request, method, positions, [complete[i] for i in positions])
                by_sample[method.sample_name, settings].append(batch)
    return list(by_sample.values())


def predict_fold(
    problem: Problem,
    train: Ints,
    test: Ints,
    seed: int,
    batches: list[list[Batch]],
    notes: Sequence[set[str]],
) -> Iterator[tuple[Batch, Prediction]]:
    """Fit each batch on `train` and predict `test`. `notes` has a set for each request."""
    every = [batch for group in batches for batch in group]
    fitted, training = problem.training(train, seed, (batch.method for batch in every))
    depth = max(batch.depth for batch in every)
    queries = Queries(transform(fitted, problem.X.take(test, axis=0)), depth)
    for group in batches:
        of_sampler: set[str] = set()
        sample = group[0].method.sample(training, group[0].points[0], of_sampler)
        for batch in group:
            notes[batch.request].update(of_sampler)
            prediction = batch.method.fit(sample, batch.points, notes[batch.request]).predict(
                queries
            )
            if np.isnan(prediction.scores).any():
                raise ValueError("some scores are NaN")
            yield batch, prediction
