"""Delimited and space-aligned text. The first rows show how to read it; pandas reads it."""

import re
import warnings
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from imbalance_cli.data.cells import MISSING, text_of
from imbalance_cli.data.formats.census import Body
from imbalance_cli.data.formats.dialect import SPACES, find_separator, split
from imbalance_cli.data.formats.shape import SAMPLE_ROWS, Row, Shape, find_shape, wrong_width
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.limits import CELLS_AT_A_TIME, MAX_LINE
from imbalance_cli.data.names import tidy
from imbalance_cli.data.numbers import marks_shown, parse_number
from imbalance_cli.data.table import Header, Request, Table, at_lines, columns_of
from imbalance_cli.errors import InputError

DIGITS = frozenset("0123456789")


def recognises(source: Source) -> bool:
    return True


def read(source: Source, request: Request) -> Iterator[Table]:
    separator, (header, sample) = _survey(source, request)
    as_text = set(request.as_text(header))
    if not sample:
        yield Table(header, columns_of([], len(header.names)), at_lines(str(source), []))
        return
    body = Body(source, separator, sample[0].line, len(header.names) + header.spare)
    census = body.census(limited=request.whole)
    if request.whole:  # labels such as 0 and 1 lose nothing as numbers, which parse faster
        as_text -= {i for i in as_text if all(row.cells[i] in DIGITS for row in sample)}
    options = _options(body, header, sample, as_text)
    options |= {"skiprows": census.empty or None, "skipinitialspace": census.spaced}
    rows = 0
    for frame in _whole(body, options, census.plain) if request.whole else _chunks(body, options):
        yield _table(frame, header, body, rows)
        rows += len(frame)
    if rows != census.rows:
        raise InputError(f"{source}: cannot tell where its rows end; check its quotes")


def _survey(source: Source, request: Request) -> tuple[str, Shape]:
    """What the first rows show: the separator, the header and the decimal mark."""
    options, file = request.options, str(source)
    with source.open(options.skip or 0) as stream:
        lines = source.lines(stream)
        sample = _first_lines(lines)
        _refuse_other_formats("".join(sample)[:2000], file)
        separator = find_separator(sample, options.separator, file)
        rows = split(chain(sample, lines), separator, 1 + (options.skip or 0), file)
        first = list(islice((row for row in rows if row.filled), min(len(sample), SAMPLE_ROWS)))
    header, body = find_shape(first, request, file)
    cells = (cell for row in body for cell in row.cells[:200] if not cell.isdigit())
    shown = marks_shown(map(parse_number, map(tidy, cells)), enough=200)
    usual = "." if separator in (",", SPACES) else None
    found = shown.most_common(1)[0][0] if shown else usual
    return separator, Shape(replace(header, decimal=options.decimal or found), body)


def _first_lines(lines: Iterator[str]) -> list[str]:
    sample, size, filled = [], 0, 0
    for line in lines:
        sample.append(line)
        size, filled = size + len(line), filled + (not line.isspace())
        if filled == SAMPLE_ROWS or (size > MAX_LINE and len(sample) > 5):
            break
    return sample


def _refuse_other_formats(start: str, file: str) -> None:
    if re.match(r'\s*(\[\s*[\[{]|\{\s*"|<[?!]|<(html|table))', start, re.IGNORECASE):
        raise InputError(f"{file} holds JSON, XML or HTML, not a table; save it as CSV")
    if len(re.findall("[\1-\10\16-\32]", start)) > 20:
        raise InputError(f"{file} is not text, Excel or Parquet; unpack it, or save it as CSV")


def _options(body: Body, header: Header, sample: list[Row], as_text: set[int]) -> dict[str, Any]:
    """For pandas, which parses plain numbers and leaves all else as text."""
    gaps = {}
    for i, column in enumerate(zip(*(row.cells for row in sample), strict=True)):
        missing = {cell for cell in column if cell.strip().casefold() in MISSING}
        filled = [cell.strip() for cell in column if cell not in missing]
        if not all(map(parse_number, filled[:20])):
            as_text = as_text | {i}
        # NA is a gap only among numbers.
        gaps[i] = ["", *(missing - {""} if filled and i not in as_text else ())]
    decimal = header.decimal
    return {
        "sep": r"\s+" if body.separator == SPACES else body.separator,
        # With no mark known, a number that has one stays text, and is settled later.
        "decimal": decimal if decimal and decimal != body.separator else "\1",
        "header": None,
        "names": range(body.width),
        "dtype": dict.fromkeys(as_text, object),
        "na_values": gaps if any(len(each) > 1 for each in gaps.values()) else [""],
        "keep_default_na": False,
    }


def _whole(body: Body, options: dict[str, Any], plain: bool) -> Iterator[pd.DataFrame]:
    source, skip = body.source, body.first_line - 1
    # Given a path, pandas reads on all cores.
    direct = plain and source.encoding == "utf-8-sig" and not source.gzipped
    if direct:
        options = options | {"header": 0 if skip else None, "compression": None}
    while True:
        with (
            nullcontext(source.path.absolute()) if direct else source.open(skip) as stream,
            warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),
        ):
            # Even an empty `dtype` costs pandas a pass over the table.
            frame = pd.read_csv(stream, **options | {"dtype": options["dtype"] or None})
        texts = {i for i, dtype in frame.dtypes.items() if dtype.kind not in "iuf"}
        if texts <= options["dtype"].keys():
            yield frame
            return
        # Words came late in a column, so its earlier cells must be read again as text.
        options["dtype"] = options["dtype"] | dict.fromkeys(texts, object)


def _chunks(body: Body, options: dict[str, Any]) -> Iterator[pd.DataFrame]:
    with body.source.open(body.first_line - 1) as stream:
        rows = CELLS_AT_A_TIME // body.width
        yield from pd.read_csv(stream, **options, chunksize=rows, low_memory=False)


def _table(frame: pd.DataFrame, header: Header, body: Body, first_row: int) -> Table:
    columns = [column.to_numpy() for _, column in frame.items()]
    columns = [c.astype(str).astype(object) if c.dtype == bool else c for c in columns]
    used = len(header.names)
    for spare in columns[used:]:
        for row in np.flatnonzero(pd.notna(spare)).tolist():
            if text_of(spare[row]).strip():
                raise wrong_width(body.place(first_row + row), body.width, used)
    return Table(header, columns[:used], lambda row: body.place(first_row + row))
