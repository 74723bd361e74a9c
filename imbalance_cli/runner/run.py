"""Running what a plan still lacks, and writing its record."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from imbalance_cli.report.tables import render
from imbalance_cli.results.record import (
    Record,
)
from imbalance_cli.results.store import MANIFEST, write_record
from imbalance_cli.results.summary import summarise
from imbalance_cli.runner.cache import Cache, keys_of
from imbalance_cli.runner.folder import CACHE, claim, owners_of
from imbalance_cli.runner.plan import Plan
from imbalance_cli.runner.pools.local import LocalPool
from imbalance_cli.runner.progress import progress
from imbalance_cli.runner.record import Results, make_record
from imbalance_cli.runner.schedule import schedule, sharing_groups
from imbalance_cli.runner.tasks import Failure, Pool, Task
from imbalance_cli.threads import cores


@dataclass(frozen=True)
class Options:
    out: Path = Path("results")
    jobs: int | None = None  # by default, all cores
    fresh: bool = False
    cluster: str | None = None
    notify: Callable[[str], None] = lambda notice: None
    progress: bool = False


def run(plan: Plan, options: Options) -> tuple[Record, Path]:
    """The experiment's record, and the folder to which it was written."""
    with claim(plan.source, options.out) as folder:

        def write(results: Results) -> Record:
            record = make_record(plan, results, owners_of(plan.source, folder))
            write_record(record, folder, render(summarise(record, plan.metrics[0]), "markdown"))
            return record

        results: Results = {}
        try:
            compute(plan, options, results)
        except KeyboardInterrupt:
            if not (folder / MANIFEST).exists():  # part of a run never replaces a whole one
                write(results)
            raise
        return write(results), folder


def compute(plan: Plan, options: Options, results: Results) -> None:
    """Fill `results`, from the cache where it can, and keep each new one there as it arrives."""
    notify, limit = options.notify, plan.config.time_limit
    with closing(Cache(options.out / CACHE / "work.sqlite", notify)) as cache:
        tasks = []
        # The largest go first, so that no core waits for one of them at the end.
        for study in sorted(plan.datasets, key=lambda study: -study.problem.rows.X.size):
            for split in study.splits:
                keys = [] if options.fresh else keys_of(study, split, plan.methods)
                for method, key in zip(plan.methods, keys, strict=False):
                    if known := cache.get(key):
                        results[split, method] = known
                missing = [method for method in plan.methods if (split, method) not in results]
                tasks += [
                    Task(study, split, group) for group in sharing_groups(missing, bool(limit))
                ]
        if results:
            total = len(results) + sum(len(task.methods) for task in tasks)
            notify(f"Reusing {len(results):,} of {total:,} results from the cache.")
        if not tasks:
            return

        with (
            closing(_pool(options, bool(limit), notify)) as pool,
            progress(plan.config.name, sum(map(_size, tasks)), options.progress) as advance,
        ):
            for task, found in schedule(tasks, pool, limit):
                if isinstance(found, Failure):
                    results[task.split, task.methods[0]] = found
                else:
                    keys = keys_of(task.study, task.split, task.methods)
                    cache.put(dict(zip(keys, found, strict=True)))
                    results.update(zip([(task.split, m) for m in task.methods], found, strict=True))
                advance(_size(task))


def _size(task: Task) -> int:
    return len(task.split.train) * len(task.methods)


def _pool(options: Options, timed: bool, notify: Callable[[str], None]) -> Pool:
    if options.cluster is None:
        return LocalPool(options.jobs or cores(), timed)
    from imbalance_cli.runner.pools.cluster import ClusterPool

    return ClusterPool(options.cluster, timed, notify)
