"""Files of `dataset,method,mean` rows: published figures, or another tool's results."""

from collections.abc import Sequence
from math import isnan, nan
from pathlib import Path
from typing import NamedTuple

from imbalance_cli.data.columns.cells import MISSING, text_of
from imbalance_cli.data.columns.numbers import LARGEST, parse_number
from imbalance_cli.data.formats import read_whole
from imbalance_cli.data.formats.table import Request
from imbalance_cli.data.names import find_column, key, matches, tidy
from imbalance_cli.errors import InputError
from imbalance_cli.results.summary import MEAN, Cell, MeanTable
from imbalance_cli.spreadsheet import from_text
from imbalance_cli.words import listing

REQUIRED = ("dataset", "method", "mean")
NO_NUMBER = MISSING | {"failed", "unfinished"}


class Stated(NamedTuple):
    place: str  # the file and line
    experiment: str
    metric: str
    dataset: str
    method: str
    mean: float  # NaN if blank
    tolerance: float


def read_means(path: Path, also_required: Sequence[str] = ()) -> list[Stated]:
    required = (*REQUIRED, *also_required)
    table, _ = read_whole([path], Request(expected=REQUIRED))
    header = table.header
    if absent := [name for name in required if not matches(name, header.names)]:
        raise InputError(
            f"{header.where}: no column {listing(absent)}; it needs {','.join(required)}"
        )

    def texts(name: str) -> list[str]:
        if not matches(name, header.names):
            return [""] * len(table)
        column = table.columns[find_column(name, header.names, header.where)]
        return [from_text(tidy(text_of(cell))) for cell in column]

    places = [table.place(row) for row in range(len(table))]
    names = [_spelled_alike(texts(name)) for name in ("experiment", "metric", "dataset", "method")]
    numbers = [
        [
            _number(text, header.decimal, f"{place}, column {name!r}")
            for text, place in zip(texts(name), places, strict=True)
        ]
        for name in ("mean", "tolerance")
    ]
    rows = [Stated(*row) for row in zip(places, *names, *numbers, strict=True)]
    _check_names(rows)
    return rows


def _spelled_alike(names: list[str]) -> list[str]:
    first = {key(MEAN): MEAN}
    return [first.setdefault(key(name), name) for name in names]


def _number(text: str, decimal: str | None, place: str) -> float:
    if text.casefold() in NO_NUMBER:
        return nan
    number = parse_number(text)
    if not number or number.unit not in ("", "%") or abs(max(number.readings.values())) > LARGEST:
        raise InputError(f"{place}: {text[:40]!r} is not a number; correct it or leave it blank")
    values = (
        {number.readings[decimal]} if decimal in number.readings else {*number.readings.values()}
    )
    if len(values) > 1:
        raise InputError(f"{place}: {text!r} can be read two ways; write it with more decimals")
    return values.pop() / (100 if number.unit else 1)


def _check_names(rows: list[Stated]) -> None:
    seen = set()
    for row in rows:
        if not (row.dataset and row.method):
            raise InputError(f"{row.place}: the dataset or the method is blank; fill it in")
        if (cell := (row.experiment, row.metric, row.dataset, row.method)) in seen:
            raise InputError(
                f"{row.place}: {row.method!r} on {row.dataset!r} stands twice; keep one row"
            )
        seen.add(cell)


def read_tables(path: Path, metric: str | None) -> list[MeanTable]:
    """A table for each experiment and metric in the file, or for `metric` alone."""
    groups: dict[tuple[str, str], list[Stated]] = {}
    for row in read_means(path):
        if row.dataset != MEAN and (not metric or key(row.metric) in ("", key(metric))):
            groups.setdefault((row.experiment or path.stem, row.metric), []).append(row)
    if not groups:
        wanted = f"with the metric {metric!r}" if metric else f"other than {MEAN}"
        raise InputError(f"{path} has no rows {wanted}; add some")
    return [_table(*names, rows) for names, rows in groups.items()]


def _table(experiment: str, metric: str, rows: list[Stated]) -> MeanTable:
    methods = list(dict.fromkeys(row.method for row in rows))
    cells = {row.dataset: [Cell(status="unfinished")] * len(methods) for row in rows}
    for row in rows:
        if not isnan(row.mean):
            cells[row.dataset][methods.index(row.method)] = Cell(row.mean)
    return MeanTable(experiment, metric, methods, cells)
