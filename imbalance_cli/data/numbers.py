"""Numbers as people write them: 1,280.50, 1.280,50, 1 280, $12, (12), 12-, 12 kg, 10:30."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.data.cells import MISSING, Cells

LARGEST = 1e100  # so that sums of squares stay finite

_CURRENCY = "[$€£¥₹]|USD|EUR|GBP|CHF"
_UNIT = r"[%‰]|°[CF]?|[^\W\d_]{1,8}(?:/[^\W\d_]{1,4})?[23]?"
_NUMBER = re.compile(
    rf"(?P<debit>\()?(?P<sign>[-+])?(?:(?P<before>{_CURRENCY}) ?(?P<late_sign>-)?)?"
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
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([apAP])[mM])?")
_INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)


class Number(NamedTuple):
    readings: dict[str, float]  # by decimal mark: 1,280 has two
    unit: str = ""


def parse_number(text: str) -> Number | None:
    if not (match := _NUMBER.fullmatch(text if text.isascii() else text.translate(_TO_ASCII))):
        return _clock(text) or (_exactly(np.inf) if _INFINITY.fullmatch(text) else None)
    digits, exponent = match["digits"], match["exponent"] or ""
    sign = "-" if match["debit"] or match["late_sign"] else match["sign"] or ""
    if sign and match["last_sign"]:
        return None
    sign = sign or match["last_sign"] or ""
    readings = {
        mark: float(sign + digits.translate(_TO_PLAIN[mark]) + exponent)
        for mark, pattern in _DIGITS.items()
        # No one groups thousands before an exponent.
        if pattern.fullmatch(digits) and (not exponent or mark in digits or digits.isdigit())
    }
    if not readings or (match["before"] and match["after"]):
        return None
    return Number(readings, match["before"] or match["after"] or "")


def _clock(text: str) -> Number | None:
    """A time of day, or a duration, in hours."""
    if not (match := _CLOCK.fullmatch(text)):
        return None
    hours = hour_of_day(match[1], match[4]) if match[4] else int(match[1])
    return _exactly(hours + int(match[2]) / 60 + float(match[3] or 0) / 3600, "h:mm")


def hour_of_day(hour: str, half: str) -> int:
    """From a 12-hour clock; `half` is the a or p of am or pm."""
    return int(hour) % 12 + 12 * (half in "pP")


def _exactly(value: float, unit: str = "") -> Number:
    return Number({".": value, ",": value}, unit)


def marks_shown(numbers: Iterable[Number | None], enough: int | None = None) -> Counter[str]:
    """How many of `numbers` can be read with only this decimal mark."""
    marks = (next(iter(n.readings)) for n in numbers if n and len(n.readings) == 1)
    return Counter(islice(marks, enough))


def read_numbers(cells: Cells, unit: str | None = None) -> tuple[Floats, str]:
    """Each row's number, and the column's unit, which must be `unit` if that is given."""
    if cells.all_numbers and not cells.also_missing:
        values = cells.values.astype(float, copy=False)
        if max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) <= LARGEST:
            return values, unit or ""
    numbers = [
        _exactly(np.nan)
        if text.casefold() in MISSING
        else (parse_number(text) if isinstance(value, str) else _exactly(value))
        for value, text in zip(cells.distinct, cells.texts, strict=True)
    ]
    unit = _check_units(cells, numbers, unit)
    values = _settle_marks(cells, [number for number in numbers if number])
    cells.refuse(np.abs(values) > LARGEST, "is infinite or too large; correct it or leave it blank")
    return values[cells.codes], unit


def _check_units(cells: Cells, numbers: list[Number | None], unit: str | None) -> str:
    found = [
        None if number is None or text.casefold() in MISSING else number.unit
        for number, text in zip(numbers, cells.texts, strict=True)
    ]
    seen = Counter(each for each in found if each is not None)
    if unit is None:
        unit = seen.most_common(1)[0][0] if seen else ""
    # A currency sign is often typed on some rows only.
    currencies = [each for each in (unit, *seen) if re.fullmatch(_CURRENCY, each)]
    allowed = {"", currencies[0]} if currencies and unit in ("", currencies[0]) else {unit}
    cells.refuse(
        [not n or each not in (None, *allowed) for n, each in zip(numbers, found, strict=True)],
        f"is not a {f'number in {unit}' if unit else 'plain number'}; correct it, or list it "
        "under `read: {missing: […]}`, or list the column under `categorical:` or `drop:`",
    )
    return unit


def _settle_marks(cells: Cells, numbers: list[Number]) -> Floats:
    """Most numbers read one way. For the rest, the column and its file must agree on a mark."""
    marks = {*marks_shown(numbers), cells.decimal} - {None}
    mark = next(iter(marks)) if len(marks) == 1 else None
    remedy = "use one decimal mark throughout"
    if not marks:
        remedy = 'set `read: {decimal: "."}` or `read: {decimal: ","}`'
    if mark is None:
        unsure = [min(n.readings.values()) < max(n.readings.values()) for n in numbers]
        cells.refuse(unsure, f"could hold a decimal mark or a thousands mark; {remedy}")
    return np.array([n.readings.get(mark or ".", max(n.readings.values())) for n in numbers], float)
