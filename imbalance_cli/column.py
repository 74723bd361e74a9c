"""What a column of a table holds."""

from dataclasses import dataclass
from typing import Literal

from imbalance_cli.stored import stored

Kind = Literal["number", "boolean", "date", "category"]


@stored(
    "column",
    *("name", "kind", "levels", "unit", "dates", "calendar_only"),
    *("decimal", "date_format", "first_year"),
)
@dataclass(frozen=True)
class Column:
    """A column's kind, and the format in which its cells are read. Both are decided once."""

    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()  # of a category, sorted; of a number, 0 and 1 if it had no others
    unit: str = ""  # of a number, such as "%" or "kg"
    dates: str | None = None  # of a date: "day-first" or "month-first", if stated or shown
    # A date that splits the rows gives its hour, weekday and month, but never its place in time.
    calendar_only: bool = False
    decimal: str | None = None  # of a number: "." or ",", if stated or shown
    date_format: str | None = None  # as for `strptime`; None for ISO 8601
    first_year: int = 1969  # a year of two digits falls in the hundred years from this one
