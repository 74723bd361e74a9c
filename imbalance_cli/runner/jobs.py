"""The unit that is scheduled, and what a pool must offer to run it."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from imbalance_cli.methods.method import Method
from imbalance_cli.runner.datasets import PlannedDataset
from imbalance_cli.runner.work import Work
from imbalance_cli.splits.schemes import Split


@dataclass(frozen=True, eq=False)
class Job:
    """Methods that share their work on one outer split; without a split, a fit on all rows."""

    data: PlannedDataset
    split: Split | None
    methods: tuple[Method, ...]

    @property
    def cell(self) -> tuple[PlannedDataset, tuple[Method, ...]]:
        return self.data, self.methods

    @property
    def size(self) -> int:
        """The values that it trains on."""
        rows, width = self.data.problem.rows.X.shape
        return width * (len(self.split.train) if self.split else rows)


@dataclass(eq=False)
class Attempt:
    """A job under way. The pool fills in the rest."""

    job: Job
    started: float | None = None  # on the monotonic clock
    stop: Callable[[], object] = lambda: None
    expected_seconds: Callable[[], float | None] = lambda: None

    def begin(self) -> None:
        self.started = time.monotonic()

    @property
    def seconds(self) -> float:
        return 0 if self.started is None else time.monotonic() - self.started


class Pool(Protocol):
    cores: int  # that jobs may divide among them
    threads: int  # that wait for results: at least as many as there can be jobs under way

    def slot(self) -> AbstractContextManager[Any]:
        """Waits until there is room for one more job, and holds it."""

    def perform(self, work: Work, attempt: Attempt) -> Any:
        """Waits for the result of `work.perform`, which a crash turns into a `Failure`."""

    def close(self) -> None:
        """Stop whatever still runs."""


def sharing_groups(methods: Sequence[Method], alone: bool) -> list[tuple[Method, ...]]:
    """The neighbour rules go together, as do the methods of one sampler."""
    groups = defaultdict(list)
    for method in methods:
        shared = method.shares_work_as
        groups[shared if shared and not alone else method].append(method)
    return list(map(tuple, groups.values()))


def in_running_order(jobs: Sequence[Job]) -> list[Job]:
    """The largest go first, so that no core waits for one of them at the end.

    Before that comes one split of each cell, which shows early what fails and how long the rest
    will take. The smallest dataset leads with two, since its first pays for imports and compiling.
    """
    by_size = sorted(jobs, key=lambda job: -job.data.problem.rows.X.size)
    seen, turn = Counter[Any](), {}
    for job in by_size:
        seen[job.cell] += 1
        leads = job.data is by_size[-1].data and seen[job.cell] <= 2
        turn[job] = 0 if leads else min(seen[job.cell], 2)
    return sorted(by_size, key=turn.__getitem__)
