"""The unit of work, and what a pool of workers must offer."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from imbalance_cli.evaluation.nested import Outcome, evaluate
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.method import Method
from imbalance_cli.runner.datasets import PlannedDataset
from imbalance_cli.splits.schemes import Split
from imbalance_cli.threads import limited_to


@dataclass(frozen=True, eq=False)
class Task:
    """Methods that share their work on one outer split."""

    study: PlannedDataset
    split: Split
    methods: tuple[Method, ...]
    crashes: int = 0


@dataclass(frozen=True)
class Failure:
    reason: str
    crashed: bool = False  # its worker died, perhaps through no fault of the task


@dataclass(eq=False)
class Job:
    """A task under way. The pool fills in the rest."""

    task: Task
    report: Callable[["Job", list[Outcome] | Failure], None]  # to be called once, from any thread
    threads: int = 1
    started: float | None = None  # on the monotonic clock
    stop: Callable[[], Any] = field(default=lambda: None)

    def begin(self) -> None:
        self.started = time.monotonic()


class Pool(Protocol):
    def capacity(self) -> int:
        """How many jobs can run at this moment."""

    def start(self, job: Job) -> None: ...

    def close(self) -> None:
        """Stop whatever still runs."""


class Work(NamedTuple):
    """What a worker needs of a task."""

    problem: Problem
    split: Split
    methods: tuple[Method, ...]
    threads: int


def perform(work: Work) -> list[Outcome] | Failure:
    """What a worker does. An error comes back as text, since not every exception can travel."""
    problem, split, methods, threads = work
    try:
        with limited_to(threads if all(method.thread_safe for method in methods) else 1):
            return evaluate(problem, split, methods)
    except (Exception, SystemExit) as error:
        return Failure(describe(error))


def describe(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]


def silence_solvers() -> None:
    """A capped solver gets a note in the results, not a warning at every fit."""
    warnings.filterwarnings("ignore", r"Solver terminated early|\w+ failed to converge")
