"""This machine's cores: worker processes, and threads for work that gains from sharing memory."""

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from threadpoolctl import threadpool_limits

from imbalance_cli.runner.jobs import Attempt, Job
from imbalance_cli.runner.pools.fork import can_fork
from imbalance_cli.runner.pools.processes import Processes
from imbalance_cli.runner.work import Work, expected_seconds, warm_up
from imbalance_cli.threads import Loop, limited_to

_WORK_FOR_THREADS = 15_000_000  # rows² × features; below it, threads only pass the GIL around
_ROWS_FOR_THREADS = 20_000  # from here on they beat forks, as they share the table and its search


class LocalPool:
    def __init__(self, cores: int, jobs: Sequence[Job]) -> None:
        self.cores = cores
        self.threads = max(2, cores)  # with one, joblib would work in the thread that hears Ctrl-C
        self._slots = threading.Semaphore(cores)
        self._turn = threading.Lock()
        self._limits = threadpool_limits(1)
        # The user's code gets a new interpreter, since it may hold what a fork would break.
        built_in = all(method.thread_safe for job in jobs for method in job.methods)
        self._forks = built_in and can_fork()
        apart = [job for job in jobs if self._forks and not self._stays_here(job)]
        with limited_to(1):
            for job in apart:  # once here, instead of once in each copy
                warm_up(job.data.problem, [method for method in job.methods if method.cannot_hang])
        held = [each for job in apart for each in (job.data.problem.rows, job.split, *job.methods)]
        self._processes = Processes(min(cores, len(apart)), held)

    def slot(self) -> AbstractContextManager[Any]:
        return self._slots

    def perform(self, work: Work, attempt: Attempt) -> Any:
        if self._stays_here(attempt.job) and not (work.limited or work.measured):
            return self._in_thread(work, attempt)
        process = self._processes.take()
        attempt.stop, attempt.expected_seconds = process.kill, lambda: process.expected_seconds
        try:
            return process.perform(work, attempt.begin)
        finally:
            self._processes.give_back(process)

    def close(self) -> None:
        self._processes.close()
        self._limits.restore_original_limits()

    def _stays_here(self, job: Job) -> bool:
        if job.split is None:  # it has no other work to protect, and need not hold the table twice
            return all(method.thread_safe for method in job.methods)
        # Small jobs are mostly Python, which only processes run side by side.
        small = len(job.data.problem.rows) < _ROWS_FOR_THREADS
        worth_a_fork = small and self._forks and self.cores > 1
        return all(method.cannot_hang for method in job.methods) and not worth_a_fork

    def _in_thread(self, work: Work, attempt: Attempt) -> Any:
        def begin(whole: Loop) -> None:
            attempt.begin()
            attempt.expected_seconds = lambda: expected_seconds(whole)

        tiny = attempt.job.size * len(work.problem.rows) < _WORK_FOR_THREADS
        with self._turn if tiny else nullcontext():
            return work.perform(begin)
