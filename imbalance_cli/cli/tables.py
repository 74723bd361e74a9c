"""`imbx table`, `verify`, `compare` and `report`: the commands that show results."""

from pathlib import Path
from typing import Any

import click

from imbalance_cli.cli.common import notify

RESULTS = click.argument("results", type=click.Path(exists=True, path_type=Path))
METRIC = click.option("--metric", metavar="M", help="Default: the metric that was tuned for.")


def _format(*names: str) -> Any:
    return click.option("--format", type=click.Choice(names), default="text", show_default=True)


@click.command()
@RESULTS
@METRIC
@_format("text", "markdown", "latex", "csv", "json")
def table(results: Path, metric: str | None, format: str) -> None:
    """Print the table of one experiment's folder, or of a folder of them.

    \b
    Examples:
      imbx table results/paper
      imbx table results/paper --metric recall --format latex > recall.tex
    """
    from imbalance_cli.report.tables import render_all
    from imbalance_cli.results.summary import read_summaries

    tables = [found.table for found in read_summaries(results, metric, notify)]
    click.echo(render_all(tables, format), nl=False)


@click.command()
@RESULTS
@click.argument("expected", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@METRIC
def verify(results: Path, expected: Path, metric: str | None) -> None:
    """Set an experiment's means beside published ones; status 1 if one is missing or too far.

    EXPECTED has the columns dataset, method, mean and tolerance. A cell with a blank tolerance is
    shown but not checked.

    \b
    Example:
      imbx verify results/paper configs/published/paper.csv
    """
    from imbalance_cli.report import means, verification
    from imbalance_cli.results.summary import read_summaries

    summary, *others = read_summaries(results, metric, notify)
    if others:
        raise click.UsageError(
            f"{results} holds several experiments; name one, as in {summary.folder}"
        )
    checks = verification.verify(summary.table, means.read_means(expected, ["tolerance"]))
    click.echo(verification.render_checks(checks), nl=False)
    if any(check.fails for check in checks):
        raise SystemExit(1)


@click.command()
@RESULTS
@METRIC
@click.option("--dataset", metavar="D", help="Compare on this dataset alone, split by split.")
@_format("text", "latex", "json")
def compare(results: Path, metric: str | None, dataset: str | None, format: str) -> None:
    """Rank the methods, and test which of them differ.

    RESULTS may also be a CSV file with the columns dataset, method and mean (higher is better).

    \b
    Examples:
      imbx compare results/paper
      imbx compare results/paper --dataset yeast6
      imbx compare configs/published/paper.csv --format json
    """
    from imbalance_cli.report import findings
    from imbalance_cli.results.summary import read_summaries
    from imbalance_cli.stats import comparison

    if results.is_dir():
        summaries = read_summaries(results, metric, notify)
        found = [comparison.compare(s.table.only(dataset), s.record) for s in summaries]
    else:
        from imbalance_cli.report.means import read_tables

        found = [comparison.compare(table.only(dataset)) for table in read_tables(results, metric)]
    click.echo(findings.render_comparisons(found, format), nl=False)


@click.command()
@RESULTS
@METRIC
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Default: report/ in the experiment's folder.",
)
def report(results: Path, metric: str | None, out: Path | None) -> None:
    """Write one offline HTML page, with its figures and LaTeX tables beside it; print its path.

    \b
    Example:
      imbx report results/paper
    """
    from imbalance_cli.report.page import write_report
    from imbalance_cli.results.summary import read_summaries

    for summary in read_summaries(results, metric, notify, with_scores=True):
        folder = out / summary.folder.relative_to(results) if out else summary.folder / "report"
        click.echo(write_report(summary, folder, notify))


COMMANDS = [table, verify, compare, report]
