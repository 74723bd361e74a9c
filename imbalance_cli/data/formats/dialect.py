"""Splitting lines into cells, and finding the separator that makes a table of them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from imbalance_cli.data.formats.shape import Row, usual_width
from imbalance_cli.data.limits import MAX_LINE
from imbalance_cli.data.numbers import parse_number
from imbalance_cli.errors import InputError

SPACES = " "
SEPARATORS = ("\t", ";", "|", ",", SPACES)
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": SPACES, "spaces": SPACES, "whitespace": SPACES}
_UNSPLIT = re.compile(r"[\t;|,]|\S  +\S")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def split(lines: Iterable[str], separator: str, first_line: int, file: str) -> Iterator[Row]:
    """Every row, empty ones too. A quoted cell may span lines."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for cells in reader:
            yield Row(line, cells)
            line = first_line + reader.line_num
    except csv.Error:
        raise InputError(
            f'{file}, line {line}: a quote (") opens a value but does not end it; close it just '
            "before the separator, and double any quote inside"
        ) from None


def find_separator(lines: list[str], stated: str | None, file: str) -> str:
    """The stated one, if the lines hold it; else the one that gives the most regular table.

    csv.Sniffer is no help here: titles, decimal commas and aligned columns all mislead it.
    """
    if stated is not None:
        stated = _SPELLED_OUT.get(stated.casefold(), stated)
        if len(stated) != 1 or stated in '"\r\n\0' or not stated.isascii():
            raise InputError(f"{file}: `separator:` must be one character, `tab` or `spaces`")
        if 2 * sum(stated in line or not line.strip() for line in lines) > len(lines):
            return stated
    fits = {separator: _fit(lines, separator) for separator in SEPARATORS}
    fits[SPACES] *= 0.7  # words hold spaces too
    return max(fits, key=fits.__getitem__) if any(fits.values()) else ","


def _fit(lines: list[str], separator: str) -> float:
    """The share of rows of the usual width, times that of cells that need no more splitting."""
    rows: list[Row] = []
    with suppress(InputError):
        rows.extend(row for row in split(lines, separator, 1, "") if row.filled)
    if not rows or (width := usual_width(rows)) < 2:
        return 0
    regular = [row for row in rows if len(row.cells) == width]
    cells = [cell.strip() for row in regular[-20:] for cell in row.cells[:200]]
    whole = sum(not _UNSPLIT.search(cell) or bool(parse_number(cell)) for cell in cells)
    return len(regular) / len(rows) * (whole + 0.1) / (len(cells) + 0.1)
