"""Choosing each method's parameters and rule on the inner folds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from imbalance_cli.arrays import Ints
from imbalance_cli.decisions.calibration import Calibration
from imbalance_cli.errors import describe
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.evaluation.validation import Validation, validate
from imbalance_cli.methods.base import Params
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.searches.base import Choice, Goal, Space, Steps, Trial
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import Parts, inner_splits


def tune(
    problem: Problem, positions: Ints, methods: Sequence[Method], inner_seed: int, seed: int
) -> list[Choice]:
    """The choice of each method, made with nothing but the rows at `positions`."""
    rows = problem.labelled.take(positions)
    spaces = {method: method.space(rows) for method in methods}
    choices = {method: Choice(space.points[0]) for method, space in spaces.items()}
    if undecided := {m: space for m, space in spaces.items() if _needs_folds(problem, m, space)}:
        if parts := inner_splits(rows, problem.cv, inner_seed):
            tested = rows.take(np.concatenate([test for _, test in parts]))
            goal = Goal(problem.metric, tested, problem.budget, rows)
            parts = [(positions[train], positions[test]) for train, test in parts]
            tunings = [_Tuning(problem, method, space, goal) for method, space in undecided.items()]
            choices |= _in_step(tunings, problem, parts, seed)
        else:
            choices |= {m: _untuned(problem, m, space, rows) for m, space in undecided.items()}
    return [_with_costs(problem, method, choice) for method, choice in choices.items()]


class _Tuning:
    """One method's search and then its calibration. It wants `trials` until it has a `choice`."""

    def __init__(self, problem: Problem, method: Method, space: Space, goal: Goal) -> None:
        self.method, self._steps_in = method, partial(_steps, problem, method, goal)
        self.trials: list[Trial] = []
        self.choice: Choice | None = None
        self._notes: set[str] = set()
        self._start(space)

    def receive(self, found: list[Validation]) -> None:
        self._notes |= {f"in tuning, {note}" for validation in found for note in validation.notes}
        failed = [
            (trial.points[position], by_fold[min(by_fold)])
            for trial, validation in zip(self.trials, found, strict=True)
            for position, by_fold in sorted(validation.errors.items())
        ]
        if failed:
            self._start_without(failed)
        else:
            self._advance([validation.result for validation in found])

    def _start(self, space: Space) -> None:
        self._space, self._steps = space, self._steps_in(space)
        self._advance(None)

    def _advance(self, results: Any) -> None:
        try:
            self.trials = self._steps.send(results)
        except StopIteration as done:
            self.choice = replace(done.value, notes=done.value.notes | self._notes)

    def _start_without(self, failed: list[tuple[Params, Exception]]) -> None:
        points, (example, error) = self._space.points, failed[0]
        left = [point for point in points if not any(_is_at(tried, point) for tried, _ in failed)]
        if not 0 < len(left) < len(points):
            raise error
        where = ", ".join(f"{name}={value}" for name, value in example.items())
        count, reason = len(points) - len(left), describe(error)[:200]
        self._notes.add(f"skipped {count} of the grid's points, such as {where} ({reason})")
        self._start(self._space._replace(points=left))


def _in_step(
    tunings: list[_Tuning], problem: Problem, parts: Parts, seed: int
) -> dict[Method, Choice]:
    """A round at a time, so that the methods share each round's work."""
    while running := [tuning for tuning in tunings if not tuning.choice]:
        requests = [(tuning.method, trial) for tuning in running for trial in tuning.trials]
        found = iter(validate(problem, parts, seed, requests))
        for tuning in running:
            tuning.receive([next(found) for _ in tuning.trials])
    choices = {tuning.method: tuning.choice for tuning in tunings if tuning.choice}
    if len(parts) < problem.cv.inner_folds:
        for choice in choices.values():
            choice.notes.add(f"inner folds reduced to {len(parts)}")
    return choices


def _needs_folds(problem: Problem, method: Method, space: Space) -> bool:
    return bool(method.search.most_points(space)) or _needs_calibration(problem, method)


def _needs_calibration(problem: Problem, method: Method) -> bool:
    return (problem.calibrate or problem.metric.needs_calibration) and not method.calibrated


def _is_at(tried: Params, point: Params) -> bool:
    """Whether `tried` is `point` of the grid, perhaps with values that the search added."""
    return all(repr(tried[name]) == repr(value) for name, value in point.items())


def _steps(problem: Problem, method: Method, goal: Goal, space: Space) -> Steps:
    choice = Choice(space.points[0])
    if method.search.most_points(space):
        choice = yield from method.search.steps(space, goal)
    if _needs_calibration(problem, method):
        if choice.scores is None:
            (found,) = yield [Trial([choice.point], pooled=True)]
            choice.scores = found.scores[0]
        choice.rule = replace(choice.rule, calibration=Calibration.fit(goal.rows, choice.scores))
    return replace(choice, scores=None, validated=True)


def _untuned(problem: Problem, method: Method, space: Space, rows: Rows) -> Choice:
    choice = method.search.untuned(space)
    choice.notes.add("not tuned: too few rows of a class for two inner folds")
    if _needs_calibration(problem, method):  # with nothing to go by, every row has the base rate
        alike = np.full((len(rows), len(rows.classes)) if rows.several_classes else len(rows), 0.5)
        choice.rule = replace(choice.rule, calibration=Calibration.fit(rows, alike))
    return choice


def _with_costs(problem: Problem, method: Method, choice: Choice) -> Choice:
    calibration = Calibration([]) if method.calibrated else choice.rule.calibration
    by_gain = problem.metric.needs_costs
    rule = replace(choice.rule, calibration=calibration, by_gain=by_gain, budget=problem.budget)
    return replace(choice, rule=rule)
