"""The commands that take a saved model: `predict`, `evaluate` and `inspect`."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from imbalance_cli.cli.common import notify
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
    from imbalance_cli.model.scoring import Override, Scoring

    scoring = Scoring(_load(model, trust, strict), Override(top, threshold), notify)
    Predictor(scoring, keep, reasons).write(datafile, read_options(read), sys.stdout)
    _end(scoring.drift.notices(), strict)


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

    scoring = Scoring(_load(model, trust, strict), Override(top, threshold), notify)
    with redirect_stdout(sys.stderr):
        report = evaluation(scoring, datafile, read_options(read), trust)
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


def _json(report: dict[str, Any]) -> str:
    return json.dumps(report, indent=2, ensure_ascii=False)


def _end(drift: list[str], strict: bool) -> None:
    sys.stdout.flush()
    for notice in drift:
        notify(notice)
    if drift and strict:
        sys.exit(1)


COMMANDS = [predict, evaluate, inspect]
