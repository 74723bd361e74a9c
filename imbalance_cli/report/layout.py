"""What a table shows, whatever the format: rounded numbers, the best two marked, a caption."""

import re
from math import isnan
from typing import NamedTuple

from imbalance_cli.report.text import counted
from imbalance_cli.results.summary import MEAN, Cell, Table


class Entry(NamedTuple):
    value: str  # the mean, or why there is none
    spread: str  # "(std)", or nothing
    place: int  # 1 for the best of its row, 2 for the second best, otherwise 0


class Line(NamedTuple):
    name: str
    entries: list[Entry]
    is_mean: bool = False


def lines(table: Table) -> list[Line]:
    shown = [Line(name, _entries(row)) for name, row in table.rows.items()]
    if means := table.mean_row:
        shown.append(Line(MEAN, _entries(means), is_mean=True))
    return shown


def _entries(row: list[Cell]) -> list[Entry]:
    # Places follow the digits shown, so that cells which read the same are marked the same.
    levels = sorted({round(cell.mean, 3) for cell in row if cell.done}, reverse=True)
    places = dict(zip(levels, (1, 2), strict=False)) if len(row) > 1 else {}
    return [
        Entry(
            f"{cell.mean:z.3f}" if cell.done else cell.status,
            "" if isnan(cell.std) else f"({cell.std:.3f})",
            places.get(round(cell.mean, 3), 0),
        )
        for cell in row
    ]


def in_print(metric: str) -> str:
    """A metric's name as a paper would write it."""
    if re.fullmatch(r"f[\d.]+|mcc|roc-auc", metric):
        metric = metric.upper()
    return "G-mean" if metric == "g-mean" else metric.replace("-", " ")


def caption(table: Table) -> str:
    return f"{table.experiment}: {table.metric}, {_cells_show(table)}"


def _cells_show(table: Table) -> str:
    splits = {cell.n for row in table.rows.values() for cell in row if cell.done}
    over = counted(splits.pop(), "split") if len(splits) == 1 else "the splits"
    return f"mean (std) over {over}"


def footnote(table: Table) -> str:
    """Which rows MEAN leaves out, if any."""
    complete, total = len(table.complete), len(table.rows)
    if complete == total:
        return ""
    if not complete:
        return f"No {MEAN}: no dataset was completed by every method."
    return f"{MEAN} is over the {complete} of {total} datasets that every method completed."


def legend(table: Table) -> str:
    """The caption in print."""
    opening = f"Results of “{table.experiment}”: {in_print(table.metric)}, {_cells_show(table)}."
    marks = "The best is in bold and the second underlined." if len(table.methods) > 1 else ""
    return " ".join(filter(None, [opening, marks, footnote(table)]))
