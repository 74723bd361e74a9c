"""Delimited and space-aligned text. We check the rows' widths; pandas parses the cells."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat
from typing import Any, TextIO

import pandas as pd
from numpy.typing import NDArray

from imbalance_cli.data.cells import MISSING
from imbalance_cli.data.formats.dialect import SPACES, find_separator, split
from imbalance_cli.data.formats.shape import SAMPLE_ROWS, Row, Shape, find_shape, wrong_width
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.names import tidy
from imbalance_cli.data.numbers import marks_shown, parse_number
from imbalance_cli.data.table import Header, Request, Table, at_lines, columns_of
from imbalance_cli.errors import InputError

BLOCK = 1 << 21  # characters read at a time
_QUOTED = re.compile(r'"[^"\n]*"')
_MISSING = sorted({spell(text) for text in MISSING for spell in (str, str.upper)} | {"NaN", "None"})


def recognises(source: Source) -> bool:
    return True


def read(source: Source, request: Request) -> Iterator[Table]:
    separator, (header, body) = _survey(source, request)
    as_text = {*request.as_text(header), *_not_numbers(body, header)}
    if not body:
        yield Table(header, columns_of([], len(header.names)), at_lines(str(source), []))
        return
    parser = Parser(source, header, separator, as_text)
    with source.open() as stream:
        for _ in islice(source.lines(stream), body[0].line - 1):
            pass
        yield from parser.tables(stream, body[0].line)


def _survey(source: Source, request: Request) -> tuple[str, Shape]:
    """What the first rows show: the separator, the header and the decimal mark."""
    options, file = request.options, str(source)
    with source.open() as stream:
        lines = islice(source.lines(stream), options.skip, None)
        sample = _first_lines(lines)
        _refuse_other_formats("".join(sample)[:2000], file)
        separator = find_separator(sample, options.separator, file)
        rows = split(chain(sample, lines), separator, 1 + (options.skip or 0), file)
        first = list(islice((row for row in rows if row.filled), min(len(sample), SAMPLE_ROWS)))
    header, body = find_shape(first, request, file)
    shown = marks_shown(parse_number(tidy(cell)) for row in body for cell in row.cells[:200])
    usual = "." if separator in (",", SPACES) else None
    found = shown.most_common(1)[0][0] if shown else usual
    return separator, Shape(replace(header, decimal=options.decimal or found), body)


def _first_lines(lines: Iterator[str]) -> list[str]:
    sample, size, filled = [], 0, 0
    for line in lines:
        sample.append(line)
        size, filled = size + len(line), filled + (not line.isspace())
        if filled == SAMPLE_ROWS or (size > BLOCK and len(sample) > 5):
            break
    return sample


def _refuse_other_formats(start: str, file: str) -> None:
    if re.match(r'\s*(\[\s*[\[{]|\{\s*"|<[?!]|<(html|table))', start, re.IGNORECASE):
        raise InputError(f"{file} holds JSON, XML or HTML, not a table; save it as CSV")
    if len(re.findall("[\1-\10\16-\32]", start)) > 20:
        raise InputError(f"{file} is not text, Excel or Parquet; unpack it, or save it as CSV")


def _not_numbers(body: list[Row], header: Header) -> Iterator[int]:
    """The columns that start with words, where NA must not be taken for a missing number."""
    for i in range(len(header.names)):
        cells = (row.cells[i].strip() for row in body[:20] if i < len(row.cells))
        if any(cell.casefold() not in MISSING and not parse_number(cell) for cell in cells):
            yield i


@dataclass
class Parser:
    source: Source
    header: Header
    separator: str
    as_text: set[int]

    @property
    def width(self) -> int:
        return len(self.header.names) + self.header.spare

    def tables(self, stream: TextIO, line: int) -> Iterator[Table]:
        rest = self.source.lines(stream)
        while text := stream.read(BLOCK):
            text = (text + next(rest, "")).removesuffix("\n")
            lines = text.split("\n")
            numbers: Sequence[int] = range(line, line + len(lines))
            if self._is_regular(text, lines):
                line += len(lines)
            else:
                text, numbers, line = self._rewritten(lines, rest, line)
            if numbers:
                yield self._table(text, numbers)

    def _is_regular(self, text: str, lines: list[str]) -> bool:
        """Whether each line is plainly one row of the right width. pandas would pad a short one."""
        if self.separator == SPACES or self.header.spare or "\0" in text:
            return False
        if '"' in text:
            if '"' in (text := _QUOTED.sub("", text)):
                return False
            lines = text.split("\n")
        counts = set(map(str.count, lines, repeat(self.separator)))
        # A row of bare separators is no row.
        return counts == {self.width - 1} and all(
            map(str.strip, lines, repeat(self.separator + " "))
        )

    def _rewritten(
        self, lines: list[str], rest: Iterator[str], first: int
    ) -> tuple[str, list[int], int]:
        """The rows that start in `lines` as regular text, their line numbers, and the next one."""
        read = first

        def counted() -> Iterator[str]:
            nonlocal read
            for line in chain((line + "\n" for line in lines), rest):
                read += 1
                yield line.replace("\0", "")

        text, numbers, used = io.StringIO(), [], len(self.header.names)
        writer = csv.writer(
            text, delimiter=self.separator, lineterminator="\n", quoting=csv.QUOTE_ALL
        )
        for line, cells in split(counted(), self.separator, first, str(self.source)):
            if "".join(cells).strip():
                if len(cells) != self.width:
                    raise wrong_width(str(self.source), line, len(cells), self.width)
                if "".join(cells[used:]).strip():
                    raise wrong_width(str(self.source), line, len(cells), used)
                writer.writerow(cells[:used])
                numbers.append(line)
            if read >= first + len(lines):
                break
        return text.getvalue(), numbers, read

    def _table(self, text: str, lines: Sequence[int]) -> Table:
        columns = self._parse(text)
        if (
            surprises := {i for i, c in enumerate(columns) if c.dtype.kind not in "iuf"}
            - self.as_text
        ):
            self.as_text |= surprises
            columns = self._parse(text)
        return Table(self.header, columns, at_lines(str(self.source), lines))

    def _parse(self, text: str) -> list[NDArray[Any]]:
        names, decimal = range(len(self.header.names)), self.header.decimal
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=self.separator,
            # With no mark known, a number that has one stays text, and is settled later.
            decimal=decimal if decimal and decimal != self.separator else "\1",
            header=None,
            names=names,
            dtype=dict.fromkeys(self.as_text, object),
            na_values={i: _MISSING for i in names if i not in self.as_text},
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
        )
        return [column.to_numpy() for _, column in frame.items()]
