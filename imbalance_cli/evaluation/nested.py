"""Tuning and then testing on one outer split; tuning and then fitting on all rows."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imbalance_cli.decisions.rule import Rule
from imbalance_cli.evaluation.folds import batches_by_sample, predict_fold
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.evaluation.tuning import tune
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Params
from imbalance_cli.methods.method import Batch, Method
from imbalance_cli.methods.searches.base import Choice
from imbalance_cli.metrics import Decisions
from imbalance_cli.preprocessing import Transform, transform
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import Split
from imbalance_cli.stored import stored


@dataclass
class Outcome:
    """What one method made of the test rows of one split."""

    decisions: Decisions
    params: Params
    notes: list[str]
    fit_seconds: float  # with the tuning; work that methods share is divided among them
    predict_seconds: float


@stored("fitted", "preprocessing", "model", "rule", "params", "notes")
@dataclass
class Fitted:
    """A method, ready for new rows."""

    preprocessing: list[Transform]
    model: Model
    rule: Rule
    params: Params
    notes: list[str]

    @property
    def boundary(self) -> float:
        """The score at which the decision between two classes changes."""
        return self.model.boundary if self.rule.cut is None else self.rule.cut

    def predict(self, rows: Rows) -> Decisions:
        """Each row on its own. A budget needs them all: see `Rule.decide_together`."""
        scores, labels = self.model.predict(Queries(transform(self.preprocessing, rows.X)))
        return self.rule.decide(rows, scores[0], labels[0])


def evaluate(problem: Problem, split: Split, methods: Sequence[Method]) -> list[Outcome]:
    problem, began = problem.as_trained_in(split), time.perf_counter()
    choices = tune(problem, split.train, methods, split.inner_seed, split.seed)
    tuning_seconds = (time.perf_counter() - began) / max(1, sum(c.validated for c in choices))

    groups = batches_by_sample([(m, [c.point]) for m, c in zip(methods, choices, strict=True)])
    rows, outcomes = problem.labelled.take(split.test), {}
    for done in predict_fold(problem, split.train, split.test, split.seed, groups):
        if isinstance(done.found, Exception):
            raise done.found
        choice = choices[done.placed.request]
        (scores,), (labels,) = done.found
        outcomes[done.placed.request] = Outcome(
            choice.rule.decide_together(rows, scores, labels, among=problem.labelled),
            choice.params | done.implied,
            _all_notes(choice, done.notes),
            done.fit_seconds + tuning_seconds * choice.validated,
            done.predict_seconds,
        )
    return [outcomes[request] for request in range(len(methods))]


def fit(problem: Problem, method: Method, never_missing: bool = False) -> Fitted:
    """Tune and fit on all rows. `never_missing` promises that no new row will lack a value."""
    every, seed = np.arange(len(problem.rows)), problem.cv.seed
    (choice,) = tune(problem, every, [method], seed, seed)
    as_table = method.classifier.reads_table
    preprocessing, training = problem.training(every, seed, as_table, never_missing)
    notes: set[str] = set()
    batch = Batch(method, method.complete([choice.point]))
    sample = batch.sample(training, notes)
    model, params = batch.fit(sample, notes), choice.params | batch.implied(sample)
    return Fitted(preprocessing, model, choice.rule, params, _all_notes(choice, notes))


def _all_notes(choice: Choice, final: set[str]) -> list[str]:
    return sorted(final) + sorted(choice.notes - {f"in tuning, {note}" for note in final})
