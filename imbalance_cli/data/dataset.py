"""A table's rows with their labels, and what was noticed while reading them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from imbalance_cli.arrays import Floats
from imbalance_cli.data.labels import Labelling
from imbalance_cli.data.reading import Reading
from imbalance_cli.rows import Rows


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    rows: Rows
    target: str
    left_out: dict[str, str] = field(default_factory=dict)  # column → why
    notices: tuple[str, ...] = ()
    # Left-out columns that could be `cv.column`, finest first, each with its rows' groups.
    repeated_ids: dict[str, Floats] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    source: str = ""  # the table's name, which the tasks of `positive: each` share
    rows_per_file: tuple[int, ...] = ()
    merged: dict[str, list[list[str]]] = field(default_factory=dict)  # spellings of one value

    @property
    def left_out_by_reason(self) -> dict[str, list[str]]:
        reasons = self.left_out
        return {why: [name for name in reasons if reasons[name] == why] for why in reasons.values()}

    def labelled(self, labelling: Labelling, notices: Sequence[str] = ()) -> "Dataset":
        name, y, classes, labels, _ = labelling
        rows = replace(self.rows, y=y, classes=classes)
        reading = replace(self.reading, classes=classes, labels=labels)
        told = (*notices, *self.notices)
        return replace(self, name=name, rows=rows, reading=reading, notices=told)
