"""How much of a run is done, and how long the rest will take, judged by the jobs so far."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.runner.jobs import Attempt, Job

_OVERRUN = 1.3  # a job that is already late is given this many times what it has had


class Outlook(NamedTuple):
    share_done: float
    seconds_left: float | None  # None while some method's pace is unknown


class Forecast:
    def __init__(self, jobs: Sequence[Job]) -> None:
        self._count, self._finished, self._spent = len(jobs), 0, 0.0
        self._began: float | None = None
        self._job_size = {job.cell: job.size for job in jobs}
        self._waiting = Counter[Any]()  # the size of the jobs yet to start, by cell
        for job in jobs:
            self._waiting[job.cell] += job.size
        self._pace: dict[Any, float] = {}  # seconds for a unit of size, by cell
        self._running: dict[Job, list[Attempt]] = {}
        self._lock = threading.Lock()

    @contextmanager
    def running(self, job: Job) -> Iterator[list[Attempt]]:
        """Gives the list in which to put each attempt at the job."""
        with self._lock:
            self._waiting[job.cell] -= job.size
            attempts = self._running[job] = []
            self._began = self._began or time.monotonic()
        yield attempts
        with self._lock:
            seconds = _seconds(self._running.pop(job))
            self._pace[job.cell] = seconds / job.size
            self._spent += seconds
            self._finished += 1

    def outlook(self) -> Outlook:
        with self._lock:
            paces, waiting = dict(self._pace), +self._waiting
            running = {job: attempts.copy() for job, attempts in self._running.items() if attempts}
            spent, finished = self._spent, self._finished
        under_way = {}  # the seconds that each has had, and those that it should need in all
        for job, attempts in running.items():
            had, expected = _seconds(attempts), attempts[-1].expected_seconds()
            if expected:
                paces.setdefault(job.cell, expected / job.size)
            under_way[job] = had, expected
        paces = self._with_guesses(paces)

        rests, shares = [], 0.0
        for job, (had, expected) in under_way.items():
            spent += had
            if total := expected or paces.get(job.cell, 0) * job.size:
                total = total if total > had else had * _OVERRUN
                rests.append(total - had)
                shares += had / total
        if (
            len(rests) < len(running)
            or waiting.keys() - paces.keys()
            or not (spent and self._began)
        ):
            return Outlook((finished + shares) / self._count, None)
        left = sum(rests) + sum(size * paces[cell] for cell, size in waiting.items())
        at_once = min(spent / (time.monotonic() - self._began), max(1, self._count - finished))
        return Outlook(spent / (spent + left), max([left / max(1, at_once), *rests]))

    def _with_guesses(self, paces: dict[Any, float]) -> dict[Any, float]:
        """A cell takes its pace from the same methods on a smaller dataset and a larger one."""
        measured = defaultdict(list)
        for cell, pace in paces.items():
            measured[cell[1]].append((self._job_size[cell], max(pace, 1e-12)))
        curves = {methods: np.log(sorted(points)).T for methods, points in measured.items()}
        guesses = {}
        for cell, size in self._job_size.items():
            if cell not in paces and cell[1] in curves:
                sizes, known = curves[cell[1]]
                if sizes[0] <= np.log(size) <= sizes[-1]:
                    guesses[cell] = float(np.exp(np.interp(np.log(size), sizes, known)))
        return paces | guesses


def _seconds(attempts: list[Attempt]) -> float:
    """Since the first of them began."""
    return max((attempt.seconds for attempt in attempts), default=0)
