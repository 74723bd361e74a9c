"""What a column of a table holds."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Column:
    """A feature, and how its text becomes a number. Saved models hold these."""

    name: str
    kind: Literal["number", "boolean", "date", "category"] = "number"
    levels: tuple[str, ...] = ()  # of a category, sorted
    unit: str = ""  # of a number, such as "%" or "kg"
    dates: str | None = None  # of a date: "day-first" or "month-first", where the file showed it
    # A date that splits the rows gives its hour, weekday and month, but never its place in time.
    calendar_only: bool = False
