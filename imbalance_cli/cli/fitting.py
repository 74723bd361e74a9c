"""`imbx fit`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from imbalance_cli.cli.common import CONFIG, JOBS, OUT, notify
from imbalance_cli.errors import InputError


@click.command()
@CONFIG
@click.option(
    "--model",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to save the model.",
)
@click.option("--dataset", metavar="D", help="Needed if the config has several.")
@click.option("--method", metavar="M", help="Default: the best by cross-validation.")
@click.option(
    "--no-estimate", is_flag=True, help="With --method: skip the cross-validation, to save time."
)
@OUT
@JOBS
def fit(
    config: str,
    model: Path,
    dataset: str | None,
    method: str | None,
    no_estimate: bool,
    out: Path,
    jobs: int | None,
) -> None:
    """Tune and fit one method on all rows, and save the model.

    \b
    Examples:
      imbx fit claims.yaml --model claims.imbx
      imbx fit paper --dataset yeast6 --method gamma-knn --model yeast6.imbx
    """
    from imbalance_cli.config.load import load_config
    from imbalance_cli.model.file.saving import check_destination, save_model
    from imbalance_cli.model.fit import best_method, final_model, narrow
    from imbalance_cli.report.protocol import settings
    from imbalance_cli.runner.plan import make_plan
    from imbalance_cli.runner.run import Options, cross_validate

    if no_estimate and method is None:
        raise InputError("--no-estimate needs --method, since the best is found by its estimate")
    check_destination(model)
    plan = narrow(make_plan(load_config(config)), dataset, method)
    for notice in plan.notices:
        notify(notice)
    options = Options(out, jobs, notify=notify, progress=True)
    record, chosen = None if no_estimate else cross_validate(plan, options), plan.methods[0]
    if record and method is None:
        chosen, cell = best_method(plan, record)
        spread = f" (std {cell.std:,.3f}) over {cell.n} splits" * (cell.n > 1)
        rating = f"{plan.metrics[0].name} {cell.mean:,.3f}{spread}"
        click.echo(f"Best by cross-validation: {chosen.name}, with {rating}.")
    for failure in record.failures if record else ():
        notify(f"{'No estimate for' if method else 'Passed over'} {failure}")
    with redirect_stdout(sys.stderr):
        saved = final_model(plan, chosen, record, options)
        untrusted = save_model(model, saved)
    for note in saved.fitted.notes:
        notify(f"{chosen.name}: {note}")
    params, rows = settings(saved.fitted.params), len(plan.datasets[0].dataset.rows)
    click.echo(
        f"Saved {model}: {chosen.name}{f' ({params})' * bool(params)}, fitted on {rows:,} rows."
    )
    if untrusted:
        notify(f"`imbx predict` will need {' '.join(f'--trust {name}' for name in untrusted)}")


COMMANDS = [fit]
