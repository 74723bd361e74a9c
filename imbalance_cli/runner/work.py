"""What a worker is given, and what it does with it."""

import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.config.schema import CV
from imbalance_cli.evaluation.nested import Outcome, evaluate, fit
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.external.provenance import files_read
from imbalance_cli.methods.method import Method
from imbalance_cli.runner.failures import Failure
from imbalance_cli.splits.schemes import Split
from imbalance_cli.threads import Loop, limited_to, loop_of

_WARM_UP_ROWS = 20  # of each class: enough for any method's defaults, and over at once

_warm: set[str] = set()  # the methods that this process has run


class Tested(NamedTuple):
    outcome: Outcome
    files_read: dict[str, str]  # by the user's code as it ran, with their hashes


@dataclass(frozen=True)
class Work:
    """Methods to test on one split; or, without a split, one method to fit on all rows."""

    problem: Problem
    split: Split | None
    methods: tuple[Method, ...]
    threads: int = 1
    limited: bool = False  # a time limit runs
    measured: bool = False  # its seconds are a metric

    def perform(self, begin: Callable[[Loop], object]) -> Any:
        """A `Tested` for each method, or the `Fitted`; or else a `Failure`."""
        try:
            return self.perform_or_raise(begin)
        except (Exception, SystemExit) as error:
            return Failure.of(error)

    def perform_or_raise(self, begin: Callable[[Loop], object]) -> Any:
        """Calls `begin` when the clock of a time limit should start."""
        built_in = all(method.thread_safe for method in self.methods)
        with limited_to(self.threads if built_in else 1):
            if built_in and (self.limited or self.measured):
                warm_up(self.problem, self.methods)
            elif self.limited:
                import imblearn  # noqa: F401  (and with it, most of scikit-learn)
            with loop_of(1) as whole:
                begin(whole)
                if self.measured:  # the user's code may hang, so its turn comes on the clock
                    warm_up(self.problem, self.methods)
                if self.split is None:
                    return fit(self.problem, self.methods[0])
                outcomes = evaluate(self.problem, self.split, self.methods)
        shared = [self.problem.metric, *(method.sampler for method in self.methods)]
        return [
            Tested(outcome, files_read([*method.parts, *shared]))
            for method, outcome in zip(self.methods, outcomes, strict=True)
        ]


def warm_up(problem: Problem, methods: Iterable[Method]) -> None:
    """Run each new method on a few rows, so that its imports and compiled loops are loaded."""
    rows = problem.rows
    for method in methods:
        if method.fingerprint not in _warm:
            _warm.add(method.fingerprint)
            few = [np.flatnonzero(rows.y == c)[:_WARM_UP_ROWS] for c in np.unique(rows.y)]
            small = replace(problem, rows=rows.take(np.concatenate(few)), cv=CV())
            with suppress(Exception, SystemExit):
                fit(small, method.at_first_point()).predict(small.rows)


def expected_seconds(whole: Loop) -> float | None:
    """How long the work will have taken, if a loop that fills most of it shows that."""
    now = time.monotonic()
    for loop in whole.inner.copy():
        fills_most = 2 * (now - loop.began) > now - whole.began
        if fills_most and (left := loop.seconds_left()) is not None:
            return now - whole.began + left
    return None


def silence_solvers() -> None:
    """A capped solver gets a note in the results, not a warning at every fit."""
    warnings.filterwarnings("ignore", r"Solver terminated early|\w+ failed to converge")
