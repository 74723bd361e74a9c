"""Weka's ARFF, dense or sparse, and KEEL's variant of it."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from imbalance_cli.column import Column
from imbalance_cli.data.columns.cells import Cells
from imbalance_cli.data.formats.header import Line, wrong_width
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.formats.table import Header, Request, Table, at_lines, text_columns
from imbalance_cli.data.limits import check_size, rows_at_a_time
from imbalance_cli.data.names import find_column, key, tidy
from imbalance_cli.errors import InputError
from imbalance_cli.words import listing

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,]*+)\s*+(,|\Z)""")
_ENTRY = re.compile(rf"""\s*+(\d{{1,9}})\s++({_QUOTED}|(?!['"])[^,]++)\s*+(,|\Z)""")
_COMMENTED = re.compile(rf"^((?:{_QUOTED}|\s++(?!%)|\S)*+).*")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_KEYWORD = re.compile(r"@([a-zA-Z]+)\s*(.*)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA_DATES = {  # longer patterns first
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM?": "%m", "dd?": "%d", "HH?": "%H"},
    **{"hh?": "%I", "mm?": "%M", "ss?": "%S", "S+": "%f", "a": "%p", "E+": "%a", "[ZXz]+": "%z"},
}


def recognises(source: Source) -> bool:
    _, first = next(source.content("%"), (0, ""))
    return bool(re.match(r"@(relation|attribute)(\s|$)", first, re.IGNORECASE))


def read(source: Source, request: Request) -> Iterator[Table]:
    file, content = str(source), source.content("%")
    lines = ((n, _COMMENTED.sub(r"\1", line) if "%" in line else line) for n, line in content)
    header, attributes = _declarations(lines, file)
    if not request.earlier:  # a short sparse file can stand for a huge table
        given = [line.count(",") + 1 for _, line in source.content("%") if line[0] == "{"]
        check_size(len(given), len(attributes), file, sum(given))
    defaults = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]
    while True:
        part = list(islice(lines, rows_at_a_time(len(attributes))))
        rows = [_row(line, defaults, file, number) for number, line in part]
        place = at_lines(file, [number for number, _ in part])
        table = Table(header, text_columns(rows, len(attributes)), place)
        _check_declared(table)
        yield table
        if not part:
            return


def _declarations(lines: Iterator[tuple[int, str]], file: str) -> tuple[Header, list[Column]]:
    attributes: list[Column] = []
    listed: dict[str, set[int]] = {}
    for number, line in lines:
        where, match = f"{file}, line {number}", _KEYWORD.fullmatch(line)
        keyword, rest = (match[1].lower(), match[2]) if match else ("", "")
        if keyword == "data" and attributes:
            return _header(attributes, listed, file), attributes
        if keyword == "attribute":
            attributes.append(_attribute(rest, where))
            check_size(0, len(attributes), file)
        elif keyword in ("input", "inputs", "output", "outputs"):
            names = [attribute.name for attribute in attributes]
            found = {find_column(name, names, where) for name in _values(rest, where) if name}
            listed[keyword.removesuffix("s")] = found
        elif keyword != "relation":
            raise InputError(f"{where}: expected @attribute lines and then @data; correct it")
    raise InputError(f"{file} has no @data line; add one above the rows")


def _header(attributes: list[Column], listed: dict[str, set[int]], file: str) -> Header:
    every = set(range(len(attributes)))
    outputs = listed.get("output", set())
    inputs = listed.get("input") or every - outputs
    ignored = dict.fromkeys(every - inputs, "not among the file's @inputs")
    declared = {i: each for i, each in enumerate(attributes) if each.kind != "number"}
    names = tuple(attribute.name for attribute in attributes)
    return Header(file, names, True, max(outputs or every), declared, ignored, decimal=".")


def _attribute(text: str, where: str) -> Column:
    if match := _ATTRIBUTE.fullmatch(text):
        name, kind = tidy(_unquoted(match[1])), match[2]
        if kind.startswith("{") and kind.endswith("}"):
            return Column(name, "category", tuple(_values(kind[1:-1], where)))
        if re.match(r"date\b", kind, re.IGNORECASE):
            return _date(name, _unquoted(kind[4:].strip()))
        if re.match(r"numeric|real|integer|string", kind, re.IGNORECASE):
            return Column(name)
    raise InputError(
        f"{where}: expected `@attribute NAME TYPE`, with the type numeric, real, integer, string, "
        "date or {a, b}; put quotes around a name with spaces"
    )


def _date(name: str, java: str) -> Column:
    for pattern, directive in _JAVA_DATES.items():
        java = re.sub(rf"(?<!%){pattern}", directive, java)
    order = re.match(r"(%a\W*)?%([dm])", java := java.replace("'", ""))
    dates = {"d": "day-first", "m": "month-first"}[order[2]] if order else None
    return Column(name, "date", dates=dates, date_format=java or None)


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token.strip()
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _tokens(pattern: re.Pattern[str], text: str, where: str) -> Iterator[re.Match[str]]:
    at = 0
    while match := pattern.match(text, at):
        yield match
        if not match.groups()[-1]:
            return
        at = match.end()
    raise InputError(f"{where}: cannot read {text[at:][:30]!r}; check its quotes and commas")


def _values(text: str, where: str) -> list[str]:
    if "'" not in text and '"' not in text:
        return [value.strip() for value in text.split(",")]
    return [_unquoted(match[1]) for match in _tokens(_VALUE, text, where)]


def _row(line: str, defaults: list[str], file: str, number: int) -> list[str]:
    width, where = len(defaults), f"{file}, line {number}"
    if line.startswith("{"):
        return _sparse_row(line, defaults, where)
    values = _values(line, where)
    if len(values) == 1 < width:  # Weka also takes tabs and spaces
        values = list(map(_unquoted, re.findall(rf"{_QUOTED}|\S+", line)))
    if len(values) == width + 1 and not values[-1]:
        values.pop()
    if len(values) != width:
        raise wrong_width(file, Line(number, values), width)
    return values


def _sparse_row(line: str, defaults: list[str], where: str) -> list[str]:
    if not line.endswith("}") or re.search(r"\}\s*,\s*\{[\d.\s]*\}$", line):
        raise InputError(f"{where}: a sparse row must be one {{…}}, with no weight; correct it")
    row, seen = defaults.copy(), set()
    for match in _tokens(_ENTRY, line[1:-1], where) if line[1:-1].strip() else ():
        if (index := int(match[1])) >= len(row) or index in seen:
            raise InputError(f"{where}: index {index} is repeated or above {len(row) - 1}")
        seen.add(index)
        row[index] = _unquoted(match[2])
    return row


def _check_declared(table: Table) -> None:
    for i, column in table.header.declared.items():
        cells = Cells(column.name, table.columns[i], table.place)
        allowed = {*map(key, column.levels), "", "?", "<null>"}
        wrong = np.array([key(text) not in allowed for text in cells.texts], bool)
        if column.kind == "date":
            spelling = column.date_format or "ISO8601"
            wrong &= pd.to_datetime(cells.texts, format=spelling, utc=True, errors="coerce").isna()
        problem = f"among {listing(column.levels)}" if column.levels else "in the declared format"
        cells.refuse(wrong, f"is not {problem}; correct it, or its @attribute line")
