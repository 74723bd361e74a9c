"""Dates as people write them, as days since 1970."""

import re
import warnings

import numpy as np
import pandas as pd

from imbalance_cli.arrays import Floats
from imbalance_cli.data.cells import MISSING, Cells
from imbalance_cli.data.numbers import hour_of_day

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_DAY, _YEAR, _GAP = r"\d\d?(?:st|nd|rd|th)?", r"[12]\d{3}", r"[-/., ]{0,2}"
_TIME = r"(?:(?:,? |T| at |:)\d\d?[:h]?\d\d.{0,30}|,? \d\d? ?[ap]m|Z)?"
_YEAR_LAST = re.compile(rf"(?i){_WEEKDAY}(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}|\d\d)(.*)")
_TWELVE_HOURS = re.compile(r" (\d\d?)(:[\d:.]+) ?([apAP])[mM]$")
_SHAPES = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    rf"{_YEAR}[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/{_YEAR}",
    r"\d\d?[-/]\d\d?[-/](?:\d{4}|\d\d)|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",
    rf"{_DAY}{_GAP}{_MONTH}{_GAP}(?:\d{{4}}|\d\d)|{_MONTH}{_GAP}{_DAY}[-/, ]+(?:\d{{4}}|\d\d)",
    rf"{_MONTH}{_GAP}{_YEAR}|{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}",
    rf"{_MONTH} {_DAY} [\d:]{{5,8}}(?: [a-z]{{3,4}})? {_YEAR}",
    rf"\d\d?\.? [^\W\d_]{{3,10}}\.? {_YEAR}",  # a month in another language: refused, not ignored
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])",
)
# pandas alone would also take "May", "12" or "1.2.3" for dates.
_DATE = re.compile(rf"{_WEEKDAY}(?:{'|'.join(_SHAPES)}){_TIME}", re.IGNORECASE)
_NOT_A_DATE = "is not a date; write it like 2024-01-31, or list the column under `drop:`"


def looks_like_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def read_dates(cells: Cells, usual_order: str | None) -> tuple[Floats, str | None]:
    """Each row's date, and the order of day and month: as the column shows it, else the usual."""
    texts = ["" if text.casefold() in MISSING else text for text in cells.texts]
    cells.refuse([bool(text) and not looks_like_date(text) for text in texts], _NOT_A_DATE)
    year_last = [_YEAR_LAST.match(text) for text in texts]
    order = _order(cells, year_last, usual_order)
    days = _days(
        [
            _year_first(match, order) if match else t
            for match, t in zip(year_last, texts, strict=True)
        ]
    )
    cells.refuse(np.isnan(days) & np.array(list(map(bool, texts)), bool), _NOT_A_DATE)
    return days[cells.codes], order


def _order(cells: Cells, matches: list[re.Match[str] | None], usual: str | None) -> str | None:
    pairs = [(int(match[1]), int(match[2])) if match else (0, 0) for match in matches]
    first, second = np.array(pairs).reshape(-1, 2).T
    day_first, month_first = first > 12, second > 12
    if day_first.any() or month_first.any():
        # The dates of the minority then fail to parse, and are refused at their row.
        return "day-first" if day_first.sum() >= month_first.sum() else "month-first"
    if usual is None:
        cells.refuse(
            first != second,
            "could have its day or its month first; set `read: {dates: day-first}` or "
            "`month-first`, or write it like 2024-01-31",
        )
    return usual


def _year_first(match: re.Match[str], order: str | None) -> str:
    first, second, year, time = match.groups()
    day, month = (first, second) if order == "day-first" else (second, first)
    if len(year) == 2:
        year = ("19" if year >= "69" else "20") + year  # as strptime does
    return f"{year}-{month:0>2}-{day:0>2}{time}" if int(month) <= 12 else "invalid"


def _24_hours(match: re.Match[str]) -> str:
    return f" {hour_of_day(match[1], match[3]):02}{match[2]}"


def _days(texts: list[str]) -> Floats:
    days = np.full(len(texts), np.nan)
    texts = [_TWELVE_HOURS.sub(_24_hours, text) if text[-1:] in "mM" else text for text in texts]
    for spelling in ("ISO8601", "mixed"):  # the first is far faster
        left = np.flatnonzero(np.isnan(days))
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(
                [texts[i] for i in left], format=spelling, utc=True, errors="coerce"
            )
        since_1970 = dates.tz_localize(None).to_numpy() - np.datetime64(0, "s")
        days[left] = since_1970 / np.timedelta64(1, "D")
    return days
