"""`imbx run`, `list` and `schema`."""

import json
import os
import signal
from pathlib import Path

import click

from imbalance_cli.cli.common import CONFIG, JOBS, OUT, notify


@click.command()
@CONFIG
@OUT
@JOBS
@click.option("--fresh", is_flag=True, help="Ignore earlier work.")
@click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--methods", multiple=True, metavar="PATTERN", help="Run only these methods.")
@click.option("--datasets", multiple=True, metavar="PATTERN", help="Run only these datasets.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", help="In place of cv.seed.")
@click.option("--pdb", is_flag=True, help="Run in one process, and debug the first error.")
def run(
    config: str,
    out: Path,
    jobs: int | None,
    fresh: bool,
    cluster: str | None,
    methods: tuple[str, ...],
    datasets: tuple[str, ...],
    seed: int | None,
    pdb: bool,
) -> None:
    """Run an experiment and print its table.

    CONFIG is a YAML file, or the name of a bundled config. Finished work is kept as it arrives,
    so a second run computes only what is new. With --methods or --datasets, the rest of the record
    is kept.

    \b
    Examples:
      imbx run paper
      imbx run configs/svm.yaml --jobs 4 --fresh
      imbx run samplers --methods 'SMOTE+*' --datasets wine,glass
    """
    if pdb and cluster:
        raise click.UsageError("--pdb runs in this process; remove it, or --cluster")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy starts threads that nothing will use
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    from imbalance_cli.config.load import load_config
    from imbalance_cli.geometry.compiled import start_without_scipy
    from imbalance_cli.report.tables import render
    from imbalance_cli.results.summary import summarise
    from imbalance_cli.runner import run as runner
    from imbalance_cli.runner.plan import make_plan
    from imbalance_cli.runner.record import part_run

    start_without_scipy()
    plan = make_plan(load_config(config).with_seed(seed)).only(methods, datasets)
    for notice in plan.notices:
        notify(notice)
    record, folder = runner.run(
        plan, runner.Options(out, jobs, fresh, cluster, notify, progress=True, debug=pdb)
    )
    click.echo(render(summarise(record, plan.metrics[0]), "text"), nl=False)
    noted = sum(bool(fold.done and fold.notes) for fold in record.folds)
    notify(f"Wrote {folder}" + (f"; {noted:,} rows of its folds.csv have notes." if noted else "."))
    failures = part_run(record, plan).failures
    for failure in failures:
        notify(failure)
    if failures:
        raise SystemExit(1)


@click.command("list")
def list_() -> None:
    """List the bundled datasets and configs, the methods and the metrics.

    \b
    Example:
      imbx list
    """
    from imbalance_cli.report.inventory import inventory

    click.echo(inventory(), nl=False)


@click.command()
def schema() -> None:
    """Print the JSON Schema of configs, with which an editor completes and checks them.

    \b
    Example:
      imbx schema > imbx.schema.json
    """
    from imbalance_cli.config.json_schema import json_schema

    click.echo(json.dumps(json_schema(), indent=1))


COMMANDS = [run, list_, schema]
