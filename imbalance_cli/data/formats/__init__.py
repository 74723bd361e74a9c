"""File formats. To add one, write a module with `recognises` and `read`, and list it here."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from imbalance_cli.data import limits
from imbalance_cli.data.columns.cells import text_of
from imbalance_cli.data.formats import arff, delimited, excel, frames, svmlight
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.formats.table import Header, Request, Table, join
from imbalance_cli.data.names import bare
from imbalance_cli.errors import InputError
from imbalance_cli.words import listing

FORMATS = (frames, excel, arff, svmlight)  # told by their content; all else is delimited text


def read_parts(data: Path | pd.DataFrame, request: Request) -> Iterator[Table]:
    """The rows of a file or a frame, in one or more parts."""
    if isinstance(data, pd.DataFrame):
        yield from frames.read_frame(data)
        return
    source = Source(data, request.stated.encoding, getattr(request.earlier, "encoding", None))
    with source.explaining_errors():
        reader = next((each for each in FORMATS if each.recognises(source)), delimited)
        yield from _without_totals(reader.read(source, request))


def _without_totals(parts: Iterator[Table]) -> Iterator[Table]:
    last = next(parts)
    for part in parts:
        if len(part):
            last, part = part, last
        yield part
    column = next((c for c in last.columns if len(c) > 1 and text_of(c[-1]).strip()), [""])
    totals = re.fullmatch(r" *(grand )?(totals?|sum|summe):? *", text_of(column[-1]), re.IGNORECASE)
    words = (c for c in last.columns if re.match(r" *[^\W\d]", text_of(c[-1])))
    if totals and not any(c[-1] in c[:-1] for c in words):  # else it is a row, such as a shop's
        notice = f"{last.place(len(last) - 1)} holds totals, and was left out"
        header = replace(last.header, notices=(*last.header.notices, notice))
        last = replace(last.take(np.arange(len(last) - 1)), header=header)
    yield last


def read_whole(files: Sequence[Path | pd.DataFrame], request: Request) -> tuple[Table, list[int]]:
    """The rows of several files, end to end, and where each file's rows end."""
    parts, ends = [], [0]
    for file in files:
        name, rows = str(file) if isinstance(file, Path) else frames.FRAME, ends[-1]
        if isinstance(file, Path) and file.is_file() and file.stat().st_size > limits.MAX_BYTES:
            raise InputError(f"{file} passes the limit of 2 GB; use a sample of its rows")
        for table in read_parts(file, request):
            limits.check_size(rows := rows + len(table), len(table.columns), name)
            parts.append(table)
        if rows == ends[-1]:
            raise InputError(f"{name} has no rows of data; export it again")
        ends.append(rows)
    headers = [part.header for part in parts]
    header = max(headers, key=lambda each: len(each.names)) if headers[0].sparse else headers[0]
    notices = dict.fromkeys(notice for each in headers for notice in each.notices)
    marks = [*{each.likely_decimal for each in headers} - {None}]
    header = replace(header, notices=(*notices,), decimal=marks[0] if len(marks) == 1 else None)
    return join([_arranged(part, header) for part in parts if len(part)], header), ends[1:]


def _arranged(table: Table, header: Header) -> Table:
    """`table` with the columns of `header`, in their order."""
    if table.header.names == header.names:
        return table
    columns = dict(zip(map(bare, table.header.names), table.columns, strict=True))
    wanted = list(map(bare, header.names))
    if table.header.sparse:
        columns = dict.fromkeys(wanted, np.zeros(len(table))) | columns
    if sorted(columns) != sorted(wanted):
        odd = columns.keys() ^ set(wanted)
        names = [name for name in (*header.names, *table.header.names) if bare(name) in odd]
        differ = f"the columns differ from those of {header.where} ({listing(names) or 'in order'})"
        raise InputError(f"{table.header.where}: {differ}; give every file the same columns")
    return replace(table, columns=[columns[name] for name in wanted])
