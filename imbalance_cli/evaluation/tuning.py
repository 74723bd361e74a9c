"""Choosing each method's parameters and rule on the inner folds."""

from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from imbalance_cli.arrays import Ints
from imbalance_cli.decisions.calibration import Calibration
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.evaluation.validation import Validation, validate
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.searches.base import Choice, Goal, Space, Steps, Trial
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import inner_splits

Tuning = Generator[list[Trial], list[Validation], Choice]


def tune(
    problem: Problem, positions: Ints, methods: Sequence[Method], inner_seed: int, seed: int
) -> list[Choice]:
    """The choice of each method, made with nothing but the rows at `positions`."""
    rows = problem.labelled.take(positions)
    spaces = {method: method.space(rows) for method in methods}
    choices = {method: Choice(space.points[0]) for method, space in spaces.items()}
    if undecided := [method for method in methods if _needs_folds(problem, method, spaces[method])]:
        inner = inner_splits(rows, problem.cv, inner_seed)
        parts = [(positions[train], positions[test]) for train, test in inner]
        if parts:
            tested = rows.take(np.concatenate([test for _, test in inner]))
            goal = Goal(problem.metric, tested, problem.budget, rows)
            running = {m: _tuning(problem, m, spaces[m], goal) for m in undecided}
            answers: dict = dict.fromkeys(running)
            while running:  # in step, so that the methods share each round's work
                asked = {}
                for method in list(running):
                    try:
                        asked[method] = running[method].send(answers[method])
                    except StopIteration as done:
                        choices[method], _ = done.value, running.pop(method)
                requests = [(method, trial) for method, trials in asked.items() for trial in trials]
                found = iter(validate(problem, parts, seed, requests))
                answers = {method: [next(found) for _ in asked[method]] for method in asked}
        for method in undecided:
            if not parts:
                choices[method] = _untuned(problem, method, spaces[method], rows)
            elif len(parts) < problem.cv.inner_folds:
                choices[method].notes.add(f"inner folds reduced to {len(parts)}")
    return [_with_costs(problem, method, choice) for method, choice in choices.items()]


def _needs_folds(problem: Problem, method: Method, space: Space) -> bool:
    return bool(method.search.most_points(space)) or _needs_calibration(problem, method)


def _needs_calibration(problem: Problem, method: Method) -> bool:
    return (problem.calibrate or problem.metric.needs_calibration) and not method.calibrated


def _tuning(problem: Problem, method: Method, space: Space, goal: Goal) -> Tuning:
    """The method's search and then its calibration. A point that fails is left out."""
    steps, results = _steps(problem, method, space, goal), None
    notes: set[str] = set()
    while True:
        try:
            trials = steps.send(results)  # type: ignore[arg-type]
        except StopIteration as done:
            done.value.notes |= notes
            return done.value
        found = yield trials
        notes |= {f"in tuning, {note}" for validation in found for note in validation.notes}
        failed = [
            (trial.points[position], by_fold[min(by_fold)])
            for trial, validation in zip(trials, found, strict=True)
            for position, by_fold in sorted(validation.errors.items())
        ]
        results = [validation.result for validation in found]
        if failed:
            left = [p for p in space.points if not any(_is_at(point, p) for point, _ in failed)]
            point, error = failed[0]
            if not left or len(left) == len(space.points):
                raise error
            where = ", ".join(f"{name}={value}" for name, value in point.items())
            count = len(space.points) - len(left)
            reason = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            notes.add(f"skipped {count} of the grid's points, such as {where} ({reason})")
            space = space._replace(points=left)
            steps, results = _steps(problem, method, space, goal), None


def _is_at(tried: dict, point: dict) -> bool:
    """Whether `tried` is `point` of the grid, perhaps with values that the search added."""
    return all(repr(tried[name]) == repr(value) for name, value in point.items())


def _steps(problem: Problem, method: Method, space: Space, goal: Goal) -> Steps:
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
