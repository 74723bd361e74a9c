"""Rows of text as aligned columns, or as CSV."""

import csv
import io
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from imbalance_cli.spreadsheet import as_text


def one_line(text: str) -> str:
    """`text` without the line breaks and control codes that would break a table."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], joint: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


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


def padded(rows: Iterable[Sequence[str]]) -> list[list[str]]:
    """The cells, each as wide as its column."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    return [
        [cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)]
        for row in cells
    ]


def aligned(rows: Iterable[Sequence[str]]) -> str:
    return "".join("  ".join(row).rstrip() + "\n" for row in padded(rows))


def as_csv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()
