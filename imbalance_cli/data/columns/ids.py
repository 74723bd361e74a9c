"""Telling ids, counters and free text from features: by their values, with names as a hint."""

import re

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.data.columns.cells import BLANK, SAMPLE, Cells, text_of

MANY = 20  # with fewer values, even a store_id is a category
REPEATS = "an id that repeats"

_PERSON = "patient|customer|cust|client|subject|participant|user|member|person|employee|student"
_THING = "account|acct|policy|claim|order|invoice|transaction|case|card|cc|record|row|serial|phone"
_HINTS = {
    "id": r"\b(id|uuid|guid|identifier|mrn|ssn|iban)$|^id [a-z]|^(index|idx|row|unnamed.*)$|"
    rf"^({_PERSON}|device|session|household)$|"
    rf"\b({_PERSON}|{_THING}) ?(id|no|nr|nbr|num|number|key|code|ref)$",
    "measure": r"\b(amount|amt|price|cost|income|salary|balance|revenue|sales|total|avg|mean|max|"
    r"min|sum|count|value|size|score|age|weight|height|duration|distance|mileage|population)s?\b",
    "time": r"\b((unix|date)?time|timestamp|ts|epoch|date|dt|at|year)\b(?! id$)|^(created|when)$",
    "period": r"\b(hour|day|week|month|quarter|step|period)s?\b",
    "category": r"\b(merchant|store|shop|product|item|brand|model|city|town|county|state|country|"
    r"region|zip|postcode|zipcode|type|category|class|code|mcc|branch|origin|dest)\b",
}


def hints(name: str, *at: str) -> bool:
    """Whether a column's name suggests an id, a measure, a time, a period or a category."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    return any(re.search(_HINTS[each], " ".join(words).casefold()) for each in at)


def has_fractions(values: Floats) -> bool:
    return bool((np.floor(values) < values).any())


def evenly_spaced(distinct: Floats) -> bool:
    """Whether sorted values step as a counter's do. Between measures, steps vary as their size."""
    steps = np.diff(distinct)
    low, middle, high = np.quantile(steps, [0.25, 0.5, 0.75])
    steady = len(steps) > 50 and steps.std() < 0.7 * steps.mean()
    return bool(steady or high - low <= 0.3 * middle)


def unevenness(values: Floats) -> float:
    """The Kolmogorov distance from a uniform spread: 0 for a counter, about 0.25 for a bell."""
    scaled = (np.sort(values) - values.min()) / (np.ptp(values) or 1)
    return float(np.abs(scaled - np.linspace(0, 1, len(values))).max())


def judge_numbers(name: str, values: Floats) -> str | None:
    """Why these numbers are no feature, if they are not."""
    if has_fractions(values[:SAMPLE]) or has_fractions(values) or hints(name, "time"):
        return None
    values = values[~np.isnan(values)]
    distinct, rows, measure = np.unique(values), len(values), hints(name, "measure")
    if hints(name, "id") and not measure and len(distinct) >= min(MANY, rows):
        tally = distinct[-1] < 1000 and unevenness(values) > 0.25  # such as claim_num: 0, 3, 1, 12
        if name.casefold().endswith("id") or not tally:
            return REPEATS if len(distinct) < rows else "an id"
    if len(distinct) < 10:
        return None
    steps, unit = np.diff(values), np.gcd.reduce(np.diff(distinct).clip(0, 2**62).astype(np.int64))
    if 2 * len(distinct) < rows:
        # Long numbers, far apart and not round, that still recur.
        long = distinct[0] >= 10**5 and np.median(np.diff(distinct)) > 100 * unit
        scattered = long and np.mean(distinct % 10 == 0) < 0.4 and distinct[-1] < 1e3 * distinct[0]
        return REPEATS if scattered and len(distinct) >= MANY and not measure else None
    if np.mean(np.abs(steps) == unit) > 0.9:
        return "a row number"
    if rows < MANY or len(distinct) < rows:
        return None
    even, one_way = evenly_spaced(distinct), (steps > 0).all() or (steps < 0).all()
    if one_way and (even or (not measure and unevenness(values) < max(0.1, 2 / np.sqrt(rows)))):
        return "a row number, with gaps"
    # Measured values, this closely packed, would coincide at least this many times.
    coincidences = rows * (rows - 1) / 2 / (np.ptp(values) / unit + 1)
    return "an id" if even or (coincidences > 9 and not measure) else None


def judge_texts(cells: Cells) -> str | None:
    """Why a column is no category, if it is not."""
    some = [text_of(value).strip() for value in cells.factors[1][:SAMPLE].tolist()]
    counts = np.delete(cells.counts, [i for i, text in enumerate(some) if text.casefold() in BLANK])
    distinct, rows = len(counts), int(counts.sum())
    words = np.mean([len(text.split()) for text in some])
    pairs = np.mean([bool(re.fullmatch(r"\d{1,3} ?[-/x] ?\d{1,3}", t)) for t in some])  # 120/80
    varied = ((distinct > MANY and 2 * distinct > rows) or distinct == rows >= 10) and pairs < 0.9
    if (hints(cells.name, "id") and distinct >= min(MANY, rows)) or (varied and words < 1.5):
        return REPEATS if distinct < rows else "an id"
    return "names or free text" if varied or (distinct > 50 and words >= 5) else None
