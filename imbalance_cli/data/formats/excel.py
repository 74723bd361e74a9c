"""Excel and OpenDocument workbooks, through calamine."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from imbalance_cli.data.cells import text_of
from imbalance_cli.data.formats.shape import SAMPLE_ROWS, Row, find_shape, wrong_width
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.limits import check_size
from imbalance_cli.data.names import bare, listing, matches
from imbalance_cli.data.table import Request, Table, at_lines, columns_of
from imbalance_cli.errors import InputError

Sheet = list[tuple[int, list[Any]]]  # the rows that are not empty, with their numbers


def recognises(source: Source) -> bool:
    return source.magic.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def read(source: Source, request: Request) -> Iterator[Table]:
    file = str(source)
    rows = _choose(_sheets(source), request, file)
    rows = [(number, row) for number, row in rows if number > (request.options.skip or 0)]
    first = [Row(number, list(map(text_of, row))) for number, row in rows[:SAMPLE_ROWS]]
    header, body = find_shape(first, request, file)
    rows, width = rows[len(first) - len(body) :], len(header.names)
    for number, row in rows:
        if any(cell != "" for cell in row[width:]):
            raise wrong_width(f"{file}, row {number}", len(row), width)
    cells = [list(map(_cell, row[:width])) for _, row in rows]
    place = at_lines(file, [number for number, _ in rows], "row")
    yield Table(replace(header, decimal=request.options.decimal), columns_of(cells, width), place)


def _cell(value: Any) -> Any:
    """Numbers stay numbers, so that no decimal mark has to be guessed."""
    return value if type(value) in (int, float) else text_of(value)


def _sheets(source: Source) -> dict[str, Sheet]:
    """The visible sheets that hold something."""
    calamine = source.needs("python_calamine", "excel")
    sheets = {}
    try:
        with source.path.open("rb") as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        for about in book.sheets_metadata:
            if about.visible != calamine.SheetVisibleEnum.Visible:
                continue
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                sheet = book.get_sheet_by_name(about.name)  # it warns of an option we do not use
            check_size(sheet.height, sheet.width, f"{source}, sheet {about.name!r},")
            rows = enumerate(sheet.to_python(), sheet.start[0] + 1 if sheet.start else 1)
            if filled := [(n, row) for n, row in rows if any(text_of(c).strip() for c in row)]:
                sheets[about.name] = filled
    except calamine.CalamineError as error:
        raise InputError(
            f"{source} is not a readable workbook ({error}); save the table alone, as .xlsx or "
            "CSV, not zipped and without a password"
        ) from None
    return sheets


def _choose(sheets: dict[str, Sheet], request: Request, file: str) -> Sheet:
    """The only sheet, the stated one, or the only one with the expected names side by side."""
    names = list(sheets)
    if len(names) < 2:
        return sheets[names[0]] if names else []
    if request.options.sheet is not None and (found := matches(request.options.sheet, names)):
        return sheets[names[found[0]]]
    expected = set(map(bare, request.expected))
    likely = [
        rows
        for rows in sheets.values()
        if any(expected <= {bare(text_of(cell)) for cell in row} for _, row in rows[:30])
    ]
    # A stated sheet that is absent is a slip, unless it was stated for an earlier file.
    if len(likely) != 1 or (request.options.sheet is not None and request.whole):
        raise InputError(
            f"{file} has the sheets {listing(names)}; choose one with `read: {{sheet: …}}`, or "
            "save it alone"
        )
    return likely[0]
