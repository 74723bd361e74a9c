"""The workers of a Dask cluster. They share no disk with us, so everything travels with a task."""

import time
import warnings
from collections.abc import Callable
from typing import Any

from threadpoolctl import threadpool_limits

from imbalance_cli.errors import InputError
from imbalance_cli.evaluation.nested import Outcome
from imbalance_cli.runner.cache import code_digest
from imbalance_cli.runner.tasks import Failure, Job, perform, silence_solvers

_CONNECT_SECONDS = 5
_SAME_CODE = "install the same imbx and libraries on the cluster as here"


class ClusterPool:
    def __init__(self, address: str, notify: Callable[[str], None]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--cluster needs Dask; run `pip install 'imbx[cluster]'`") from None
        try:
            self.client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError):
            remedy = "start one with `dask scheduler`, and give its address as tcp://HOST:PORT"
            raise InputError(f"no Dask scheduler answers at {address}; {remedy}") from None
        self.address = address
        self._problems: dict[Any, Any] = {}
        self._counted = -float("inf"), 0
        if not self.capacity():
            notify(f"Waiting for workers to join {address}.")

    def capacity(self) -> int:
        when, threads = self._counted
        if time.monotonic() - when > 1:
            try:
                threads = sum(self.client.sync(self._count, callback_timeout=30).values())
            except Exception:
                raise InputError(
                    f"lost the scheduler at {self.address}; run again to resume"
                ) from None
            self._counted = time.monotonic(), threads
        return threads

    async def _count(self) -> Any:
        return await self.client.nthreads()

    def start(self, job: Job) -> None:
        task = job.task
        if task.study not in self._problems:
            # A task, not `scatter`: the scheduler keeps it, so it outlives the workers that die.
            with warnings.catch_warnings(action="ignore"):  # Dask frowns at large tasks
                self._problems[task.study] = self.client.submit(
                    _hold, task.study.problem, pure=False
                )
        work = self._problems[task.study], task.split, task.methods, code_digest()
        future = self.client.submit(_perform_there, *work, pure=False)
        job.started, job.stop = time.monotonic(), future.cancel
        future.add_done_callback(lambda done: job.report(job, _result(done)))

    def close(self) -> None:
        self.client.close(timeout=2)


def _hold(value: Any) -> Any:
    return value


def _perform_there(problem: Any, split: Any, methods: Any, digest: str) -> list[Outcome] | Failure:
    if digest != code_digest():
        return Failure(f"a worker runs other code; {_SAME_CODE}")
    silence_solvers()
    threadpool_limits(1)
    return perform(problem, split, methods, 1)


def _result(future: Any) -> list[Outcome] | Failure:
    from distributed import KilledWorker

    try:
        result: list[Outcome] | Failure = future.result()
    except KilledWorker:  # the scheduler has already tried it on other workers
        return Failure("it killed every Dask worker that ran it")
    except ImportError as error:
        return Failure(f"{error} on a worker; {_SAME_CODE}")
    except BaseException as error:
        return Failure(f"Dask lost the task ({type(error).__name__})", crashed=True)
    return result
