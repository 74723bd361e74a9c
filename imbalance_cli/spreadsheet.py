"""Keeping users' text from becoming a formula when a CSV file is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"'*(?![-+]?[\d.]*(?:[eE][-+]?\d+)?\Z)[=+\-@\t\r]")


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if it would be computed. Numbers such as -1 are left alone."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
