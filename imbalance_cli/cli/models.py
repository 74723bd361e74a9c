"""`imbx fit` and `imbx predict`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from imbalance_cli.cli.common import CONFIG, JOBS, OUT, notify
from imbalance_cli.errors import InputError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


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
@OUT
@JOBS
def fit(
    config: str, model: Path, dataset: str | None, method: str | None, out: Path, jobs: int | None
) -> None:
    """Tune and fit one method on all rows, and save the model.

    \b
    Examples:
      imbx fit claims.yaml --model claims.imbx
      imbx fit paper --dataset yeast6 --method gamma-knn --model yeast6.imbx
    """
    from imbalance_cli.config.load import load_config
    from imbalance_cli.model import fit as final
    from imbalance_cli.model.saving import check_destination
    from imbalance_cli.report.protocol import settings
    from imbalance_cli.runner.plan import make_plan
    from imbalance_cli.runner.run import Options

    check_destination(model)
    plan = final.narrow(make_plan(load_config(config)), dataset, method)
    for notice in plan.notices:
        notify(notice)
    chosen = plan.methods[0]
    if method is None:
        chosen, cell = final.best_method(plan, Options(out, jobs, notify=notify, progress=True))
        rating = f"{plan.metrics[0].name} {cell.mean:.3f} (std {cell.std:.3f}) over {cell.n} splits"
        click.echo(f"Best by cross-validation: {chosen.name}, with {rating}.")
    with redirect_stdout(sys.stderr):
        fitted, untrusted = final.fit_and_save(plan, chosen, model, jobs)
    for note in fitted.notes:
        notify(f"{chosen.name}: {note}")
    params = settings(fitted.params)
    rows = len(plan.studies[0].dataset.rows.is_positive)
    click.echo(
        f"Saved {model}: {chosen.name}{f' ({params})' * bool(params)}, fitted on {rows:,} rows."
    )
    if untrusted:
        notify(f"`imbx predict` will need {' '.join(f'--trust {name}' for name in untrusted)}")


@click.command()
@click.argument("model", type=FILE)
@click.argument("datafile", type=FILE)
@click.option("--keep", "--id", multiple=True, metavar="COLUMN", help="Copy this column through.")
@click.option("--trust", multiple=True, metavar="CLASS", help="Allow your own file.py:Class.")
def predict(model: Path, datafile: Path, keep: tuple[str, ...], trust: tuple[str, ...]) -> None:
    """Print a CSV with a prediction and a score for each row, in order.

    \b
    Example:
      imbx predict claims.imbx next-month.csv --keep claim_id > scores.csv
    """
    from imbalance_cli.model.predict import write_predictions

    if {"prediction", "score"} & {*keep}:
        raise InputError("--keep cannot be `prediction` or `score`; rename that column")
    write_predictions(model, datafile, keep, trust, sys.stdout)


COMMANDS = [fit, predict]
