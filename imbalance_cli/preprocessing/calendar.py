"""A date's hour, weekday and month."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.preprocessing.pipeline import Transform
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

CalendarPart = Literal["hour", "weekday", "month"]
PARTS: tuple[CalendarPart, ...] = ("hour", "weekday", "month")
# A year and a quarter. In less, the latest months occur once, and so are a place in time.
_DAYS_FOR_MONTHS = 456


def calendar_part(days: Floats, part: CalendarPart) -> Floats:
    """Counted from 0: midnight, Monday and January. `days` are since 1970; a gap stays one."""
    known = ~np.isnan(days)
    # Whole seconds, since 03:00 as a fraction of a day may fall just short of the hour.
    seconds = np.rint(np.where(known, days, 0) * 86_400).astype(np.int64)
    if part == "hour":
        values = seconds // 3600 % 24
    elif part == "weekday":
        values = (seconds // 86_400 + 3) % 7  # 1970 began on a Thursday
    else:
        values = seconds.astype("M8[s]").astype("M8[M]").astype(np.int64) % 12
    return np.where(known, values, np.nan)


def telling_parts(rows: Rows) -> list[tuple[int, CalendarPart]]:
    """The parts of each date that may be learned from, with that date's column."""
    return [
        (i, part)
        for i, column in enumerate(rows.columns)
        for part in (PARTS if column.kind == "date" else ())
        if _span(calendar_part(rows.X[:, i], part)) > 0
        if not (part == "month" and column.calendar_only and _span(rows.X[:, i]) < _DAYS_FOR_MONTHS)
    ]


def _span(values: Floats) -> float:
    return float(np.fmax.reduce(values) - np.fmin.reduce(values))


@stored("add-calendar", "source", "parts")
@dataclass
class AddCalendar(Transform):
    source: list[int]
    parts: list[CalendarPart]

    def __call__(self, X: Floats) -> Floats:
        pairs = zip(self.source, self.parts, strict=True)
        return np.column_stack([X, *(calendar_part(X[:, column], part) for column, part in pairs)])
