"""This machine's cores: threads for the neighbour rules, processes for what can hang or crash."""

import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from threadpoolctl import threadpool_limits

from imbalance_cli.runner.jobs import Attempt
from imbalance_cli.runner.pools.processes import Processes
from imbalance_cli.runner.work import Work, expected_seconds
from imbalance_cli.threads import Loop

_WORK_FOR_THREADS = 15_000_000  # rows² × features; below it, threads only pass the GIL around


class LocalPool:
    def __init__(self, cores: int) -> None:
        self.cores = cores
        self.threads = max(2, cores)  # with one, joblib would work in the thread that hears Ctrl-C
        self._slots = threading.Semaphore(cores)
        self._processes = Processes()
        self._turn = threading.Lock()
        self._limits = threadpool_limits(1)

    def slot(self) -> AbstractContextManager[Any]:
        return self._slots

    def perform(self, work: Work, attempt: Attempt) -> Any:
        timed = work.limited or work.measured
        # A final fit has no other work to protect, and a process would hold the table twice.
        alone = work.split is None and all(method.thread_safe for method in work.methods)
        if (alone or all(method.cannot_hang for method in work.methods)) and not timed:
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

    def _in_thread(self, work: Work, attempt: Attempt) -> Any:
        def begin(whole: Loop) -> None:
            attempt.begin()
            attempt.expected_seconds = lambda: expected_seconds(whole)

        tiny = attempt.job.size * len(work.problem.rows) < _WORK_FOR_THREADS
        with self._turn if tiny else nullcontext():
            return work.perform(begin)
