"""Writing CSV in which users' text stays text, even in a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from typing import Any

_OPENING = re.compile(r"'*(?![-+]?[\d.]*(?:[eE][-+]?\d+)?\Z)[=+\-@\t\r]")
# Plain words after a sign, as in -ve or @anna, compute nothing. A cell's address, as in -A1, does.
_WORDS = re.compile(r"[-+@](?![a-zA-Z]{1,3}\d{1,7}\Z)\w[\w. ]*(?:-[^\W\d]\w*)*\Z")


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if it would be computed. -1 and -ve are left alone."""
    return "'" + cell if _OPENING.match(cell) and not _WORDS.match(cell) else cell


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _OPENING.match(cell) else cell


def csv_cell(value: Any) -> Any:
    # The csv module does not quote a lone carriage return, yet reads it as the end of a row.
    return as_text(value).replace("\r", "\n") if isinstance(value, str) else value


def as_csv(rows: Iterable[Iterable[Any]], cell: Callable[[Any], Any] = csv_cell) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return text.getvalue()
