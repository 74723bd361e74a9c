"""How a table was read. A model stores this, and reads new rows by it."""

import re
from dataclasses import dataclass, field
from typing import Any

from imbalance_cli.column import Column
from imbalance_cli.stored import stored


@stored("cost", "usual", "column")
@dataclass(frozen=True)
class Cost:
    usual: float  # of every row; or, with a `column`, of a row that is blank there
    column: Column | None = None

    def __str__(self) -> str:
        return f"{self.usual:,.10g}" if self.column is None else repr(self.column.name)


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


def as_flags(message: str) -> str:
    """`message`, for a command that takes `--read KEY=VALUE` in place of a config's `read:`."""

    def flags(match: re.Match[str]) -> str:
        pairs = re.findall(r'(\w+): ["\[]?(,|[^,"\]]+)', match[1])
        return f"`{' '.join(f'--read {key}={value}' for key, value in pairs)}`"

    return re.sub(r"`read: \{(.*?)\}`", flags, message)
