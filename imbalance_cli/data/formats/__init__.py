"""File formats. To add one, write a module with `recognises` and `read`, and list it here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from imbalance_cli.data.formats import arff, delimited, excel, parquet, svmlight
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.limits import check_file, check_size
from imbalance_cli.data.names import bare, listing
from imbalance_cli.data.table import Header, Request, Table, join
from imbalance_cli.errors import InputError

FORMATS = (parquet, excel, arff, svmlight, delimited)  # told by their content, in this order


def read_tables(path: Path, request: Request) -> Iterator[Table]:
    """The rows of a file, in one or more parts."""
    source = Source(path, request.options.encoding)
    with source.explaining_errors():
        reader = next(each for each in FORMATS if each.recognises(source))
        yield from reader.read(source, request)


def read_whole(paths: Sequence[Path], request: Request) -> Table:
    """The rows of several files, end to end."""
    parts: list[Table] = []
    rows, ends = 0, []
    for path in paths:
        if path.is_file():
            check_file(path)
        before = rows
        for table in read_tables(path, request):
            rows += len(table)
            check_size(rows, len(table.columns), str(path))
            parts.append(table)
        if rows == before:
            raise InputError(f"{path} has no rows of data; export it again")
        ends.append(rows)
    headers = [part.header for part in parts]
    header = max(headers, key=lambda each: len(each.names)) if headers[0].sparse else headers[0]
    notices = dict.fromkeys(notice for each in headers for notice in each.notices)
    marks = {each.decimal for each in headers} - {None}
    decimal = marks.pop() if len(marks) == 1 else None
    table = join([_arranged(part, header) for part in parts])
    header = replace(header, notices=tuple(notices), decimal=decimal)
    return replace(table, header=header, file_ends=tuple(ends))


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
        raise InputError(
            f"{table.header.where}: the columns differ from those of {header.where} "
            f"({listing(names) or 'in their order'}); give every file the same columns"
        )
    return replace(table, columns=[columns[name] for name in wanted])
