"""This machine's cores: threads for the neighbour rules, processes for what can hang or crash."""

import os
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from imbalance_cli.evaluation.folds import Problem
from imbalance_cli.evaluation.nested import Outcome, fit
from imbalance_cli.methods.method import Method
from imbalance_cli.runner.tasks import Failure, Job, describe, perform, silence_solvers

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1"
    for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1"}
_WORK_FOR_THREADS = 15_000_000  # rows² × features; below it, threads only pass the GIL around


class LocalPool:
    """Each process is a joblib executor of its own, so that a crash or a kill hits one job."""

    def __init__(self, jobs: int, timed: bool) -> None:
        self.jobs, self.timed = jobs, timed
        self._threads = ThreadPoolExecutor(jobs)
        self._idle: list[Any] = []
        self._all: list[Any] = []
        self._lock, self._closed = threading.Lock(), False
        self._turn = threading.Lock()
        self._limits = threadpool_limits(1)

    def capacity(self) -> int:
        return self.jobs

    def start(self, job: Job) -> None:
        def run() -> None:
            try:
                job.report(job, self._run(job))
            except Exception as error:
                job.report(job, Failure(describe(error), crashed=True))

        self._threads.submit(run)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._all:
            process.shutdown(kill_workers=True)
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._limits.restore_original_limits()

    def _run(self, job: Job) -> list[Outcome] | Failure:
        task = job.task
        work = task.study.problem, task.split, task.methods, job.threads
        if all(method.quick for method in task.methods) and not self.timed:
            tiny = len(task.split.train) * task.study.problem.X.size < _WORK_FOR_THREADS
            with self._turn if tiny else nullcontext():
                return perform(*work)
        process = self._take_process()
        try:
            if self.timed:
                process.submit(_warm_up, task.methods).result()
            job.stop = lambda: process.shutdown(kill_workers=True)
            job.started = time.monotonic()
            result: list[Outcome] | Failure = process.submit(perform, *work).result()
        except Exception as error:
            process.shutdown(kill_workers=True)
            return Failure(f"its worker process died ({type(error).__name__})", crashed=True)
        self._idle.append(process)
        return result

    def _take_process(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        with self._lock:
            if self._closed:
                raise RuntimeError("the run has stopped")
            if self._idle:
                return self._idle.pop()
            process = ProcessPoolExecutor(
                1, initializer=_become_worker, initargs=(os.getpid(),), env=_ONE_THREAD
            )
            self._all.append(process)
            return process


def _become_worker(parent: int) -> None:
    def die_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    os.dup2(2, 1)  # what a plug-in prints is no result
    silence_solvers()


_warm: set[str] = set()


def _warm_up(methods: Sequence[Method]) -> None:
    """Import and compile now, so that a time limit counts only the method's own work."""
    for method in methods:
        if method.spelling not in _warm:
            _warm.add(method.spelling)
            with suppress(Exception):
                if method.thread_safe:
                    X, y = np.random.default_rng(0).random((30, 2)), np.arange(30) < 10
                    fit(Problem(X, y, np.zeros(2, bool)), method.at_first_point()).predict(X)
                else:
                    import imblearn  # noqa: F401  (and with it, most of scikit-learn)
