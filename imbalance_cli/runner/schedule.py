"""Feeding tasks to a pool, so that an error, a crash or a slow method costs only its own cell."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from queue import Empty, SimpleQueue

from imbalance_cli.evaluation.nested import Outcome
from imbalance_cli.methods.method import Method
from imbalance_cli.runner.datasets import PlannedDataset
from imbalance_cli.runner.tasks import Failure, Job, Pool, Task
from imbalance_cli.threads import share

MAX_CRASHES = 3  # of one method on one split

Finished = tuple[Task, list[Outcome] | Failure]


def sharing_groups(methods: Sequence[Method], timed: bool) -> list[tuple[Method, ...]]:
    """The neighbour rules go together, as do the methods of one sampler; unless each is timed."""
    groups = defaultdict(list)
    for method in methods:
        shared = method.shares_work_as
        groups[shared if shared and not timed else method].append(method)
    return list(map(tuple, groups.values()))


def schedule(tasks: Sequence[Task], pool: Pool, time_limit: float | None) -> Iterator[Finished]:
    """Each task's result as it arrives. A group that fails is tried again, one method at a time."""
    waiting, started = deque(tasks), 0
    running: set[Job] = set()
    reports: SimpleQueue[tuple[Job, list[Outcome] | Failure]] = SimpleQueue()
    clock = _CellClock(time_limit)

    while waiting or running:
        capacity = pool.capacity()
        while waiting and len(running) < capacity:
            task = waiting.popleft()
            if clock.is_over(task, running):
                yield task, clock.failure
                continue
            job = Job(
                task, lambda *report: reports.put(report), share(started, len(tasks), capacity)
            )
            started += 1
            running.add(job)
            pool.start(job)

        for job in [job for job in running if job.started and clock.is_over(job.task, running)]:
            job.stop()
            running.remove(job)
            clock.charge(job)
            yield job.task, clock.failure
        try:
            job, result = reports.get(timeout=0.1)
        except Empty:
            continue
        if job not in running:
            continue
        running.remove(job)
        clock.charge(job)
        task = job.task
        if isinstance(result, Failure) and len(task.methods) > 1:
            waiting.extendleft(replace(task, methods=(method,)) for method in task.methods)
        elif isinstance(result, Failure) and result.crashed and task.crashes + 1 < MAX_CRASHES:
            waiting.appendleft(replace(task, crashes=task.crashes + 1))
        else:
            yield task, result


class _CellClock:
    """The seconds that each method has had on each dataset, summed over its splits."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.spent: dict[tuple[PlannedDataset, Method], float] = defaultdict(float)
        self.failure = Failure(f"stopped at the time limit of {limit or 0:g} s")

    def charge(self, job: Job) -> None:
        self.spent[_cell(job.task)] += _elapsed(job)

    def is_over(self, task: Task, running: set[Job]) -> bool:
        if self.limit is None:
            return False
        under_way = sum(_elapsed(job) for job in running if _cell(job.task) == _cell(task))
        return self.spent[_cell(task)] + under_way > self.limit


def _cell(task: Task) -> tuple[PlannedDataset, Method]:
    return task.study, task.methods[0]


def _elapsed(job: Job) -> float:
    return 0 if job.started is None else time.monotonic() - job.started
