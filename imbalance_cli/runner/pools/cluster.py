"""The workers of a Dask cluster. They share no disk with us, so everything travels with a job."""

import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any
from uuid import uuid4

from imbalance_cli.errors import InputError, Notify
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.runner.cache import code_digest
from imbalance_cli.runner.failures import Failure
from imbalance_cli.runner.jobs import Attempt
from imbalance_cli.runner.pools.processes import Processes
from imbalance_cli.runner.work import Work
from imbalance_cli.threads import every

_CONNECT_SECONDS = 5
_SECONDS_PER_COUNT = 1  # of the cluster's threads
_SECONDS_PER_REMINDER = 60  # that it has none
_SAME_CODE = "install the same imbx and libraries on the cluster as here"


class ClusterPool:
    cores = 1  # for each job: a Dask thread stands for one core
    threads = 1000  # and so the most jobs under way

    def __init__(self, address: str, warn: Notify) -> None:
        self.address, self.warn, self.client = address, warn, _connect(address)
        self._problems: dict[Problem, Any] = {}
        self._attempts: dict[str, Attempt] = {}
        # A job's time counts from when its worker says so, not while it waits in Dask's queues.
        self._topic = f"imbx-{self.client.id}"
        self.client.subscribe_topic(self._topic, self._on_begin)
        self._room = threading.Condition()  # guards the next line
        self._under_way, self._capacity, self._lost = 0, 0, False
        self._reminded = -float("inf")
        self._count_threads()
        self._counting = ExitStack()
        self._counting.enter_context(every(_SECONDS_PER_COUNT, self._count_threads))

    @contextmanager
    def slot(self) -> Iterator[None]:
        """More jobs are sent than can run, since an adaptive cluster grows by those that wait."""
        with self._room:
            self._room.wait_for(lambda: self._lost or self._under_way <= 2 * self._capacity)
            self._under_way += 1
        try:
            yield
        finally:
            with self._room:
                self._under_way -= 1
                self._room.notify()

    def perform(self, work: Work, attempt: Attempt) -> Any:
        key = f"imbx-{uuid4().hex}"
        self._attempts[key] = attempt
        try:
            parts = self._sent(work.problem), replace(work, problem=None)  # type: ignore[arg-type]
            future = self.client.submit(_perform_there, *parts, code_digest(), self._topic, key=key)
            attempt.stop = future.cancel
            return future.result()
        except ImportError as error:
            return Failure(f"{error} on a worker; {_SAME_CODE}")
        except BaseException as error:
            if self._lost or self.client.status != "running":
                remedy = "run again to resume"
                raise InputError(f"lost the scheduler at {self.address}; {remedy}") from None
            return Failure(f"Dask lost the job ({type(error).__name__})", crashed=True)
        finally:
            del self._attempts[key]

    def close(self) -> None:
        self.client.close(timeout=2)
        self._counting.close()

    def _count_threads(self) -> None:
        async def count() -> Any:
            return await self.client.nthreads()

        try:
            capacity = sum(self.client.sync(count, callback_timeout=30).values())
        except BaseException:
            capacity, self._lost = 0, True
        with self._room:
            if self._lost or capacity > self._capacity:
                self._room.notify_all()
            self._capacity = capacity
        if (
            not (capacity or self._lost)
            and time.monotonic() > self._reminded + _SECONDS_PER_REMINDER
        ):
            self._reminded = time.monotonic()
            self.warn(f"Waiting for workers to join {self.address}.")

    def _sent(self, problem: Problem) -> Any:
        """A task, not `scatter`: the scheduler keeps it, so it outlives the workers that die."""
        with self._room:
            if problem not in self._problems or self._problems[problem].status == "error":
                with warnings.catch_warnings(action="ignore"):  # Dask frowns at large tasks
                    self._problems[problem] = self.client.submit(_hold, problem, pure=False)
            return self._problems[problem]

    def _on_begin(self, event: tuple[float, str]) -> None:
        if attempt := self._attempts.get(event[1]):
            attempt.begin()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--cluster needs Dask; run `pip install 'imbx[cluster]'`") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        remedy = "start one with `dask scheduler`, and give its address as tcp://HOST:PORT"
        raise InputError(f"no Dask scheduler answers at {address}; {remedy}") from None


class _WorkerProcesses(Processes):
    """Kept among a Dask worker's plug-ins, so that they last from job to job and end with it."""

    def teardown(self, worker: Any) -> None:
        self.close()


def _hold(value: Any) -> Any:
    return value


def _perform_there(problem: Problem, work: Work, digest: str, topic: str) -> Any:
    """In a child process: Dask cannot stop a task, and blames a crash on all of a worker's."""
    from distributed import get_worker

    if digest != code_digest():
        return Failure(f"a worker runs other code; {_SAME_CODE}")
    # Dask's manual has no way for a task to learn that it was cancelled, nor to add a plug-in to
    # its worker. The tests of a killed run and of a retired worker fail if these two change.
    worker: Any = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    processes: Processes = worker.plugins.setdefault("imbx", _WorkerProcesses())
    process = processes.take()
    try:
        with every(0.1, lambda: process.kill() if task.state == "cancelled" else None):
            whole = replace(work, problem=problem)
            return process.perform(whole, lambda: worker.log_event(topic, task.key))
    finally:
        processes.give_back(process)
