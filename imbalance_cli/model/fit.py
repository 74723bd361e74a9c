"""From a plan to one saved model: pick the dataset and the method, then fit on all rows."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from imbalance_cli.errors import InputError, WorkFailed, suggest
from imbalance_cli.evaluation.nested import Fitted, fit
from imbalance_cli.methods.external.plugins import OwnClassifier
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.resolve import plain_name
from imbalance_cli.model.saving import FORMAT, Header, save_model
from imbalance_cli.results.summary import Cell, summarise
from imbalance_cli.runner.cache import versions
from imbalance_cli.runner.folder import make_cache_folder
from imbalance_cli.runner.plan import Plan
from imbalance_cli.runner.run import Options, Results, compute, make_record
from imbalance_cli.runner.tasks import describe, silence_solvers
from imbalance_cli.threads import cores, limited_to


def narrow(plan: Plan, dataset: str | None, method: str | None) -> Plan:
    """The plan for one dataset, and for the named method or else for all of them."""
    studies = {study.dataset.name: study for study in plan.studies}
    if dataset is None and len(studies) > 1:
        raise InputError(
            f"{plan.source.path} has several datasets; add --dataset and {suggest('', studies)}"
        )
    if dataset is not None and dataset not in studies:
        raise InputError(
            f"{plan.source.path} has no dataset {dataset!r}; {suggest(dataset, studies)}"
        )
    study = plan.studies[0] if dataset is None else studies[dataset]
    return replace(
        plan, studies=[study], methods=[_named(plan, method)] if method else plan.methods
    )


def _named(plan: Plan, typed: str) -> Method:
    alike = [m for m in plan.methods if plain_name(typed) in map(plain_name, (m.name, m.spelling))]
    found = [m for m in plan.methods if m.name == typed] or alike
    if len(found) != 1:
        remedy = suggest(typed, [method.name for method in found or plan.methods])
        raise InputError(f"--method {typed!r} names no one method of {plan.source.path}; {remedy}")
    return found[0]


def best_method(plan: Plan, options: Options) -> tuple[Method, Cell]:
    """The best by cross-validation. It shares the cache of `run`, and writes no record."""
    make_cache_folder(options.out)
    results: Results = {}
    compute(plan, options, results)
    record = make_record(plan, results, [])
    (cells,) = summarise(record, plan.metrics[0]).rows.values()
    done = [(method, cell) for method, cell in zip(plan.methods, cells, strict=True) if cell.done]
    if not done:
        raise WorkFailed("\n".join(record.failures))
    for failure in record.failures:
        options.notify(f"Passed over {failure}")
    return max(done, key=lambda pair: pair[1].mean)


def fit_and_save(
    plan: Plan, method: Method, path: Path, jobs: int | None
) -> tuple[Fitted, list[str]]:
    """The model, and the names to trust when it is loaded."""
    (study,) = plan.studies
    silence_solvers()

    def work() -> Fitted:
        with threadpool_limits(1), limited_to((jobs or cores()) if method.thread_safe else 1):
            return fit(study.problem, method)

    try:
        # In a thread of its own, since Ctrl-C cannot break into libsvm, but can into a wait.
        fitted = ThreadPoolExecutor(1).submit(work).result()
    except Exception as error:
        raise WorkFailed(f"{method.name} on {study.dataset.name}: {describe(error)}") from error
    data = study.dataset
    own = method.spelling.split("+")[-1] if isinstance(method.classifier, OwnClassifier) else None
    labels = data.rows.classes[1], data.rows.classes[0]
    header = Header(FORMAT, method.name, *labels, data.rows.columns, data.layout, versions(), own)
    return fitted, save_model(path, header, fitted)
