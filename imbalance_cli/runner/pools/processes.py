"""Child processes for work that can hang or crash, on this machine or on a cluster's worker."""

import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from typing import Any

import numpy as np

from imbalance_cli.evaluation.nested import Outcome, fit
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.method import Method
from imbalance_cli.rows import Rows
from imbalance_cli.runner.tasks import Failure, Work, perform, silence_solvers

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1"
    for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


class Processes:
    """Each process is a joblib executor of its own, so that a crash or a kill hits one job."""

    def __init__(self) -> None:
        self._idle: list[Any] = []
        self._all: set[Any] = set()
        self._lock, self._closed = threading.Lock(), False

    def perform(
        self, work: Work, timed: bool, begin: Callable[[], Any], unwanted: Callable[[], bool]
    ) -> list[Outcome] | Failure:
        """Calls `begin` as the work itself starts, and kills it once it is `unwanted`."""
        process = self._take()
        try:
            if timed:
                _answer(process.submit(_warm_up, work.methods), unwanted)
            begin()
            result: list[Outcome] | Failure = _answer(process.submit(perform, work), unwanted)
        except Exception as error:
            process.shutdown(kill_workers=True)
            with self._lock:
                self._all.discard(process)
            result = Failure(f"its worker process died ({type(error).__name__})", crashed=True)
        else:
            self._idle.append(process)
        return result

    def close(self) -> None:
        with self._lock:
            processes = self._all
            self._closed, self._all, self._idle = True, set(), []
        for process in processes:
            process.shutdown(kill_workers=True)

    def _take(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        with self._lock:
            if self._closed:
                raise RuntimeError("the run has stopped")
            if self._idle:
                return self._idle.pop()
            process = ProcessPoolExecutor(
                1, initializer=_become_worker, initargs=(os.getpid(),), env=_ONE_THREAD
            )
            self._all.add(process)
            return process


def _answer(future: Any, unwanted: Callable[[], bool]) -> Any:
    while not wait([future], timeout=0.1).done:
        if unwanted():
            raise InterruptedError
    return future.result()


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
                    fit(Problem(Rows(X, y)), method.at_first_point()).predict(Rows(X))
                else:
                    import imblearn  # noqa: F401  (and with it, most of scikit-learn)
