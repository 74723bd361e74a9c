"""Deciding a column's kind and format once, and reading its cells by them."""

import re
from dataclasses import replace

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column, Kind
from imbalance_cli.data.columns.categories import learn_levels, read_levels
from imbalance_cli.data.columns.cells import MISSING, SAMPLE, Cells
from imbalance_cli.data.columns.dates import date_format, learn_dates, read_dates
from imbalance_cli.data.columns.ids import MANY, has_fractions
from imbalance_cli.data.columns.numbers import parse_number, read_numbers
from imbalance_cli.data.names import TRUTH, is_boolean, key


def kind_of(cells: Cells, declared: Kind) -> Kind:
    """Every file may be said to declare a number, so only another kind counts."""
    if declared == "date":
        return "date"
    nominal = declared == "category"
    if not nominal and cells.plain is not None and has_fractions(cells.plain[:SAMPLE]):
        return "number"
    some_cells = cells if nominal or len(cells.sample.texts) <= 3 else cells.sample
    found = zip(some_cells.texts, some_cells.counts.tolist(), strict=True)
    filled = [(text, count) for text, count in found if text.casefold() not in MISSING]
    texts, counts = [text for text, _ in filled], np.array([count for _, count in filled])
    if texts and not nominal and all(map(date_format, texts[:: len(texts) // 50 + 1])):
        return "date"
    if nominal or cells.plain is None:
        keys = set(map(key, texts))
        if keys <= {"0", "1"}:
            return "number"
        if is_boolean(keys) and len(set(map(key, cells.texts)) - MISSING) == len(keys):
            return "boolean"
    zeros = sum(bool(re.match(r"0\d", text)) for text in texts)
    padded = zeros >= (1 if len(set(map(len, texts))) == 1 else 2) and all(map(str.isdigit, texts))
    if nominal or (padded and 2 * len(texts) <= counts.sum()):  # codes such as 02134
        return "category"
    return "number" if cells.plain is not None else _kind_of_mixture(texts, counts)


def _kind_of_mixture(texts: list[str], counts: np.ndarray) -> Kind:
    numbers = list(map(parse_number, texts))
    plain = [bool(number and not number.unit) for number in numbers]
    # 20240131 is a date only among its like.
    dates = [not p and bool(date_format(text)) for text, p in zip(texts, plain, strict=True)]
    if _prevail(dates, counts):
        return "date"
    codes = sum(bool(re.fullmatch(r"[A-Z]{1,2}(\d[\d.]*)?", text)) for text in texts)
    if codes >= 3 and 2 * len(texts) <= counts.sum():  # such as 1 to 16 with A to D, or V57
        return "category"
    if _prevail(plain, counts):
        return "number"
    units = {number.unit for number in numbers if number}
    measures = (len(units) == 1 or len(units) < 5 < len(texts) / 4) and len(texts) > 1
    return "number" if measures and _prevail(list(map(bool, numbers)), counts) else "category"


def _prevail(flags: list[bool], counts: np.ndarray) -> bool:
    """Whether the flagged values set the column's kind, so that any others are mistakes."""
    odd = counts[~np.array(flags)]
    odd_share = odd.sum() / counts.sum()
    if odd_share <= 0.05 or (odd.sum() <= 2 and odd_share < 0.5):
        return True
    codes = len(odd) > MANY and odd_share > 0.2  # such as 17599, A/5 21171
    return len(counts) > max(MANY, 2 * len(odd)) and not codes  # fewer: such as 1, 2, 3, more


def learn(cells: Cells, column: Column) -> tuple[Column, Floats]:
    """`column` gives the kind and what the file declares. It is returned with its format."""
    if column.kind == "number":
        column, values = read_numbers(cells, column)
        is_flag = _all_bits(values[:SAMPLE]) and _all_bits(values)  # so a new file may say True
        return replace(column, levels=("0", "1") * is_flag), values
    if column.kind == "date":
        return learn_dates(cells, column)
    levels, codes = learn_levels(cells, column.levels)
    if column.kind == "boolean":
        return column, read(cells, column)
    return Column(cells.name, "category", levels), np.where(codes < 0, np.nan, codes)


def _all_bits(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def read(cells: Cells, column: Column) -> Floats:
    """The values of `cells`, in the format of `column`."""
    if column.kind == "number":
        return read_numbers(cells, column)[1]
    if column.kind == "date":
        return read_dates(cells, column)
    if column.kind == "category":
        return read_levels(cells, column.levels)
    known, keys = TRUTH | dict.fromkeys(MISSING, np.nan), list(map(key, cells.texts))
    cells.refuse([each not in known for each in keys], "is neither yes nor no; correct it")
    return np.array([known[each] for each in keys], float)[cells.factors[0]]
