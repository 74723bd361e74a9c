"""Tuning and then testing on one outer split; tuning and then fitting on all rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.evaluation.folds import Problem, batches_by_sample, predict_fold
from imbalance_cli.evaluation.preprocess import Transform, transform
from imbalance_cli.evaluation.splits import Split
from imbalance_cli.evaluation.tuning import Choice, tune
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Params, Prediction
from imbalance_cli.methods.method import Method


@dataclass
class Outcome:
    """What one method made of the test rows of one split."""

    scores: Floats
    positive: Bools
    params: Params
    notes: list[str]


@dataclass
class Fitted:
    """A method, ready for new rows."""

    preprocessing: list[Transform]
    model: Model
    cut: float | None
    params: Params
    notes: list[str]

    @property
    def boundary(self) -> float:
        """The score at which the decision changes."""
        return self.model.boundary if self.cut is None else self.cut

    def predict(self, X: Floats) -> tuple[Floats, Bools]:
        """Each row's score, and whether it is called positive."""
        return _decide(self.model.predict(Queries(transform(self.preprocessing, X))), self.cut)


def evaluate(problem: Problem, split: Split, methods: Sequence[Method]) -> list[Outcome]:
    choices = tune(problem, split.train, methods, split.inner_seed, split.seed)
    batches = batches_by_sample([(m, [c.point]) for m, c in zip(methods, choices, strict=True)])
    notes: list[set[str]] = [set() for _ in methods]
    found = predict_fold(problem, split.train, split.test, split.seed, batches, notes)
    predictions = {batch.request: prediction for batch, prediction in found}
    return [
        Outcome(*_decide(predictions[i], choice.cut), choice.params, _all_notes(choice, notes[i]))
        for i, choice in enumerate(choices)
    ]


def fit(problem: Problem, method: Method, never_missing: bool = False) -> Fitted:
    """Tune and fit on all rows. `never_missing` promises that no new row will lack a value."""
    rows, seed = np.arange(len(problem.y)), problem.cv.seed
    (choice,) = tune(problem, rows, [method], seed, seed)
    preprocessing, training = problem.training(rows, seed, [method], never_missing)
    notes: set[str] = set()
    points = method.complete([choice.point])
    model = method.fit(method.sample(training, points[0], notes), points, notes)
    return Fitted(preprocessing, model, choice.cut, choice.params, _all_notes(choice, notes))


def _decide(prediction: Prediction, cut: float | None) -> tuple[Floats, Bools]:
    (scores,), (positive,) = prediction
    return scores, positive if cut is None else scores >= cut


def _all_notes(choice: Choice, final: set[str]) -> list[str]:
    return sorted(final) + sorted(choice.notes - {f"in tuning, {note}" for note in final})
