"""Running what a plan still lacks, and writing its record."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from imbalance_cli.errors import Notify, WorkFailed
from imbalance_cli.evaluation.nested import Fitted
from imbalance_cli.methods.external.provenance import unchanged
from imbalance_cli.methods.method import Method
from imbalance_cli.results.combine import keep_rest
from imbalance_cli.results.record import Record
from imbalance_cli.results.store import MANIFEST, read_record
from imbalance_cli.runner.cache import Cache, keys_of
from imbalance_cli.runner.datasets import PlannedDataset
from imbalance_cli.runner.failures import Failure
from imbalance_cli.runner.folder import CACHE, claim, make_cache_folder, owners_of, replace_record
from imbalance_cli.runner.jobs import Job, Pool, in_running_order, sharing_groups
from imbalance_cli.runner.plan import Plan
from imbalance_cli.runner.pools.local import LocalPool
from imbalance_cli.runner.progress import showing_progress
from imbalance_cli.runner.record import Results, make_record
from imbalance_cli.runner.schedule import Finished, Schedule
from imbalance_cli.runner.work import silence_solvers
from imbalance_cli.threads import cores


@dataclass(frozen=True)
class Options:
    out: Path = Path("results")
    jobs: int | None = None  # by default, all cores
    fresh: bool = False
    cluster: str | None = None
    notify: Notify = lambda notice: None
    progress: bool = False
    debug: bool = False
    warn: Notify | None = None  # for what must be seen; by default, `notify`


def run(plan: Plan, options: Options) -> tuple[Record, Path]:
    """The experiment's record, and the folder to which it was written."""
    with claim(plan.source, options.out) as folder:
        owners, existed = owners_of(plan.source, folder), (folder / MANIFEST).exists()
        rest = read_record(folder, with_scores=True) if plan.whole and existed else None

        def record_of(results: Results, notify: Notify) -> Record:
            record = make_record(plan, results, owners, beside=rest)
            return keep_rest(rest, record, notify) if rest else record

        results: Results = {}
        if rest:
            record_of(results, lambda notice: None)  # it may refuse, so it does that first
        try:
            compute(plan, options, results)
        except KeyboardInterrupt:
            if not existed:  # part of a run never replaces a whole one
                replace_record(record_of(results, options.notify), folder)
            raise
        record = record_of(results, options.notify)
        replace_record(record, folder)
        return record, folder


def cross_validate(plan: Plan, options: Options) -> Record:
    """Like `run`, whose cache it shares, but it writes no record."""
    make_cache_folder(options.out)
    results: Results = {}
    compute(plan, options, results)
    return make_record(plan, results, [])


def fit_final(plan: Plan, data: PlannedDataset, method: Method, options: Options) -> Fitted:
    """Tune and fit on all rows."""
    silence_solvers()  # it may run in this process
    ((_, result),) = _perform([Job(data, None, (method,))], plan, options, f"fitting {method.name}")
    if isinstance(result, Failure):
        raise WorkFailed(f"{method.name} on {data.name}: {result.reason}")
    return result


def compute(plan: Plan, options: Options, results: Results) -> None:
    """Fill `results`, from the cache where it can, and keep each new one there as it arrives."""
    measured = plan.measures_time
    alone = measured or bool(plan.config.time_limit)
    with closing(Cache(options.out / CACHE / "work.sqlite", options.notify)) as cache:
        jobs = []
        for data in plan.datasets:
            for split in data.splits:
                keys = [] if options.fresh else keys_of(data, split, plan.methods, measured)
                for method, key in zip(plan.methods, keys, strict=False):
                    known = cache.get(key)
                    if known and unchanged(known.files_read, plan.source.base):
                        results[split, method] = known.outcome
                missing = [method for method in plan.methods if (split, method) not in results]
                jobs += [Job(data, split, group) for group in sharing_groups(missing, alone)]
        if results:
            total = len(results) + sum(len(job.methods) for job in jobs)
            options.notify(f"Reusing {len(results):,} of {total:,} results from the cache.")
        if not jobs:
            return

        with closing(_perform(in_running_order(jobs), plan, options, plan.config.name)) as finished:
            for job, found in finished:
                assert job.split
                if isinstance(found, Failure):
                    results[job.split, job.methods[0]] = found
                    continue
                keys = keys_of(job.data, job.split, job.methods, measured)
                cache.put(dict(zip(keys, found, strict=True)))
                for method, tested in zip(job.methods, found, strict=True):
                    results[job.split, method] = tested.outcome


def _perform(
    jobs: Sequence[Job], plan: Plan, options: Options, title: str
) -> Generator[Finished, None, None]:
    """Each job's result as it arrives. An error that comes again shows its traceback once."""
    warn, shown = options.warn or options.notify, {""}
    with ExitStack() as stack:
        pool = stack.enter_context(closing(_pool(jobs, options, warn)))
        schedule = Schedule(jobs, pool, plan.config.time_limit, plan.measures_time)
        if options.progress and not options.debug:
            stack.enter_context(showing_progress(title, schedule.forecast))
        for job, result in stack.enter_context(closing(schedule.results())):
            if isinstance(result, Failure) and result.calls not in shown:
                shown.add(result.calls)
                warn(f"{job.methods[0].name} failed on {job.data.name}:\n{result.traceback}")
            yield job, result


def _pool(jobs: Sequence[Job], options: Options, warn: Notify) -> Pool:
    if options.debug:
        from imbalance_cli.runner.pools.debugger import DebuggerPool

        return DebuggerPool()
    if options.cluster:
        from imbalance_cli.runner.pools.cluster import ClusterPool

        return ClusterPool(options.cluster, warn)
    return LocalPool(options.jobs or cores(), jobs)
