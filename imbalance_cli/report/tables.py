"""Tables as text, Markdown, LaTeX, CSV or JSON. Light, since it ends every run."""

import json
import re
import sys
from collections.abc import Sequence
from math import isnan
from typing import Any

from imbalance_cli.report.latex import latex_table
from imbalance_cli.report.layout import Entry, caption, footnote, lines
from imbalance_cli.report.text import aligned, as_csv, one_line, padded
from imbalance_cli.results.summary import Table

CSV_COLUMNS = ("experiment", "dataset", "method", "metric", "mean", "std", "n")


def render(table: Table, format: str) -> str:
    """The table, ending in a line break. Text suits standard output: styled on a terminal only."""
    return render_all([table], format)


def render_all(tables: Sequence[Table], format: str) -> str:
    if format == "csv":
        rows = [[row[column] for column in CSV_COLUMNS] for row in _long_form(tables)]
        return as_csv([CSV_COLUMNS, *rows])
    if format == "json":
        return json.dumps(_long_form(tables), indent=1, ensure_ascii=False) + "\n"
    renderer = {"text": _text, "markdown": _markdown, "latex": latex_table}[format]
    return "\n".join(map(renderer, tables))


def _long_form(tables: Sequence[Table]) -> list[dict[str, Any]]:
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
        for table in tables
        for dataset, row in table.rows.items()
        for method, cell in zip(table.methods, row, strict=True)
    ]


def _text(table: Table) -> str:
    if sys.stdout.isatty():
        from imbalance_cli.report.terminal import terminal_table

        return terminal_table(table)

    def show(entry: Entry) -> str:
        return f"{entry.value} {entry.spread}".strip() + ("*" if entry.place == 1 else "")

    rows = [[line.name, *map(show, line.entries)] for line in lines(table)]
    body = aligned([["dataset", *table.methods], *rows])
    return f"{one_line(caption(table))}; * best\n\n{body}{_last_paragraph(table)}"


def _markdown(table: Table) -> str:
    def show(entry: Entry) -> str:
        value = f"**{entry.value}**" if entry.place == 1 else entry.value
        return f"{value} {entry.spread}".strip()

    rows = [[_escape(line.name), *map(show, line.entries)] for line in lines(table)]
    head, *rows = padded([["dataset", *map(_escape, table.methods)], *rows])
    rule = ["-" * max(3, len(cell)) for cell in head]
    body = "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *rows])
    return f"Results of {_escape(caption(table))}; best in bold.\n\n{body}{_last_paragraph(table)}"


def _escape(text: str) -> str:
    text = one_line(text).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", text)


def _last_paragraph(table: Table) -> str:
    return f"\n{note}\n" if (note := footnote(table)) else ""
