"""For `run --pdb`: one job at a time in the main thread, and the debugger at the first error."""

import bdb
import pdb
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from threadpoolctl import threadpool_limits

from imbalance_cli.errors import WorkFailed
from imbalance_cli.runner.failures import Failure
from imbalance_cli.runner.jobs import Attempt
from imbalance_cli.runner.work import Work, silence_solvers


class DebuggerPool:
    cores = threads = 1

    def slot(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def perform(self, work: Work, attempt: Attempt) -> Any:
        silence_solvers()
        try:
            with threadpool_limits(1):
                return work.perform_or_raise(lambda whole: None)
        except bdb.BdbQuit:
            raise WorkFailed("stopped in the debugger") from None
        except Exception as error:
            failure = Failure.of(error)
            print(failure.traceback, file=sys.stderr, flush=True)
            pdb.post_mortem(error.__traceback__)
            names = ", ".join(method.name for method in work.methods)
            raise WorkFailed(f"{names} on {attempt.job.data.name}: {failure.reason}") from None

    def close(self) -> None:
        pass
