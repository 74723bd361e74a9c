"""Dates as people write them, as days since 1970. We name the format, and pandas parses by it."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.data.columns.cells import Cells, Texts
from imbalance_cli.data.columns.numbers import read_numbers

UNIX = "%s"  # the format of seconds since 1970, or of milliseconds
LAST_YEAR = 2039  # that two digits can stand for in training: a loan may run on, a birth is past

_MONTHS = "january february march april may june july august september october november december"
_PARTS = [  # replaced in turn: the time, the names, the year; other numbers become #
    (r"(?<![\d:])(\d{8}[T _]?)\d{6}(?=Z?$)", r"\1%H%M%S"),
    (r"(?:(?<= )|(?<=\dT)|(?<=\w{3}\d:)|(?<=-\d\d-))\d\d?([:.h])\d\d(?![\d/]|\.\d{4})", r"%H\1%M"),
    (r"(?<=%M)([:.])\d\d", r"\1%S"),
    (r"(?<=%S)([.,:])\d+", r"\1%f"),
    (r"(?<=%[MSf])( ?(?:GMT|UTC)?)(?:Z|[-+]\d\d:?(?:\d\d)?)\b", r"\1%z"),
    (r"(?:%H|(?<= )\d\d?)([^ ]* ?)[ap]m\b", r"%I\1%p"),
    (r"\b(mon|tues|wednes|thurs|fri|satur|sun)day\b", "%A"),
    (r"\b(mon|tue|wed|thu|fri|sat|sun)\b", "%a"),
    (rf"(?<![a-z%])({'|'.join(month[:3] for month in _MONTHS.split())})(?=t?(?![a-z]))", "%b"),
    (rf"(?<![a-z%])({'|'.join(_MONTHS.split())})", "%B"),
    (r"^(\d\d?\.? )[^\W\d_]{3,10}(?=\.? \d{4}\b)", r"\1%B"),  # in another language: to be refused
    (r"(?<= )(?-i:[A-Z]{2,3}T|UTC)\b(?!%)", "%Z"),
    (r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(?![\d.,])", "%Y%m%d"),
    (r"(?<!\d)\d{4}(?!\d)", "%Y"),
    (r"(?<!\d)\d\d?(?!\d)", "#"),
]
_DATES = {  # what is left without the time, and what its small numbers are
    r"%Y([-/.])#\1#|%Y年#月#日": "md",
    r"%Y[-/]#|#/%Y": "m",
    r"#([-/.]) ?#\1 ?%Y": "??",
    r"#([-/.])#\1#": "??y",
    r"#\W*%b\W*%Y|%b\W*#\W+%Y|%Y\W*%b\W*#": "d",
    r"#\W*%b\W*#|%b\W*#\W+#": "dy",
    r"%b[-' ]'?#": "y",
    r"%b\W*%Y|%Y\W*%b|%Y%m%d": "",
}
_TIME = re.compile(r"%[aA],? |(,? |[-T:_]| at )?%[HI].*%[MSfpzZ]( \(.*\))?|(?<=#)(st|nd|rd|th)|Z$")
_YEAR_LAST = r"^(?:[a-zA-Z]+,? )?({})[-/.] ?({})[-/.] ?\d\d"
_DAY, _MONTH = r"1[3-9]|2\d|3[01]", "0?[1-9]|1[0-2]"  # such a day cannot be a month
_SHOWS = {
    "day-first": _YEAR_LAST.format(_DAY, _MONTH),
    "month-first": _YEAR_LAST.format(_MONTH, _DAY),
}


def date_format(text: str, order: str | None = "day-first") -> str | None:
    """The format for `strptime`, if `text` is a date; with a ? where `order` is needed."""
    if not 6 <= len(text) <= 70 or re.search("[%#{}]", text) or not re.search(r"\d\d", text):
        return None
    shape = text
    for pattern, directive in _PARTS:
        shape = re.sub(pattern, directive, shape, flags=re.IGNORECASE)
    date = re.sub("%B|%bt", "%b", _TIME.sub("", shape))
    fields = next((each for pattern, each in _DATES.items() if re.fullmatch(pattern, date)), None)
    if fields is None or re.fullmatch(r"\d\d?\.\d\.\d\d?|\d\.\d\d\.\d\d?", text):  # a version
        return None
    if "?" in fields:
        shown = next((each for each in _SHOWS if re.match(_SHOWS[each], text)), None)
        first, second = map(int, re.findall(r"\d+", text)[:2])
        if not shown and max(first, second) > 12:
            return None
        if (order := order or shown or ("day-first" if first == second else None)) in _SHOWS:
            fields = fields.replace("??", "dm" if order == "day-first" else "md")
    return shape.replace("#", "%{}").format(*fields)


def is_unix_time(values: Floats) -> bool:
    """Whether they are seconds or milliseconds from 1989 to 2065, and no hours like 2024013109."""
    recent = any(not (np.abs(values / per - 1.8e9) > 1.2e9).any() for per in (1, 1000))
    return recent and bool((values // 1e4 % 100 > 12).any())


def learn_dates(cells: Cells, column: Column) -> tuple[Column, Floats]:
    order, some = cells.stated.dates or column.dates, cells.sample.texts[:100]
    if not order and any(re.match(_YEAR_LAST.format(r"\d\d?", r"\d\d?"), text) for text in some):
        text = cells.filled()
        shown = {o: pc.sum(pc.match_substring_regex(text, _SHOWS[o])).as_py() for o in _SHOWS}
        # The dates of the minority are then refused.
        order = max(shown, key=shown.__getitem__) if any(shown.values()) else None
    formats = [each for text in some if (each := date_format(text, order or "unknown"))]
    usual = column.date_format or max(formats, key=formats.count, default="")
    if usual.startswith("%d-%m-%y") and not (cells.stated.dates or column.date_format):
        first, last = ({text[at : at + 2] for text in some} for at in (0, 6))
        if 4 * len(first) < len(last) and max(last) <= "31":  # 24-01-31: years vary less than days
            usual, order = f"%y-%m-%d{usual[8:]}", None
    if "?" in usual or (re.match("%Y-%m-%d(?!.*%I)", usual) and not column.date_format):
        usual = ""  # ISO 8601, which pandas reads with or without a time
    column = replace(column, dates=order, date_format=usual or None)
    days = read_dates(cells, column)
    dates = pd.unique(np.floor(days[~np.isnan(days)])).astype("M8[D]")
    if not len(years := np.unique(dates.astype("M8[Y]").astype(int)) + 1970):
        return column, days
    if not any("%y" in each for each in (usual, *formats)):
        return replace(column, first_year=int(np.median(years)) - 50), days
    # The years form one stretch, which ends before the longest gap; of equal gaps, the latest.
    years = np.unique(LAST_YEAR - (LAST_YEAR - years) % 100)
    gaps = np.diff(years, append=years[0] + 100)
    end = np.lexsort([years, gaps])[-1]
    column = replace(column, first_year=int(years[end] + gaps[end] // 2 - 99))
    return column, read_dates(cells, column)


def read_dates(cells: Cells, column: Column) -> Floats:
    """By the column's format. A cell in another spelling is read by its own, in the same order."""
    if column.date_format == UNIX:
        stamps = read_numbers(cells, Column(cells.name))[1]
        return stamps / np.where(stamps > 1e11, 864e5, 864e2)
    if isinstance(cells.values, Texts) and not column.date_format:
        for zone in (None, "UTC"):  # pyarrow is faster, but takes only a column of pure ISO 8601
            with suppress(pa.ArrowInvalid):
                pc.cast(pa.array(cells.values)[:20], stamp := pa.timestamp("us", zone))
                return np.asarray(pc.cast(pa.array(cells.values), stamp)).view(np.int64) / 864e8
    text = cells.filled()
    days = parse_dates(text, column.date_format or "ISO8601", column.first_year)
    left = np.flatnonzero(np.isnan(days) & np.asarray(pc.is_valid(text)))
    if not len(left):
        return days
    rest = replace(cells, values=cells.values[left], place=lambda row: cells.place(left[row]))
    formats = np.array([date_format(each, column.dates) or "" for each in rest.texts])
    remedy = "set `read: {dates: day-first}` or `read: {dates: month-first}`"
    rest.refuse(["%?" in f for f in formats], f"could have its day or its month first; {remedy}")
    found, texts = np.full(len(formats), np.nan), pa.array(rest.texts)
    for each in set(formats.tolist()) - {""}:
        found[formats == each] = parse_dates(texts.filter(formats == each), each, column.first_year)
    problem = f"is not a {f'{column.dates} ' * bool(column.dates)}date; write it like 2024-01-31"
    wrong = np.isnan(found) & np.array(list(map(bool, rest.texts)))
    rest.refuse(wrong, problem, ", or list the column under `categorical:` or `drop:`")
    days[left] = found[rest.factors[0]]
    return days


def parse_dates(text: pa.Array, spelling: str, first_year: int = 1969) -> Floats:
    """NaN where a text is not in this format."""
    text = pc.if_else(pc.less(pc.binary_length(text), 6), None, text)  # pandas takes 2024 or "now"
    objects = text.to_numpy(zero_copy_only=False)
    dates = pd.to_datetime(objects, format=spelling, utc=True, errors="coerce").tz_localize(None)
    if "%y" in spelling:
        century = pd.DateOffset(years=100)
        dates = dates.where(dates.year < first_year + 100, dates - century)
        dates = dates.where(dates.year >= first_year, dates + century)
    return (dates.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")
