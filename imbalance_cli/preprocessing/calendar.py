"""A date's hour, weekday and month."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.preprocessing.pipeline import Transform
from imbalance_cli.stored import stored

Part = Literal["hour", "weekday", "month"]
PARTS: tuple[Part, ...] = ("hour", "weekday", "month")


def calendar_part(days: Floats, part: Part) -> Floats:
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


@stored("add-calendar", "source", "parts")
@dataclass
class AddCalendar(Transform):
    source: list[int]
    parts: list[Part]

    def __call__(self, X: Floats) -> Floats:
        pairs = zip(self.source, self.parts, strict=True)
        return np.column_stack([X, *(calendar_part(X[:, column], part) for column, part in pairs)])
