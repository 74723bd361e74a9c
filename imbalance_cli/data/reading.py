"""How a table was read. A model stores this, and reads new rows by it."""

from dataclasses import dataclass, field
from typing import Any

from imbalance_cli.column import Column
from imbalance_cli.decisions.costs import Cost
from imbalance_cli.stored import stored


@stored(
    "reading",
    *("columns", "names", "target", "named", "options", "separator"),
    *("classes", "labels", "time", "missed", "alert"),
)
@dataclass(frozen=True)
class Reading:
    columns: tuple[Column, ...] = ()  # the features
    names: tuple[str, ...] = ()  # of all the file's columns
    target: int = -1  # a position in `names`
    named: bool = True  # False if the file had no header
    options: dict[str, Any] = field(default_factory=dict)  # what `read:` stated
    separator: str | None = None  # "" if the file was not delimited text; None if unknown
    classes: tuple[str, ...] = ("0", "1")  # as in `Rows`
    labels: dict[str, int] = field(default_factory=dict)  # each label's position in `classes`
    time: Column | None = None  # `cv.column`, under the scheme `time`
    missed: Cost | None = None
    alert: Cost | None = None
