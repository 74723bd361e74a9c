"""Finding the table among a file's first rows: below any title, with or without a header."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import multimode
from typing import NamedTuple

from imbalance_cli.data.columns.cells import MISSING
from imbalance_cli.data.columns.dates import date_format
from imbalance_cli.data.columns.ids import hints
from imbalance_cli.data.columns.numbers import parse_number
from imbalance_cli.data.formats.table import Header, Request
from imbalance_cli.data.limits import check_size
from imbalance_cli.data.names import bare, tidy
from imbalance_cli.errors import InputError
from imbalance_cli.words import counted

SAMPLE_ROWS = 200
_RULE = re.compile(r"[- ]*|(?=.*(---|===))[-=+: ]+")  # a line that a database draws


class Line(NamedTuple):
    number: int
    cells: Sequence[str]  # stripped
    quoted: bool = False  # whether its first cell is
    spans: int = 1  # lines, as a quoted cell may hold several

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def length(self) -> int:
        """Without the empty cells at the end."""
        return next((i for i in range(len(self.cells), 0, -1) if self.cells[i - 1]), 0)


def wrong_width(file: str, row: Line, width: int, word: str = "line") -> InputError:
    found = f"{file}, {word} {row.number} has {counted(len(row.cells), 'field')}"
    remedy = "correct or delete it, and put quotes around values that hold the separator"
    return InputError(f"{found} where the table has {width}; {remedy}")


def find_header(rows: list[Line], request: Request, file: str) -> tuple[Header, list[Line]]:
    """The header, and which of the first `rows` are data. A line of dashes is neither."""
    if not (rows := [row for row in rows if not _RULE.fullmatch("".join(row.cells))]):
        raise InputError(f"{file} is empty; export it again")
    width = max(multimode(len(row.cells) for row in rows))
    check_size(0, width, file)
    used = max(row.length for row in rows if len(row.cells) == width)
    start, named = _start(rows, width, used, request, file)
    first, body, ignored = rows[start], rows[start + named :], {}
    where = f"{file}, line {first.number}" if named else file
    names = [tidy(cell) for cell in first.cells[: first.length]] if named else []
    if named and len(names) > width and body:
        raise wrong_width(file, body[0], len(names))
    if named and _has_row_names(first, body, used):
        names, ignored = ["", *names], {0: "the names of the rows"}
    elif named and len(first.cells) < used:
        raise InputError(
            f"{where} names {len(names)} columns, but the rows have {used}; add the missing name, "
            f"or set `read: {{skip: {first.number}, header: false}}` and give columns by position"
        )
    names += [""] * (used - len(names))
    notices = [f"{file}: the table starts at line {first.number}; the lines above were skipped"]
    notices *= start > 0
    if not named and request.stated.header is None:
        notices.append(f"{file}: found no header, so columns go by their position")
    names = [name.removeprefix("# ") or f"column {i}" for i, name in enumerate(names, 1)]
    spare = max(width - len(names), 0)
    return Header(where, (*names,), named, ignored=ignored, spare=spare, notices=(*notices,)), body


def _has_row_names(top: Line, body: list[Line], used: int) -> bool:
    """As R writes a table: each row starts with a quoted name or its number, and the header not."""
    if len(top.cells) != used - 1 or not body or hints(top.cells[0], "id"):
        return False
    names = [row.cells[0] for row in body]
    counted = len(names) > 2 and names == [str(i + 1) for i in range(len(names))]
    quoted = top.quoted and all(row.quoted for row in body)
    return counted or (quoted and len(set(names)) == len(names))


def _start(rows: list[Line], width: int, used: int, asked: Request, file: str) -> tuple[int, bool]:
    """The position of the table's first row, and whether that row is a header."""
    options = asked.stated
    wide = [i for i, row in enumerate(rows) if 2 * row.filled > used]
    if options.header is not False and (start := _expected_header(rows, wide, asked)) is not None:
        return start, True
    if options.header is not False and _has_row_names(rows[0], rows[1:], used):
        return 0, True
    fitting = (i for i in wide if rows[i].length <= width and len(rows[i].cells) >= used)
    start = 0 if options.skip is not None else next(fitting, 0)
    if options.header is not False and (options.header or _is_header(rows[start:], file)):
        return start, True
    # With no header to mark its top, the table takes in any row that may be data.
    while start and _has_values(rows[start - 1], rows[start], width):
        start -= 1
    return start, False


def _expected_header(rows: list[Line], wide: list[int], request: Request) -> int | None:
    """The row with most of the expected names, if one has any."""
    expected = {bare(name) for name in request.expected if not name.isdigit()}
    hits = {i: len(expected.intersection(map(bare, rows[i].cells))) for i in wide[:30] if expected}
    if not any(hits.values()):
        return None
    best = max(hits, key=hits.__getitem__)
    # In a file without a header, a label may be spelled like the target.
    data_above = best != wide[0] and _has_values(rows[wide[0]], rows[best], len(rows[best].cells))
    return None if data_above else best


@lru_cache(1024)  # a column's cells repeat
def _is_value(cell: str) -> bool:
    number = parse_number(cell)
    return bool(number and not number.unit.isalpha()) or bool(date_format(cell))


def _has_values(row: Line, below: Line, width: int) -> bool:
    """Whether `row` has numbers or dates where `below` does, and is no mere caption."""
    shared = any(map(min, map(_is_value, row.cells), map(_is_value, below.cells)))
    return shared and (len(row.cells) == width or 2 * row.filled > width)


def _is_header(rows: list[Line], file: str) -> bool:
    row, *below = rows
    words, values, novel, familiar = 0, [], 0, 0
    for i, cell in enumerate(row.cells[:200]):
        column = [other.cells[i] for other in below if i < len(other.cells)]
        column = [text for text in column if text.casefold() not in MISSING]
        if cell.casefold() in MISSING or not column:
            continue
        numeric = 2 * sum(map(_is_value, column[:20])) > len(column[:20])
        if numeric and _is_value(cell):
            values.append(cell)
        elif numeric:
            words += 1
        if cell in column:
            familiar += not numeric
        elif 4 * len(set(column)) <= len(column):
            novel += 1
    if not values:
        return bool(words) or novel >= familiar
    if words >= len(values) and not familiar:
        return True
    # Names can be numbers, but then they rise: 0, 1, 2, or years, or wavelengths.
    whole = all(value.isdecimal() and len(value) < 9 for value in values)
    steps = {int(b) - int(a) for a, b in pairwise(values)} if whole else set()
    if familiar or not (words or novel) or min(steps, default=0) <= 0:
        return False
    if steps == {1} and (len(values) > 2 or values[0] == "0"):
        return True
    remedy = "set `read: {header: true}` or `read: {header: false}`"
    raise InputError(f"{file}, line {row.number} could be a header or a row of data; {remedy}")
