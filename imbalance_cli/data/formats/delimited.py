"""Delimited and space-aligned text. The first rows show how to read it, and pyarrow reads it."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow

from imbalance_cli.data.columns.cells import Texts
from imbalance_cli.data.columns.numbers import marks_shown, parse_number
from imbalance_cli.data.formats.header import SAMPLE_ROWS, Line, find_header, wrong_width
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.formats.table import Header, Request, Table, at_lines, text_columns
from imbalance_cli.data.limits import MAX_LINE, rows_at_a_time
from imbalance_cli.data.names import tidy
from imbalance_cli.errors import InputError

_SEPARATORS = "\t;|, "
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": " ", "spaces": " ", "whitespace": " "}
_NOTE = re.compile(r"^[#\x1a]|^\+--|[^\W\d]{2}.* |\d [^\W\d]{3}")  # a comment, a border or words
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def read(source: Source, request: Request) -> Iterator[Table]:
    (header, line), file = _survey(source, request), str(source)
    used, width = len(header.names), len(header.names) + header.spare
    yield Table(header, text_columns([], used), at_lines(file, []))
    size = rows_at_a_time(width) * width * (4 if request.earlier else 16)  # characters
    notes: list[Line] = []  # lines that are a footer, unless a row follows them
    with source.open() as stream:
        rest = source.lines(stream)
        list(islice(rest, line - 1))
        while block := stream.read(size) + next(rest, ""):
            start, line = line, line + block.count("\n") + (block[-1] != "\n")
            if not notes and (columns := _by_pyarrow(block, line - start, header)):
                yield Table(header, columns, at_lines(file, range(start, line)))
                continue
            rows, lines = [], chain(re.findall(".*\n|.+", block), rest)  # a quoted cell may run on
            for row in split(lines, header.separator, start, file):
                if 0 < row.filled <= 2 and len(row.cells) < width and _NOTE.search(row.cells[0]):
                    notes.append(row)
                elif row.filled and (notes or len(row.cells) != width or row.length > used):
                    raise wrong_width(file, [*notes, row][0], used)
                elif row.filled:
                    rows.append(row)
                if row.number + row.spans >= line:
                    line = row.number + row.spans
                    break
            columns = text_columns([row.cells for row in rows], width)[:used]
            yield Table(header, columns, at_lines(file, [row.number for row in rows]))
    if notes:
        notice = f"{file}: the table ends above line {notes[0].number}; the rest was skipped"
        yield Table(replace(header, notices=(notice,)), text_columns([], used), at_lines(file, []))


def _by_pyarrow(block: str, lines: int, header: Header) -> list[Texts] | None:
    """The columns, if each line is one full row. pyarrow cannot say which line is not."""
    if header.separator == " " or header.spare or ('"' in block and ' "' in block) or "\0" in block:
        return None
    names = list(map(str, range(len(header.names))))
    try:
        table = arrow.read_csv(
            pa.array([block]).buffers()[2],  # its threads must not hold an object of Python's
            arrow.ReadOptions(column_names=names, block_size=max(1 << 20, 500 * len(names))),
            arrow.ParseOptions(delimiter=header.separator, newlines_in_values='"' in block),
            arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != lines or table.columns[-1][-1].as_py().endswith("\n"):  # an open quote
        return None
    spaced = " " in block or (header.separator != "\t" and "\t" in block) or not block.isascii()
    columns = [pc.utf8_trim_whitespace(each) if spaced else each for each in table.columns]
    empty = np.ones(lines, bool)
    for column in columns:
        if not (empty := empty & np.asarray(pc.equal(column, ""))).any():
            return list(map(Texts, columns))
    return None


def split(lines: Iterable[str], separator: str, start: int, file: str) -> Iterator[Line]:
    """Every row, by Python's reader, which can tell its line."""
    raw: list[str] = []

    def feed() -> Iterator[str]:
        for line in lines:
            raw.append(line.replace("\t", " ").strip() + "\n" if separator == " " else line)
            yield raw[-1].replace("\0", "")
        if raw:
            raise csv.Error  # the file ends inside a quote

    try:
        for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
            if len(raw) > 1 and _swallows_rows(raw, separator, len(cells)):
                raise csv.Error
            yield Line(start, list(map(str.strip, cells)), raw[0].startswith('"'), len(raw))
            start += len(raw)
            raw.clear()
    except csv.Error:
        problem = 'a quote (") opens a value but does not end it; close it, and double any inside'
        raise InputError(f"{file}, line {start}: {problem}") from None


def _swallows_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether a cell of several lines is really rows between two stray quotes."""
    list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    rows = [line.split(separator) for line in lines if line.count(separator) == width - 1 > 0]
    numbers = [{i for i, cell in enumerate(row) if parse_number(cell.strip())} for row in rows]
    return 2 * len(rows) > len(lines) and (not numbers[0] or bool(numbers[0] & numbers[-1]))


def _survey(source: Source, request: Request) -> tuple[Header, int]:
    """What the first rows show, and the line at which the data starts."""
    file, skip = str(source), request.stated.skip or 0
    with source.open() as stream:
        lines = islice(source.lines(stream), skip, None)
        sample = list(islice(lines, 5))  # and of long lines, no more than a few million characters
        sample += islice(lines, min(SAMPLE_ROWS, 10 * MAX_LINE // (len("".join(sample)) + 1)))
        if len(re.findall("[\1-\10\16-\32]", "".join(sample)[:2000])) > 20:
            raise InputError(f"{file} is not text, Excel or Parquet; unpack it, or save it as CSV")
        separator = _separator([line for line in sample if line.strip()], request, file)
        rows = split(chain(sample, lines), separator, 1 + skip, file)
        first = list(islice((row for row in rows if row.filled), len(sample)))
    header, body = find_header(first, request, file)
    cells = (cell for row in body for cell in row.cells[:200] if not cell.isdigit())
    shown = marks_shown(map(parse_number, map(tidy, cells)), enough=200)
    mark = max(shown, key=shown.__getitem__, default=None)
    return replace(header, separator=separator, decimal=mark), body[0].number if body else 2**62


def _separator(lines: list[str], request: Request, file: str) -> str:
    earlier = request.earlier and request.earlier.separator
    if stated := request.stated.separator or earlier:
        stated = _SPELLED_OUT.get(stated.casefold(), stated)
        if len(stated) != 1 or stated in '"\r\n\0' or not stated.isascii():
            raise InputError(f"{file}: `separator:` must be one character, `tab` or `spaces`")
        if request.stated.separator or 2 * sum(stated in line for line in lines) > len(lines):
            return stated
    text = "".join(line[:2000].strip(" \n") + "\n" for line in lines[:60]).replace("\0", "")
    present = [separator for separator in _SEPARATORS if separator in text]
    if len(present) == 1 and present != [" "]:
        return present[0]
    import clevercsv

    # It knows no aligned columns, and is slow on long lines.
    dialect = clevercsv.Sniffer().sniff(re.sub(r" [ \t]+", " ", text), list(_SEPARATORS))
    return (dialect and dialect.delimiter) or ","
