"""Finding the table among a file's first rows: below any title, with or without a header."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from imbalance_cli.data.cells import MISSING
from imbalance_cli.data.dates import looks_like_date
from imbalance_cli.data.limits import check_size
from imbalance_cli.data.names import bare, tidy
from imbalance_cli.data.numbers import parse_number
from imbalance_cli.data.table import Header, Request
from imbalance_cli.errors import InputError

SAMPLE_ROWS = 200


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, map(str.strip, self.cells)))


class Shape(NamedTuple):
    header: Header
    body: list[Row]  # the sampled rows of data


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells; between equals that of the later row, as titles come first."""
    widths = Counter(len(row.cells) for row in reversed(rows))
    return max(widths, key=lambda width: (widths[width], width))


def wrong_width(place: str, found: int, expected: int) -> InputError:
    return InputError(
        f"{place} has {found} field{'s' * (found != 1)} where the table has "
        f"{expected}; correct or delete it, and put quotes around values that hold the separator"
    )


def find_shape(rows: list[Row], request: Request, file: str) -> Shape:
    """`rows` are the first that are not empty."""
    if not rows:
        raise InputError(f"{file} is empty; export it again")
    width = usual_width(rows)
    check_size(0, width, file)
    full = [row for row in rows if len(row.cells) == width]
    used = max(_length(row.cells) for row in full)
    start, named = _start(rows, width, used, request, file)
    first, body = rows[start], rows[start + named :]
    names = [tidy(cell) for cell in first.cells[: _length(first.cells)]] if named else []
    if named and len(names) > width and body:
        raise wrong_width(f"{file}, line {body[0].line}", len(body[0].cells), len(names))
    if named and len(first.cells) < used:
        raise InputError(
            f"{file}, line {first.line} names {len(names)} columns, but the rows have {used}; add "
            f"the missing name, or set `read: {{skip: {first.line}, header: false}}` and give "
            "columns by position"
        )
    names += [""] * (used - len(names))
    notices = []
    if start:
        notices.append(
            f"{file}: the table starts at line {first.line}; the lines above were skipped"
        )
    if not named and request.options.header is None:
        notices.append(f"{file}: found no header, so columns go by their position")
    header = Header(
        f"{file}, line {first.line}" if named else file,
        tuple(name.removeprefix("# ") or f"column {i}" for i, name in enumerate(names, 1)),
        named,
        spare=max(width - len(names), 0),
        notices=tuple(notices),
    )
    return Shape(header, body)


def _length(cells: Sequence[str]) -> int:
    """Without the empty cells at the end."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def _start(rows: list[Row], width: int, used: int, request: Request, file: str) -> tuple[int, bool]:
    """The position of the table's first row, and whether that row is a header."""
    options = request.options
    wide = [i for i, row in enumerate(rows) if 2 * row.filled > used]
    if options.header is not False and (start := _expected_header(rows, wide, request)) is not None:
        return start, True
    fitting = (i for i in wide if _length(rows[i].cells) <= width and len(rows[i].cells) >= used)
    start = 0 if options.skip is not None else next(fitting, 0)
    named = options.header
    if named is None:
        named = _is_header(rows[start], rows[start + 1 :], file)
    if named:
        return start, True
    # With no header to mark its top, the table takes in any row that may be data.
    while start and _has_values(rows[start - 1], rows[start], width):
        start -= 1
    return start, False


def _expected_header(rows: list[Row], wide: list[int], request: Request) -> int | None:
    """The row with most of the expected names, if one has any."""
    expected = {bare(name) for name in request.expected if not name.isdigit()}
    hits = {i: len(expected.intersection(map(bare, rows[i].cells))) for i in wide[:30] if expected}
    if not any(hits.values()):
        return None
    best = max(hits, key=hits.__getitem__)
    # In a file without a header, a label may be spelled like the target.
    data_above = best != wide[0] and _has_values(rows[wide[0]], rows[best], len(rows[best].cells))
    return None if data_above else best


def _is_value(cell: str) -> bool:
    number = parse_number(cell := cell.strip())
    return bool(number and not number.unit.isalpha()) or looks_like_date(cell)


def _has_values(row: Row, below: Row, width: int) -> bool:
    """Whether `row` has numbers or dates where `below` does, and is no mere caption."""
    shared = any(
        _is_value(a) and _is_value(b) for a, b in zip(row.cells, below.cells, strict=False)
    )
    return shared and (len(row.cells) == width or 2 * row.filled > width)


def _is_header(row: Row, below: list[Row], file: str) -> bool:
    words, values, novel, familiar = 0, [], 0, 0
    for i, cell in enumerate(map(str.strip, row.cells[:200])):
        column = [other.cells[i].strip() for other in below if i < len(other.cells)]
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
    raise InputError(
        f"{file}, line {row.line} could be a header or a row of data; set "
        "`read: {header: true}` or `read: {header: false}`"
    )
