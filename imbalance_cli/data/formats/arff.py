"""Weka's ARFF, dense or sparse, and KEEL's variant of it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from imbalance_cli.data.formats.shape import wrong_width
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.limits import CELLS_AT_A_TIME, check_size
from imbalance_cli.data.names import find_column, key, listing, tidy
from imbalance_cli.data.table import Header, Request, Table, at_lines, columns_of
from imbalance_cli.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,]*+)\s*+(,|\Z)""")
_ENTRY = re.compile(rf"""\s*+(\d{{1,9}})\s++({_QUOTED}|(?!['"])[^,]++)\s*+(,|\Z)""")
_UNCOMMENTED = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=\S)%)*+")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_KEYWORD = re.compile(r"@([a-zA-Z]+)\s*(.*)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}

Lines = Iterator[tuple[int, str]]


class Attribute(NamedTuple):
    name: str
    levels: list[str]  # of a nominal one


def recognises(source: Source) -> bool:
    _, first = next(source.content("%"), (0, ""))
    return bool(re.match(r"@(relation|attribute)(\s|$)", first, re.IGNORECASE))


def read(source: Source, request: Request) -> Iterator[Table]:
    file, lines = str(source), _without_comments(source)
    header, attributes = _declarations(lines, file)
    # A short sparse file can stand for a huge table.
    check_size(sum(line[0] == "{" for _, line in source.content("%")), len(attributes), file)
    defaults = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]
    while True:
        part = list(islice(lines, CELLS_AT_A_TIME // len(attributes)))
        rows = [_row(line, defaults, f"{file}, line {number}") for number, line in part]
        place = at_lines(file, [number for number, _ in part])
        table = Table(header, columns_of(rows, len(attributes)), place)
        _check_levels(table, attributes)
        yield table
        if not part:
            return


def _without_comments(source: Source) -> Lines:
    for number, line in source.content("%"):
        if "%" in line and (match := _UNCOMMENTED.match(line)):
            line = match[0].rstrip()
        yield number, line


def _declarations(lines: Lines, file: str) -> tuple[Header, list[Attribute]]:
    attributes: list[Attribute] = []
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


def _header(attributes: list[Attribute], listed: dict[str, set[int]], file: str) -> Header:
    every = set(range(len(attributes)))
    outputs = listed.get("output", set())
    return Header(
        file,
        tuple(attribute.name for attribute in attributes),
        target=max(outputs or every),
        categorical=frozenset(i for i in every if attributes[i].levels),
        ignored=frozenset(every - (listed.get("input") or every - outputs)),
        decimal=".",
    )


def _attribute(text: str, where: str) -> Attribute:
    if match := _ATTRIBUTE.fullmatch(text):
        name, kind = tidy(_unquoted(match[1])), match[2]
        if kind.startswith("{") and kind.endswith("}"):
            return Attribute(name, _values(kind[1:-1], where))
        if re.match(r"numeric|real|integer|string|date", kind, re.IGNORECASE):
            return Attribute(name, [])
    raise InputError(
        f"{where}: expected `@attribute NAME TYPE`, with the type numeric, real, integer, string, "
        "date or {a, b}; put quotes around a name with spaces"
    )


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


def _row(line: str, defaults: list[str], where: str) -> list[str]:
    width = len(defaults)
    if line.startswith("{"):
        return _sparse_row(line, defaults, where)
    values = _values(line, where)
    if len(values) == 1 < width:  # Weka also takes tabs and spaces
        values = list(map(_unquoted, re.findall(rf"{_QUOTED}|\S+", line)))
    if len(values) == width + 1 and not values[-1]:
        values.pop()
    if len(values) != width:
        raise wrong_width(where, len(values), width)
    return values


def _sparse_row(line: str, defaults: list[str], where: str) -> list[str]:
    if not line.endswith("}") or re.search(r"\}\s*,\s*\{[\d.\s]*\}$", line):
        raise InputError(f"{where}: a sparse row must be one {{…}}, with no weight; correct it")
    row, seen = defaults.copy(), set()
    for match in _tokens(_ENTRY, line[1:-1], where) if line[1:-1].strip() else ():
        if (index := int(match[1])) >= len(row) or index in seen:
            raise InputError(
                f"{where}: index {index} is repeated or above {len(row) - 1}; correct it"
            )
        seen.add(index)
        row[index] = _unquoted(match[2])
    return row


def _check_levels(table: Table, attributes: list[Attribute]) -> None:
    for (name, levels), values in zip(attributes, table.columns, strict=True):
        if levels and (odd := set(values) - set(levels)):
            allowed = {*map(key, levels), "", "?", "<null>"}
            if odd := {value for value in odd if key(value) not in allowed}:
                row = next(i for i, value in enumerate(values) if value in odd)
                raise InputError(
                    f"{table.place(row)}, column {name!r}: {values[row][:40]!r} is not among "
                    f"{listing(levels)}; correct it, or add it to the @attribute line"
                )
