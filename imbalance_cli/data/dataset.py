"""A table's rows with their labels, and what was noticed while reading them."""

from dataclasses import dataclass, field
from typing import Any

from imbalance_cli.arrays import Floats
from imbalance_cli.config.schema import CV, ReadOptions
from imbalance_cli.data.reading import Reading
from imbalance_cli.rows import Rows


@dataclass(frozen=True)
class Layout:
    """What a saved model remembers of its training file, to read new files alike."""

    names: tuple[str, ...] = ()  # of all the file's columns
    target: int = -1  # a position in `names`
    named: bool = True  # False if the file had no header
    decimal: str | None = None  # "." or ",", where the file showed it
    read: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    rows: Rows
    target: str
    left_out: dict[str, str] = field(default_factory=dict)  # column → why
    notices: tuple[str, ...] = ()
    layout: Layout = Layout()
    # Left-out columns that could be `cv.column`, finest first, each with its rows' groups.
    repeated_ids: dict[str, Floats] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    source: str = ""  # the table's name, which the tasks of `positive: each` share
    rows_per_file: tuple[int, ...] = ()  # how many of the rows came from each file, in order

    @property
    def positive(self) -> str:
        return self.rows.classes[1]

    @property
    def left_out_by_reason(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            names.setdefault(reason, []).append(name)
        return names


def split_keys(cv: CV, values: Floats | None) -> dict[str, Any]:
    """The values of `cv.column`, as an argument of `Rows`."""
    return {"time" if cv.scheme == "time" else "group": values}
