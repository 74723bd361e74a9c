"""`imbx table`, `verify`, `compare` and `report`: the commands that show results."""

from pathlib import Path

import click

RESULTS = click.argument("results", type=click.Path(exists=True, path_type=Path))
METRIC = click.option("--metric", metavar="M", help="Default: the metric that was tuned for.")


@click.command()
@RESULTS
@METRIC
@click.option(
    "--format",
    type=click.Choice(["text", "markdown", "latex", "csv", "json"]),
    default="text",
    show_default=True,
)
def table(results: Path, metric: str | None, format: str) -> None:
    """Print the table of one experiment's folder, or of a folder of them.

    \b
    Examples:
      imbx table results/paper
      imbx table results/paper --metric recall --format latex > recall.tex
    """
    from imbalance_cli.report.tables import render_all
    from imbalance_cli.results.summary import read_summaries

    tables = [found.table for found in read_summaries(results, metric, _notify)]
    click.echo(render_all(tables, format), nl=False)


def _notify(message: str) -> None:
    click.echo(message, err=True)


COMMANDS = [table]
