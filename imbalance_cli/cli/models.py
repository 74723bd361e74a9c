"""`imbx fit`, and the commands that take its model: `predict`, `evaluate` and `inspect`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from imbalance_cli.cli.common import CONFIG, JOBS, OUT, notify
from imbalance_cli.cli.examples import examples
from imbalance_cli.cli.starting import read_options
from imbalance_cli.errors import InputError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
MODEL = click.argument("model", type=FILE)
TRUST = click.option(
    "--trust", multiple=True, metavar="CLASS", help="Allow your own file.py:Class."
)
FORMAT = click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
_OF_NEW_ROWS = (
    MODEL,
    click.argument("datafile", type=FILE),
    click.option(
        "--top",
        type=click.IntRange(1),
        metavar="N",
        help="Alert on the N best rows, in place of the stored decision and budget.",
    ),
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1),
        metavar="P",
        help="Alert from this probability on, in place of the stored decision and budget.",
    ),
    click.option(
        "--read", multiple=True, metavar="KEY=VALUE", help="How to read the file, as in `init`."
    ),
    click.option("--strict", is_flag=True, help="End with status 1 if a column has drifted."),
    TRUST,
)


def scores_new_rows(command: Callable) -> Callable:
    for option in reversed(_OF_NEW_ROWS):
        command = option(command)
    return command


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


@click.command()
@click.option("--keep", "--id", multiple=True, metavar="COLUMN", help="Copy this column through.")
@click.option(
    "--reasons",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Name up to N values that speak for each alert.",
)
@scores_new_rows
def predict(
    model: Path,
    datafile: Path,
    keep: tuple[str, ...],
    reasons: int,
    top: int | None,
    threshold: float | None,
    read: tuple[str, ...],
    strict: bool,
    trust: tuple[str, ...],
) -> None:
    """Print a CSV with a prediction, a score and a probability for each row, in order.

    \b
    Examples:
      imbx predict claims.imbx next-month.csv --keep claim_id > scores.csv
      imbx predict claims.imbx next-month.csv --top 20 --reasons 3
    """
    from imbalance_cli.model.predict import Predictor
    from imbalance_cli.model.scoring import Override

    predictor = Predictor(_load(model, trust, strict), keep, Override(top, threshold), reasons)
    with _naming_options():
        predictor.write(datafile, read_options(read), sys.stdout)
    _end(predictor.scoring.drift.notices(), strict)


@click.command()
@FORMAT
@scores_new_rows
def evaluate(
    model: Path,
    datafile: Path,
    form: str,
    top: int | None,
    threshold: float | None,
    read: tuple[str, ...],
    strict: bool,
    trust: tuple[str, ...],
) -> None:
    """Rate a model on labelled rows, beside what cross-validation promised.

    \b
    Example:
      imbx evaluate claims.imbx last-month.csv
    """
    from imbalance_cli.model.evaluate import evaluation
    from imbalance_cli.model.scoring import Override, Scoring
    from imbalance_cli.model.text import evaluation_text

    scoring = Scoring(_load(model, trust, strict), Override(top, threshold))
    with _naming_options(), redirect_stdout(sys.stderr):
        report = evaluation(scoring, datafile, read_options(read), trust, notify)
    click.echo(_json(report) if form == "json" else evaluation_text(report))
    _end(report["drift"], strict)


@click.command()
@MODEL
@FORMAT
@TRUST
def inspect(model: Path, form: str, trust: tuple[str, ...]) -> None:
    """Say what a model is, what it was fitted on, and which columns matter.

    \b
    Example:
      imbx inspect claims.imbx
    """
    from imbalance_cli.model.text import inspection, inspection_text

    report = inspection(_load(model, trust))
    click.echo(_json(report) if form == "json" else inspection_text(report))


def _load(path: Path, trust: tuple[str, ...], strict: bool = False) -> Any:
    from imbalance_cli.model.file.saving import load_model
    from imbalance_cli.model.scoring import TOO_OLD

    with redirect_stdout(sys.stderr):  # what a plug-in prints is no result
        model = load_model(path, trust)
    if model.background is None:
        if strict:
            raise InputError(f"--strict cannot be given: {TOO_OLD}")
        notify(f"{path}: {TOO_OLD}")
    return model


@contextmanager
def _naming_options() -> Iterator[None]:
    """The reader's messages name a config's key, and here there is no config."""
    try:
        yield
    except InputError as error:
        hint = "\nHere, give it as --read KEY=VALUE." * ("`read:" in str(error))
        raise InputError(f"{error}{hint}") from None


def _json(report: dict[str, Any]) -> str:
    return json.dumps(report, indent=2, ensure_ascii=False)


def _end(drift: list[str], strict: bool) -> None:
    sys.stdout.flush()
    for notice in drift:
        notify(notice)
    if drift and strict:
        sys.exit(1)


COMMANDS = [fit, predict, evaluate, inspect, examples]
