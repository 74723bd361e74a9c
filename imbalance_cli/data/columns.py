"""Deciding what a column holds, and turning its cells into numbers."""

from dataclasses import replace
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.data.cells import BLANK, MISSING, Cells, text_of
from imbalance_cli.data.dates import looks_like_date, read_dates
from imbalance_cli.data.ids import MANY, Unusable, judge_numbers, judge_texts
from imbalance_cli.data.names import key
from imbalance_cli.data.numbers import parse_number, read_numbers

Kind = Literal["number", "boolean", "date", "category"]

SAMPLE = 2000  # distinct values, from which a column's kind is decided
UNSEEN = -1.0
TRUTH = {
    **dict.fromkeys(("0", "no", "n", "false", "f", "off"), 0.0),
    **dict.fromkeys(("1", "yes", "y", "true", "t", "on"), 1.0),
}


def kind_of(cells: Cells, nominal: bool = False) -> Kind:
    """`nominal`: the file declares the column's values to be names."""
    if cells.all_numbers and not nominal:
        some = cells.values[:SAMPLE]
        some = some[some == some]
        compact_dates = some.size and all(looks_like_date(text_of(value)) for value in some)
        return "date" if compact_dates else "number"
    found = zip(cells.first_texts(SAMPLE), cells.counts.tolist(), strict=False)
    filled = [(text, count) for text, count in found if text.casefold() not in MISSING]
    keys = {key(text) for text, _ in filled}
    if keys <= {"0", "1"}:
        return "number"
    if keys <= TRUTH.keys() and len({TRUTH[each] for each in keys}) == 2:
        return "boolean"
    if nominal:
        return "category"
    numbers = [parse_number(text) for text, _ in filled]
    dates = [looks_like_date(text) for text, _ in filled]
    counts = np.array([count for _, count in filled])
    plain = [bool(number and not number.unit) for number in numbers]
    # 20240131 is a date only among its like.
    if all(dates) or _prevail([d and not p for d, p in zip(dates, plain, strict=True)], counts):
        return "date"
    if _prevail(plain, counts):
        return "number"
    units = {number.unit for number in numbers if number}
    measures = (len(units) == 1 or len(units) < 5 < len(keys) / 4) and len(keys) > 1
    return "number" if measures and _prevail(list(map(bool, numbers)), counts) else "category"


def _prevail(flags: list[bool], counts: np.ndarray) -> bool:
    """Whether the flagged values set the column's kind, so that any others are mistakes."""
    odd = counts[~np.array(flags)]
    odd_share = odd.sum() / counts.sum()
    if odd_share <= 0.05 or (odd.sum() <= 2 and odd_share < 0.5):
        return True
    if len(counts) <= MANY:
        return False  # such as 1, 2, 3, more
    codes = len(odd) > MANY and odd_share > 0.2  # such as 17599, A/5 21171
    return 2 * len(odd) < len(counts) and not codes


def learn(
    cells: Cells, kind: Kind, dates: str | None, judged: bool
) -> tuple[Column, Floats] | Unusable:
    """A training column and its numbers; or, if it is to be `judged`, why it is no feature."""
    if kind == "category":
        if judged and (unusable := _judge_category(cells)):
            return unusable
        levels, codes = cells.levels()
        column, values = Column(cells.name, kind, levels), np.where(codes < 0, np.nan, codes)
    elif kind == "number":
        values, unit = read_numbers(cells)
        column = Column(cells.name, unit=unit)
    else:
        column, values = encode(
            cells, Column(cells.name, kind, dates=dates if kind == "date" else None)
        )
    if np.isnan(values[0]) and np.isnan(values).all():
        return Unusable("every value is missing")
    if judged and kind == "number" and (unusable := judge_numbers(cells.name, values)):
        return unusable
    return column, values


def _judge_category(cells: Cells) -> Unusable | None:
    some = cells.first_texts(SAMPLE)
    blank = [i for i, text in enumerate(some) if text.casefold() in BLANK]
    if len(set(map(key, some))) == 1:
        return Unusable("the same text in every row")
    return judge_texts(cells.name, some, np.delete(cells.counts, blank))


def encode(cells: Cells, column: Column) -> tuple[Column, Floats]:
    """The numbers of `cells`, read as `column`; and that column, with what they showed of it."""
    if column.kind == "number":
        return column, read_numbers(cells, column.unit)[0]
    if column.kind == "date":
        days, order = read_dates(cells, column.dates)
        return replace(column, dates=order), days
    keys = list(map(key, cells.texts))
    if column.kind == "boolean":
        known = TRUTH | dict.fromkeys(MISSING, np.nan)
        cells.refuse([each not in known for each in keys], "is neither yes nor no; correct it")
    else:
        known = {key(level): i for i, level in enumerate(column.levels)}
        known |= dict.fromkeys(BLANK, np.nan)
    return column, np.array([known.get(each, UNSEEN) for each in keys], float)[cells.codes]
