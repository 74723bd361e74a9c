"""Tables as text, Markdown, LaTeX, CSV or JSON. Light, since it ends every run."""

import json
import sys
from collections.abc import Sequence
from math import isnan
from typing import Any

from imbalance_cli.report.latex_tables import as_latex
from imbalance_cli.report.layout import means_tabular, title
from imbalance_cli.report.tabular import Tabular, as_markdown, as_plain_text, escape_markdown
from imbalance_cli.report.text import one_line
from imbalance_cli.results.excerpts import Excerpt
from imbalance_cli.results.summary import MeanTable
from imbalance_cli.spreadsheet import as_csv

CSV_COLUMNS = ("experiment", "dataset", "method", "metric", "mean", "std", "n")


def render(table: MeanTable, format: str) -> str:
    """The table, ending in a line break. Text suits standard output: styled on a terminal only."""
    return _render_means(means_tabular([table]), title([table]), format)


def render_excerpts(excerpts: Sequence[Excerpt], format: str, ranks: bool, with_std: bool) -> str:
    if format in ("csv", "json"):
        rows = [
            row for excerpt in excerpts for table in excerpt.tables for row in _long_form(table)
        ]
        if format == "json":
            return _as_json(rows)
        return as_csv([CSV_COLUMNS, *([row[column] for column in CSV_COLUMNS] for row in rows)])
    return "\n".join(
        _render_means(
            excerpt_tabular(v, ranks, with_std), title(v.tables, v.group, with_std), format
        )
        for v in excerpts
    )


def excerpt_tabular(excerpt: Excerpt, ranks: bool, with_std: bool = True) -> Tabular:
    standings = []
    if ranks:
        from imbalance_cli.stats.standing import standing

        standings = [standing(table, excerpt.record, excerpt.control) for table in excerpt.tables]
    return means_tabular(excerpt.tables, standings, excerpt.group, with_std)


def render_tabulars(tabulars: Sequence[Tabular], format: str) -> str:
    """Tables of other things than means, which share their columns."""
    rows = [[entry.value for entry in line] for tabular in tabulars for line in tabular.body]
    if format == "csv":
        return as_csv([tabulars[0].flat_heading, *rows])
    if format == "json":
        heading, names = tabulars[0].flat_heading, tabulars[0].names
        typed = ([*row[:names], *map(json.loads, row[names:])] for row in rows)
        return _as_json([dict(zip(heading, row, strict=True)) for row in typed])
    if format == "latex":
        return "\n".join(map(as_latex, tabulars))
    if format == "markdown":
        return "\n".join(f"{escape_markdown(g.caption)}\n\n{as_markdown(g)}" for g in tabulars)
    return "\n".join(
        f"{one_line(tabular.caption)}\n\n{as_plain_text(tabular)}" for tabular in tabulars
    )


def _render_means(tabular: Tabular, caption: str, format: str) -> str:
    if format == "latex":
        return as_latex(tabular)
    if format == "markdown":
        return f"Results of {escape_markdown(caption)}; best in bold.\n\n{as_markdown(tabular)}"
    opening = f"{one_line(caption)}; * best"
    if sys.stdout.isatty():
        from imbalance_cli.report.terminal import terminal_table

        return terminal_table(tabular, opening)
    return f"{opening}\n\n{as_plain_text(tabular)}"


def _as_json(rows: list[dict[str, Any]]) -> str:
    return json.dumps(rows, indent=1, ensure_ascii=False) + "\n"


def _long_form(table: MeanTable) -> list[dict[str, Any]]:
    return [
        {
            "experiment": table.experiment,
            "dataset": dataset,
            "method": method,
            "metric": table.metric,
            "mean": None if isnan(cell.mean) else cell.mean,
            "std": None if isnan(cell.std) else cell.std,
            "n": cell.n,
            "status": cell.status,
        }
        for dataset, row in table.rows.items()
        for method, cell in zip(table.methods, row, strict=True)
    ]
