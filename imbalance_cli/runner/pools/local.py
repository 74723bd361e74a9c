"""This machine's cores: threads for the neighbour rules, processes for what can hang or crash."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

from threadpoolctl import threadpool_limits

from imbalance_cli.evaluation.nested import Outcome
from imbalance_cli.runner.pools.processes import Processes
from imbalance_cli.runner.tasks import Failure, Job, Work, describe, perform

_WORK_FOR_THREADS = 15_000_000  # rows² × features; below it, threads only pass the GIL around


class LocalPool:
    def __init__(self, jobs: int, timed: bool) -> None:
        self.jobs, self.timed = jobs, timed
        self._threads = ThreadPoolExecutor(jobs)
        self._processes = Processes()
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
        self._processes.close()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._limits.restore_original_limits()

    def _run(self, job: Job) -> list[Outcome] | Failure:
        task = job.task
        work = Work(task.study.problem, task.split, task.methods, job.threads)
        if all(method.cannot_hang for method in task.methods) and not self.timed:
            tiny = len(task.split.train) * task.study.problem.rows.X.size < _WORK_FOR_THREADS
            with self._turn if tiny else nullcontext():
                return perform(work)
        stopped = threading.Event()
        job.stop = stopped.set
        return self._processes.perform(work, self.timed, job.begin, stopped.is_set)
