"""Worker processes, for work that can hang or crash.

joblib can neither stop one job nor tell which job crashed, so each job has a process to itself.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from imbalance_cli.runner.failures import Failure
from imbalance_cli.runner.pools import worker
from imbalance_cli.runner.pools.fork import Fork
from imbalance_cli.runner.work import Work

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1", "LOKY_MAX_CPU_COUNT": "1"}


def _new_interpreter() -> subprocess.Popen[bytes]:
    same_imports = os.pathsep.join(str(path or ".") for path in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", worker.__name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_THREAD | {"NUMBA_NUM_THREADS": "1", "PYTHONPATH": same_imports},
        start_new_session=True,
    )


class Process:
    """Our end of the pipes to a `worker`."""

    def __init__(self, inherited: Mapping[int, object] | None = None) -> None:
        """With `inherited`, it is a fork, which has those objects and is not sent them."""
        self._child: Any = Fork(_ONE_THREAD, inherited) if inherited else _new_interpreter()
        self._inherited = inherited or {}
        self.expected_seconds: float | None = None

    def perform(self, work: Work, begin: Callable[[], object]) -> Any:
        self.expected_seconds = None
        try:
            request = worker.pickled(work, self._inherited)
        except Exception as error:
            return Failure.of(error)
        try:
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()
            while True:
                kind, value = pickle.load(self._child.stdout)
                if kind == "done":
                    return value
                if kind == "begun":
                    begin()
                self.expected_seconds = value
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.close()
            return Failure(f"its worker process died ({self._cause})", crashed=True)

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    @property
    def _cause(self) -> str:
        status = self._child.returncode
        return str(signal.strsignal(-status)) if status < 0 else f"exit status {status}"

    def kill(self) -> None:
        """With any process that the user's code started."""
        if self._child.returncode is None:
            with suppress(OSError):
                if sys.platform != "win32":
                    os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()  # a fork may be too young to lead its group
            self._child.wait()

    def close(self) -> None:
        self.kill()
        for pipe in (self._child.stdin, self._child.stdout):
            with suppress(OSError):
                pipe.close()


class Processes:
    """As many as are in use at once. Each lasts from job to job."""

    def __init__(self, forks: int = 0, held: Sequence[object] = ()) -> None:
        """The first `forks` start now, as copies of this process with the objects `held`."""
        inherited = {id(each): each for each in held}
        self._idle = [Process(inherited) for _ in range(forks)]
        self._all = set(self._idle)
        self._lock, self._closed = threading.Lock(), False

    def take(self) -> Process:
        with self._lock:
            if self._closed:
                raise RuntimeError("the run has stopped")
            while self._idle:
                if (process := self._idle.pop()).alive:
                    return process
                self._all.remove(process)
                process.close()
            self._all.add(process := Process())
            return process

    def give_back(self, process: Process) -> None:
        self._idle.append(process)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._all:
            process.kill()
        for process in self._idle:
            process.close()
