"""Numbers as people write them: 1,280.50, 1.280,50, 1 280, $12, (12), 12-, 12 kg, 10:30."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.data.columns.cells import MISSING, Cells
from imbalance_cli.data.names import TRUTH

LARGEST = 1e100  # so that sums of squares stay finite

_RESCALED = ("%", "‰", "h:mm")  # without its unit, such a number is usually on another scale
_CODES = "USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|HKD|SGD|INR|BRL|MXN|ZAR|AED|SEK|NOK|DKK|PLN|CZK|HUF"
_CURRENCY = rf"[A-Z]{{0,3}}\$|[£¥฿₠-₿]|{_CODES}|(?:Rs|Rp|[kK]r)\.?|RM|zł|Kč"
_CURRENCY += r"|R(?= [-\d]|$)"  # the rand; R12 and R-12 are codes
_UNIT = r"[%‰]|°[CF]?|[^\W\d_]{1,8}(?:/[^\W\d_]{1,4})?[23]?"
_NUMBER = re.compile(
    rf"(?:(?P<first>{_CURRENCY}) ?(?=\())?(?P<debit>\()?(?P<sign>[-+])?"
    rf"(?:(?P<before>{_CURRENCY}) ?(?P<late_sign>-)?)?"
    rf"(?P<digits>[.,]?\d(?:[\d.,' ]{{0,400}}\d)?\.?)(?P<exponent>[eE][-+]?\d+)?"
    r"(?P<last_sign>(?<=\d)-)?"  # not after a mark: 12.- is a round price
    rf"(?: ?(?P<after>{_CURRENCY}|{_UNIT}))?(?(debit)\))"
)
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?"),
}
_TO_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_TO_ASCII = str.maketrans("−’．，－０１２３４５６７８９", "-'.,-0123456789")
_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([apAP])[mM])?")
_DURATION = re.compile(
    r"-?\d+( ?days?,? \+?| ?d |\.)\d\d?:\d\d:[\d.]+|P(\d+D)?T[\d.HMS]+[HMS]|"
    r"(\d+ ?[dhms][a-z]* ?\b){2,4}"
)
_ACCOUNTANTS_ZERO = re.compile(rf"(?:({_CURRENCY}) ?)?-(?: ?({_CURRENCY}))?")
_INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)


class Number(NamedTuple):
    readings: dict[str, float]  # by decimal mark: 1,280 has two
    unit: str = ""


def parse_number(text: str) -> Number | None:
    if not (match := _NUMBER.fullmatch(text if text.isascii() else text.translate(_TO_ASCII))):
        if text != "-" and (match := _ACCOUNTANTS_ZERO.fullmatch(text)):
            return _exactly(0, match[2] or match[1])
        return _hours(text) or (_exactly(np.inf) if _INFINITY.fullmatch(text) else None)
    digits, exponent = match["digits"], match["exponent"] or ""
    first_sign = "-" if match["debit"] or match["late_sign"] else match["sign"]
    sign = first_sign or match["last_sign"] or ""
    readings = {
        mark: float(sign + digits.translate(_TO_PLAIN[mark]) + exponent)
        for mark, pattern in _DIGITS.items()
        # No one groups thousands before an exponent.
        if pattern.fullmatch(digits) and (not exponent or mark in digits or digits.isdigit())
    }
    before, after = match["first"] or match["before"], match["after"]
    two_units = before and after and after not in _CODES.split("|")  # $12 USD has one
    if not readings or two_units or (first_sign and match["last_sign"]):
        return None
    return Number(readings, after or before or "")


def _hours(text: str) -> Number | None:
    """A time of day, or a duration."""
    if match := _CLOCK.fullmatch(text):
        hours = int(match[1]) % 12 + 12 * (match[4] in "pP") if match[4] else int(match[1])
        return _exactly(hours + int(match[2]) / 60 + float(match[3] or 0) / 3600, "h:mm")
    with suppress(ValueError, OverflowError):
        if _DURATION.fullmatch(text):
            spelled = re.sub(r"^(\d+)\.(?=\d\d:)|(?<=\d) ?d\b", r"\1 days ", text)
            return _exactly(pd.Timedelta(spelled) / pd.Timedelta(hours=1), "h:mm")
    return None


def _exactly(value: float, unit: str = "") -> Number:
    return Number({".": value, ",": value}, unit)


def marks_shown(numbers: Iterable[Number | None], enough: int | None = None) -> Counter[str]:
    """How many of `numbers` can be read with only this decimal mark."""
    marks = (next(iter(n.readings)) for n in numbers if n and len(n.readings) == 1)
    return Counter(islice(marks, enough))


def read_numbers(cells: Cells, column: Column) -> tuple[Column, Floats]:
    """`column` with the unit and the decimal mark that training `cells` show, and their numbers."""
    values = None if column.unit in _RESCALED else cells.plain
    if values is not None and not max(np.fmax.reduce(values), -np.fmin.reduce(values)) > LARGEST:
        return replace(column, decimal=cells.decimal), values
    filled = [text.casefold() not in MISSING for text in cells.texts]
    truth = {word: _exactly(bit) for word, bit in TRUTH.items() if column.levels}
    parsed = [
        (truth.get(text.casefold()) or parse_number(text))
        if isinstance(value, str)
        else _exactly(value)
        for value, text in zip(cells.factors[1].tolist(), cells.texts, strict=True)
    ]
    units = Counter(number.unit for number in compress(parsed, filled) if number)
    unit = max(units, key=units.__getitem__, default="") if cells.training else column.unit
    allowed = {unit} if cells.training or unit in _RESCALED else {unit, ""}
    if currency := next((u for u in (unit, *units) if re.fullmatch(_CURRENCY, u)), None):
        allowed |= {"", currency} if unit in ("", currency) else set()  # often on some rows only
    cells.refuse(
        [f and not (n and n.unit in allowed) for n, f in zip(parsed, filled, strict=True)],
        f"is not a {f'number in {unit}' if unit else 'plain number'}; correct it, or name it in "
        "`read: {missing: […]}`",
        ", or list the column under `categorical:` or `drop:`",
    )
    numbers = [n if n and f else _exactly(np.nan) for n, f in zip(parsed, filled, strict=True)]
    mark = _mark(cells, numbers)
    values = np.array(
        [n.readings.get(mark or "", max(n.readings.values())) for n in numbers], float
    )
    cells.refuse(np.abs(values) > LARGEST, "is infinite or too large; correct it or leave it blank")
    return replace(column, unit=unit, decimal=mark), values[cells.factors[0]]


def _mark(cells: Cells, numbers: list[Number]) -> str | None:
    """Most numbers read one way. For the rest, the column and its file must agree on a mark."""
    if stated := cells.stated.decimal:
        wrong = [stated not in number.readings for number in numbers]
        cells.refuse(wrong, f"is no number with the stated decimal mark {stated!r}; correct it")
        return stated
    marks = {*marks_shown(numbers), cells.decimal} - {None}
    if len(marks) == 1 and (cells.training or cells.decimal):
        return marks.pop()
    cells.refuse(
        [min(n.readings.values()) < max(n.readings.values()) for n in numbers],
        "could hold a decimal mark or a thousands mark; use one decimal mark throughout, and set "
        '`read: {decimal: "."}` or `read: {decimal: ","}`',
    )
    return None
