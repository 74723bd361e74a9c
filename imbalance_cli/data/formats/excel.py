"""Excel and OpenDocument workbooks, through calamine."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from imbalance_cli.data.columns.cells import text_of
from imbalance_cli.data.formats.header import SAMPLE_ROWS, Line, find_header, wrong_width
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.formats.table import Request, Table, at_lines
from imbalance_cli.data.limits import check_size
from imbalance_cli.data.names import bare, matches
from imbalance_cli.errors import InputError
from imbalance_cli.words import listing

Sheet = list[tuple[int, list[Any]]]  # the rows that are not empty, with their numbers


def recognises(source: Source) -> bool:
    return source.magic.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def read(source: Source, request: Request) -> Iterator[Table]:
    file = str(source)
    rows = _choose(_sheets(source), request, file)
    rows = [(number, row) for number, row in rows if number > (request.stated.skip or 0)]
    first = [Line(number, [text_of(c).strip() for c in row]) for number, row in rows[:SAMPLE_ROWS]]
    header, body = find_header(first, request, file)
    rows, width = [each for each in rows if body and each[0] >= body[0].number], len(header.names)
    for number, row in rows:
        if any(cell != "" for cell in row[width:]):
            raise wrong_width(file, Line(number, row), width, "row")
    # Numbers stay numbers, so that no decimal mark has to be guessed.
    cells = [[c if type(c) in (int, float) else text_of(c) for c in row[:width]] for _, row in rows]
    columns = list(np.array(cells, object).reshape(len(rows), width).T)
    yield Table(header, columns, at_lines(file, [number for number, _ in rows], "row"))


def _sheets(source: Source) -> dict[str, Sheet]:
    """The visible sheets that hold something."""
    try:
        import python_calamine as calamine
    except ImportError:
        raise InputError(f"{source} needs an extra; run `pip install 'imbx[excel]'`") from None
    sheets = {}
    try:
        with source.open_bytes() as stream:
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
        remedy = "save the table alone, as .xlsx or CSV, without a password"
        raise InputError(f"{source} is not a readable workbook ({error}); {remedy}") from None
    return sheets


def _choose(sheets: dict[str, Sheet], request: Request, file: str) -> Sheet:
    """The only sheet, the stated one, or the only one with the expected names side by side."""
    names = list(sheets)
    if len(names) < 2:
        return sheets[names[0]] if names else []
    sheet = request.stated.sheet or (request.earlier and request.earlier.sheet)
    if sheet and (found := matches(sheet, names)):
        return sheets[names[found[0]]]
    expected = set(map(bare, request.expected))
    likely = [
        rows
        for rows in sheets.values()
        if any(expected <= {bare(text_of(cell)) for cell in row} for _, row in rows[:30])
    ]
    if len(likely) != 1 or request.stated.sheet:
        raise InputError(f"{file} has the sheets {listing(names)}; set `read: {{sheet: …}}`")
    return likely[0]
