"""The workers of a Dask cluster. They share no disk with us, so everything travels with a task."""

import multiprocessing
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

from imbalance_cli.errors import InputError
from imbalance_cli.evaluation.nested import Outcome
from imbalance_cli.runner.cache import code_digest
from imbalance_cli.runner.datasets import PlannedDataset
from imbalance_cli.runner.pools.processes import Processes
from imbalance_cli.runner.tasks import Failure, Job, Work

_CONNECT_SECONDS = 5
_SAME_CODE = "install the same imbx and libraries on the cluster as here"


class ClusterPool:
    def __init__(self, address: str, timed: bool, notify: Callable[[str], None]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--cluster needs Dask; run `pip install 'imbx[cluster]'`") from None
        try:
            self.client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError):
            remedy = "start one with `dask scheduler`, and give its address as tcp://HOST:PORT"
            raise InputError(f"no Dask scheduler answers at {address}; {remedy}") from None
        self.address, self.timed = address, timed
        self._problems: dict[Any, Any] = {}
        self._jobs: dict[str, Job] = {}
        # A job's time counts from when its worker says so, not while it waits in Dask's queues.
        self._topic = f"imbx-{self.client.id}"
        self.client.subscribe_topic(self._topic, self._on_begin)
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
        task, key = job.task, f"imbx-{uuid4().hex}"
        self._jobs[key] = job
        work = self._problem_of(task.study), task.split, task.methods
        terms = self.timed, code_digest(), self._topic
        future = self.client.submit(_perform_there, *work, *terms, key=key)
        job.stop = future.cancel
        future.add_done_callback(lambda done: job.report(self._jobs.pop(key), _result(done)))

    def close(self) -> None:
        self.client.close(timeout=2)

    def _problem_of(self, study: PlannedDataset) -> Any:
        """A task, not `scatter`: the scheduler keeps it, so it outlives the workers that die."""
        if study not in self._problems or self._problems[study].status == "error":
            with warnings.catch_warnings(action="ignore"):  # Dask frowns at large tasks
                self._problems[study] = self.client.submit(_hold, study.problem, pure=False)
        return self._problems[study]

    def _on_begin(self, event: tuple[float, str]) -> None:
        if job := self._jobs.get(event[1]):
            job.begin()


class _WorkerProcesses(Processes):
    """Kept among a Dask worker's plug-ins, so that they last from task to task and end with it."""

    def teardown(self, worker: Any) -> None:
        self.close()


def _hold(value: Any) -> Any:
    return value


def _perform_there(
    problem: Any, split: Any, methods: Any, timed: bool, digest: str, topic: str
) -> list[Outcome] | Failure:
    """In a child process: Dask cannot stop a task, and blames a crash on all of a worker's."""
    from distributed import get_worker

    if digest != code_digest():
        return Failure(f"a worker runs other code; {_SAME_CODE}")
    # A Dask worker is a daemon, which may have no children lest it orphan them. Ours die with it.
    multiprocessing.current_process().daemon = False
    worker: Any = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    begin = partial(worker.log_event, topic, task.key)
    processes: Processes = worker.plugins.setdefault("imbx", _WorkerProcesses())
    work = Work(problem, split, methods, threads=1)
    return processes.perform(work, timed, begin, lambda: task.state == "cancelled")


def _result(future: Any) -> list[Outcome] | Failure:
    try:
        result: list[Outcome] | Failure = future.result()
    except ImportError as error:
        return Failure(f"{error} on a worker; {_SAME_CODE}")
    except BaseException as error:
        return Failure(f"Dask lost the task ({type(error).__name__})", crashed=True)
    return result
