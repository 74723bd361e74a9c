"""Rows of text as aligned columns."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence


def one_line(text: str) -> str:
    """`text` without the line breaks and control codes that would break a table."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def paragraph(text: str) -> str:
    """Wrapped between words on a terminal; elsewhere on one line, for `grep` and pasting."""
    if not sys.stdout.isatty():
        return one_line(text) + "\n"
    columns = shutil.get_terminal_size().columns
    return textwrap.fill(one_line(text), columns, break_on_hyphens=False) + "\n"


def width(text: str) -> int:
    """How many columns `text` takes on a screen."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(rows: Iterable[Sequence[str]], names: int | None = None) -> list[list[str]]:
    """The cells, each as wide as its column. Those after the first `names` are set to the right."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    for position, column in enumerate(zip(*cells, strict=True)):
        room, left = max(map(width, column)), names is None or position < names
        for row, cell in zip(cells, column, strict=True):
            fill = " " * (room - width(cell))
            row[position] = cell + fill if left else fill + cell
    return cells


def aligned(rows: Iterable[Sequence[str]], names: int | None = None) -> str:
    return "".join("  ".join(row).rstrip() + "\n" for row in padded(rows, names))


def runs_that_fit(widths: Mapping[int, float], room: float) -> list[list[int]]:
    """The columns in their order, in runs that each fit in `room` or are of one column."""
    runs: list[list[int]] = [[]]
    for column in widths:
        if runs[-1] and sum(widths[each] for each in (*runs[-1], column)) > room:
            runs.append([])
        runs[-1].append(column)
    return runs
