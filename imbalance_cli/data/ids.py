"""Telling ids, row numbers and free text from features, without a look at the labels."""

import re
from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats, Ints

MANY = 20  # with fewer values, even a store_id is a category

_ENTITY = (
    "(patient|customer|client|subject|participant|user|member|person|employee|student|device|"
    "session|household)"
)
_RECORD = "(account|policy|claim|order|invoice|transaction|case|card|record|row|serial|phone)"
_ID_NAME = re.compile(
    rf"(.* )?(id|uuid|guid|identifier)|id .*|index|idx|row|unnamed|{_ENTITY}|"
    rf"(.* )?({_ENTITY}|{_RECORD}) ?(id|no|nr|num|number|key|code|ref)"
)
_MEASURE_NAME = re.compile(
    r"\b(amount|amt|price|cost|income|salary|balance|revenue|sales|total|value|size|score|age|"
    r"weight|duration|distance|population|time|timestamp|ts|epoch|date|at|year)s?\b"
)


class Unusable(NamedTuple):
    reason: str
    groups: int = 0  # how many values it has, if it is an id that repeats


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def _id(distinct: int, rows: int) -> Unusable:
    return Unusable("an id that repeats", distinct) if distinct < rows else Unusable("an id")


def judge_numbers(name: str, values: Floats) -> Unusable | None:
    """Why these numbers are no feature, if they are not."""
    first = values[:1000]
    if (first % 1 > 0).any() or (values % 1 > 0).any():
        return None
    values, words = values[~np.isnan(values)], _words(name)
    rows = len(values)
    if _ID_NAME.fullmatch(words):
        distinct = len(np.unique(values))
        return _id(distinct, rows) if distinct >= min(MANY, rows) else None
    if rows < 10 or _MEASURE_NAME.search(words) or 2 * len(np.unique(first)) < len(first):
        return None
    steps, distinct = np.diff(values), len(np.unique(values))
    if np.mean(np.abs(steps) == 1) > 0.9 and 2 * distinct >= rows:
        return Unusable("a row number")
    if rows >= MANY and (steps > 0).all():
        return Unusable("a row number, with gaps")
    # Measured values, this closely packed, would coincide at least this many times.
    coincidences = rows * (rows - 1) / 2 / (np.ptp(values) + 1)
    return Unusable("an id") if distinct == rows and coincidences > 9 else None


def judge_texts(name: str, some: list[str], counts: Ints) -> Unusable | None:
    """Why a column is no category, given some of its values and the count of each one."""
    distinct, rows = len(counts), int(counts.sum())
    words = np.mean([len(text.split()) for text in some])
    varied = (distinct > MANY and 2 * distinct > rows) or distinct == rows >= 10
    if _ID_NAME.fullmatch(_words(name)) and distinct >= min(MANY, rows):
        return _id(distinct, rows)
    if varied and words < 1.5:
        return _id(distinct, rows)
    if varied or (distinct > 50 and words >= 5):
        return Unusable("names or free text")
    return None
