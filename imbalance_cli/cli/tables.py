"""`imbx table`, `verify`, `compare` and `report`: the commands that show results."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from imbalance_cli.cli.common import notify

DEFAULT_ROPE = 0.01  # one point of a metric between 0 and 1, as in Benavoli et al. (2017)
_EXISTING = click.Path(exists=True, path_type=Path)
_PATTERNS = "Names or patterns, such as 'smote*', with commas between them."


def _selecting(command: Callable[..., None]) -> Any:
    """RESULTS, and the options that make up a `Selection`."""
    options = [
        click.argument("results", type=_EXISTING, nargs=-1, required=True),
        click.option(
            "--metric",
            "--metrics",
            "metrics",
            metavar="M",
            multiple=True,
            help="One, several with commas, or `all`. Default: the one that was tuned for.",
        ),
        click.option("--methods", metavar="PATTERNS", multiple=True, help=_PATTERNS),
        click.option("--datasets", metavar="PATTERNS", multiple=True, help="Likewise."),
        click.option("--control", metavar="NAME", help="Test the others against this method only."),
        click.option(
            "--by",
            type=click.Choice(["classifier", "strategy"]),
            help="One table and one ranking for each.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _format(*names: str) -> Any:
    return click.option("--format", type=click.Choice(names), default="text", show_default=True)


@click.command()
@_selecting
@_format("text", "markdown", "latex", "csv", "json")
@click.option(
    "--ranks/--no-ranks",
    default=None,
    help="Rows of mean ranks and wins/ties/losses. Default: in LaTeX, and with --control.",
)
@click.option("--std/--no-std", default=True, help="The standard deviation beside each mean.")
@click.option(
    "--show",
    type=click.Choice(["results", "datasets", "classes"]),
    default="results",
    help="Or the datasets and their imbalance ratios, or each class's precision and recall.",
)
def table(
    results: tuple[Path, ...], format: str, ranks: bool | None, std: bool, show: str, **chosen: Any
) -> None:
    """Print the table of an experiment, of a folder of them, or of several RESULTS merged.

    \b
    Examples:
      imbx table results/paper
      imbx table results/paper --metric recall --format latex > recall.tex
      imbx table results/paper --metric f1,mcc --methods '*kNN' --control γkNN
    """
    from imbalance_cli.report import tables
    from imbalance_cli.results.excerpts import Selection, read_excerpts

    found = read_excerpts(results, Selection(**chosen), notify)
    excerpts = [excerpt for excerpts in found.values() for excerpt in excerpts]
    if show == "results":
        ranks = format == "latex" or bool(chosen["control"]) if ranks is None else ranks
        click.echo(tables.render_excerpts(excerpts, format, ranks, std), nl=False)
        return
    from imbalance_cli.report.descriptions import class_tabulars, datasets_tabular

    if show == "datasets":
        tabulars = [datasets_tabular(excerpts[0].record) for excerpts in found.values()]
    elif not (tabulars := [one for e in excerpts for one in class_tabulars(e.record, e.group)]):
        raise click.UsageError("--show classes needs results of a dataset with `multiclass: true`")
    click.echo(tables.render_tabulars(tabulars, format), nl=False)


@click.command()
@click.argument("results", type=_EXISTING)
@click.argument("expected", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--metric", metavar="M", help="Default: the metric that was tuned for.")
def verify(results: Path, expected: Path, metric: str | None) -> None:
    """Set an experiment's means beside published ones; status 1 if one is missing or too far.

    EXPECTED has the columns dataset, method, mean and tolerance. A cell with a blank tolerance is
    shown but not checked.

    \b
    Example:
      imbx verify results/paper configs/published/paper.csv
    """
    from imbalance_cli.report import means, verification
    from imbalance_cli.results.excerpts import Selection, read_excerpts

    found = read_excerpts([results], Selection([metric] if metric else []), notify)
    (folder, [excerpt]), *others = found.items()
    if others:
        raise click.UsageError(f"{results} holds several experiments; name one, as in {folder}")
    checks = verification.verify(excerpt.tables[0], means.read_means(expected, ["tolerance"]))
    click.echo(verification.render_checks(checks), nl=False)
    if any(check.fails for check in checks):
        raise SystemExit(1)


@click.command()
@_selecting
@click.option("--dataset", metavar="D", help="Compare on this dataset alone, split by split.")
@click.option(
    "--test",
    type=click.Choice(["wilcoxon", "bayes"]),
    help="Default: Wilcoxon's test on several datasets, and the corrected t-test on one.",
)
@click.option(
    "--rope",
    type=float,
    metavar="R",
    help=f"For --test bayes: differences up to R count as none. Default: {DEFAULT_ROPE}.",
)
@_format("text", "latex", "json")
def compare(
    results: tuple[Path, ...],
    dataset: str | None,
    test: str | None,
    rope: float | None,
    format: str,
    **chosen: Any,
) -> None:
    """Rank the methods, and test which of them differ.

    RESULTS may also be a CSV file with the columns dataset, method and mean.

    \b
    Examples:
      imbx compare results/paper
      imbx compare results/paper --dataset yeast6
      imbx compare results/paper --control γkNN --test bayes
      imbx compare configs/published/paper.csv --format json
    """
    from imbalance_cli.report.findings import render_comparisons
    from imbalance_cli.results.excerpts import Selection, read_excerpts
    from imbalance_cli.stats import comparison

    if rope is not None and (test != "bayes" or not 0 <= rope < float("inf")):
        raise click.UsageError("--rope takes a number from 0 up, and goes with --test bayes")
    if test == "bayes" and rope is None:
        rope = DEFAULT_ROPE
    selection = Selection(**chosen)
    if dataset is not None:
        selection = replace(selection, datasets=[dataset])
    if all(path.is_dir() for path in results):
        found = [
            comparison.compare(table, excerpt.record, excerpt.control, rope, excerpt.group)
            for excerpts in read_excerpts(results, selection, notify).values()
            for excerpt in excerpts
            for table in excerpt.tables
        ]
    elif len(results) == 1:
        from imbalance_cli.report.stated import select_stated

        stated = select_stated(results[0], selection)
        found = [comparison.compare(table, None, control, rope) for table, control in stated]
    else:
        raise click.UsageError("only folders of results can be merged; give a CSV file alone")
    click.echo(render_comparisons(found, format), nl=False)


@click.command()
@_selecting
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Default: report/ in the (first) experiment's folder.",
)
def report(results: tuple[Path, ...], out: Path | None, **chosen: Any) -> None:
    """Write one offline HTML page, with its figures and LaTeX tables beside it; print its path.

    \b
    Examples:
      imbx report results/paper
      imbx report results/paper --control γkNN --out paper/generated
    """
    from imbalance_cli.report.page import write_report
    from imbalance_cli.results.excerpts import Selection, read_excerpts

    for folder, excerpts in read_excerpts(
        results, Selection(**chosen), notify, with_scores=True
    ).items():
        if not all(excerpt.record.has_scores for excerpt in excerpts):
            notify(f"{folder} has no scores, so curves are left out; run its config again")
        inside = Path() if results[1:] else folder.relative_to(results[0])
        click.echo(write_report(excerpts, out / inside if out else folder / "report"))


COMMANDS = [table, verify, compare, report]
