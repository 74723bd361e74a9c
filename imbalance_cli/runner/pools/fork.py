"""A worker that starts as a copy of this process, and so has nothing left to import or load."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Mapping

from imbalance_cli.runner.pools import worker


def can_fork() -> bool:
    """Another thread might hold a lock, which in the copy nobody would release."""
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return alone and sys.platform == "linux"  # macOS's own libraries do not survive it


class Fork:
    """It has as much of the interface of `subprocess.Popen` as `Process` uses."""

    def __init__(self, environment: Mapping[str, str], inherited: Mapping[int, object]) -> None:
        (requests, to_worker), (from_worker, answers) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(to_worker, "wb"), os.fdopen(from_worker, "rb")
        self._copy = multiprocessing.get_context("fork").Process(
            target=_become_worker, args=(requests, answers, environment, inherited), daemon=True
        )
        # Python counts the idle threads of BLAS and Arrow too, which do prepare for a fork.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._copy.start()
        os.close(requests)
        os.close(answers)
        self.pid, self.kill = self._copy.pid, self._copy.kill
        self._reaping = threading.Lock()  # of two threads that wait, only one would get the status

    def wait(self) -> None:
        with self._reaping:
            self._copy.join()

    def poll(self) -> int | None:
        with self._reaping:
            return self._copy.exitcode

    returncode = property(poll)


def _become_worker(
    requests: int, answers: int, environment: Mapping[str, str], inherited: Mapping[int, object]
) -> None:
    gc.freeze()  # the parent's objects are not ours to finalise
    gc.set_threshold(10_000)  # the command's is for imports, and would let dead models pile up
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.update(environment)
    os.dup2(requests, 0)
    os.dup2(answers, 1)
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # the folder's lock, and other workers' pipes
    worker.main(inherited)
