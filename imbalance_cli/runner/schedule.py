"""Feeding jobs to a pool, so that an error, a crash or a slow method costs only its own cell."""

import warnings
from collections import defaultdict, deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any

from joblib import Parallel, delayed

from imbalance_cli.runner.failures import Failure
from imbalance_cli.runner.forecast import Forecast
from imbalance_cli.runner.jobs import Attempt, Job, Pool
from imbalance_cli.runner.work import Work
from imbalance_cli.threads import every, threads_for

MAX_CRASHES = 3  # of one method on one split
_CLOCK_SECONDS = 0.1  # by which a cell may overrun its time limit

Finished = tuple[Job, Any]  # with what `Work.perform` gave


class Schedule:
    def __init__(
        self, jobs: Sequence[Job], pool: Pool, time_limit: float | None, measured: bool
    ) -> None:
        """`time_limit` is for each cell. If `measured`, the jobs' seconds are a metric."""
        self.pool, self.time_limit, self.measured = pool, time_limit, measured
        self.forecast = Forecast(jobs)
        self._count, self._waiting = len(jobs), deque(enumerate(jobs))
        self._running: set[Attempt] = set()
        self._spent: dict[Any, list[float]] = defaultdict(list)  # seconds, by cell
        self._stopped: set[Attempt] = set()

    def results(self) -> Generator[Finished, None, None]:
        """Each as it arrives."""
        threads = min(self.pool.threads, self._count + 1)
        parallel = Parallel(
            threads, "threading", return_as="generator_unordered", pre_dispatch="all", batch_size=1
        )
        turns = parallel(delayed(self._take_turn)() for _ in range(self._count))
        try:
            with every(_CLOCK_SECONDS, self._stop_late_cells):
                for finished in turns:
                    yield from finished
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib counts the jobs left undone
                turns.close()

    def _take_turn(self) -> list[Finished]:
        with self.pool.slot():
            position, job = self._waiting.popleft()
            threads = 1 if self.measured else threads_for(position, self._count, self.pool.cores)
            with self.forecast.running(job) as attempts:
                return list(self._settle(job, threads, attempts))

    def _settle(self, job: Job, threads: int, attempts: list[Attempt]) -> Iterator[Finished]:
        """A group that fails is tried again, one method at a time."""
        for _ in range(MAX_CRASHES):
            attempts.append(attempt := Attempt(job))
            result = self._try(attempt, threads)
            if isinstance(result, Failure) and job.methods[1:]:
                for method in job.methods:
                    yield from self._settle(replace(job, methods=(method,)), threads, attempts)
                return
            if not (isinstance(result, Failure) and result.crashed):
                break
        yield job, result

    def _try(self, attempt: Attempt, threads: int) -> Any:
        job, limited = attempt.job, self.time_limit is not None
        if not self._is_late(job):
            work = Work(job.data.problem, job.split, job.methods, threads, limited, self.measured)
            self._running.add(attempt)
            result = self.pool.perform(work, attempt)
            self._running.remove(attempt)
            self._spent[job.cell].append(attempt.seconds)
            if attempt not in self._stopped:
                return result
        return Failure(f"stopped at the time limit of {self.time_limit:g} s")

    def _is_late(self, job: Job) -> bool:
        if self.time_limit is None:
            return False
        under_way = [each.seconds for each in self._running.copy() if each.job.cell == job.cell]
        return sum(self._spent[job.cell] + under_way) > self.time_limit

    def _stop_late_cells(self) -> None:
        for attempt in self._running - self._stopped:
            if attempt.started and self._is_late(attempt.job):
                self._stopped.add(attempt)
                attempt.stop()
