"""Checking the width of every row of delimited text, as pandas would pad a short one in silence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from imbalance_cli.data.formats.bits import counts_from, positions
from imbalance_cli.data.formats.dialect import SPACES, split
from imbalance_cli.data.formats.shape import Row, wrong_width
from imbalance_cli.data.formats.source import BLOCK, Source
from imbalance_cli.data.limits import MAX_LINE, check_size

_QUOTED = re.compile(rb'"[^"\r\n]*"')


class Census(NamedTuple):
    rows: int
    empty: list[int]  # the positions of rows of bare separators, counting blank lines
    plain: bool  # every line of the file is one row, but for a header of the same width
    spaced: bool = True  # a cell may start with a space


@dataclass(frozen=True)
class Body:
    """The rows of a file from `first_line` on."""

    source: Source
    separator: str
    first_line: int
    width: int

    def rows(self) -> Iterator[Row]:
        with self.source.open(skip=self.first_line - 1) as stream:
            lines = (line.replace("\0", "") for line in self.source.lines(stream))
            yield from split(lines, self.separator, self.first_line, str(self.source))

    def place(self, row: int) -> str:
        """Few rows are ever named, so their lines are looked up, not kept."""
        filled = (line for line, cells in self.rows() if "".join(cells).strip())
        return f"{self.source}, line {next(islice(filled, row, None))}"

    def census(self, limited: bool) -> Census:
        if quick := self._census_if_plain():
            check_size(quick.rows * limited, self.width, str(self.source))
            return quick
        rows, empty = 0, []
        for position, (line, cells) in enumerate(self.rows()):
            if not "".join(cells).strip():
                empty += [position] if cells else []
            elif len(cells) != self.width:
                raise wrong_width(f"{self.source}, line {line}", len(cells), self.width)
            else:
                rows += 1
                check_size(rows * limited, self.width, str(self.source))
        return Census(rows, empty, plain=False)

    def _census_if_plain(self) -> Census | None:
        """Much faster than splitting the rows."""
        if self.separator == SPACES:
            return None
        separator, gaps = self.separator.encode(), self.width - 1
        with self.source.open_bytes() as stream:
            above = b"".join(stream.readline(MAX_LINE) for _ in range(self.first_line - 1))
            if above.count(b"\r") != above.count(b"\r\n"):
                return None
            rows, spaced = 0, b' "' in above
            while block := stream.read(BLOCK):
                block += stream.readline(MAX_LINE)
                if (found := _plain_rows(block, separator, gaps)) is None:
                    return None
                rows, spaced = rows + found, spaced or b" " in block
        plain = not above or (self.first_line == 2 and _plain_rows(above, separator, gaps) == 1)
        return Census(rows, [], plain, spaced)


def _plain_rows(block: bytes, separator: bytes, gaps: int) -> int | None:
    """The number of rows, if each line is either blank or has `gaps` separators and some text."""
    if b'"' in block:
        if (b'""' + separator) * gaps in block:
            return None
        block = _QUOTED.sub(b"x", block)
    if b'"' in block or b"\0" in block:
        return None
    if b"\r" in block and b"\r" in (block := block.replace(b"\r\n", b"\n")):
        return None
    codes = np.frombuffer(block, np.uint8)
    starts = np.append(0, positions(codes[:-1] == ord("\n")) + 1)
    starts = starts[codes[starts] != ord("\n")]
    if (counts_from(starts, codes == ord(separator)) != gaps).any():
        return None
    first, blanks = codes[starts], separator + b" \t"
    maybe_bare = ((first <= ord(" ")) | (first == ord(separator))).any()
    if maybe_bare and not all(line.strip(blanks) for line in block.split(b"\n") if line):
        return None
    return len(starts)
