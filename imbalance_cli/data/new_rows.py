"""New rows for a saved model: read in chunks, as the training table was."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from imbalance_cli.config.schema import ReadOptions
from imbalance_cli.data.cells import Cells, text_of
from imbalance_cli.data.columns import UNSEEN, encode
from imbalance_cli.data.costs import cost_of_rows
from imbalance_cli.data.formats import frames, read_tables
from imbalance_cli.data.names import key, matches, numbered
from imbalance_cli.data.reading import Reading
from imbalance_cli.data.scoring import _positions, _training_names
from imbalance_cli.data.table import Request, stack
from imbalance_cli.rows import Rows


@dataclass(frozen=True)
class Chunk:
    rows: Rows
    kept: list[list[str]]  # the cells of each kept column
    cells: list[Cells]  # of each feature
    unlabelled: int = 0  # how many rows were left out for want of a label

    def typed(self, row: int, column: int) -> str:
        """A feature's cell as the file has it; "" if it is empty."""
        return text_of(self.cells[column].values[row]).strip()

    def unseen(self, column: int) -> Counter[str]:
        """The values of a category that the training rows did not have."""
        rows = np.flatnonzero(self.rows.X[:, column] == UNSEEN)
        return Counter(self.typed(row, column) for row in rows)


def read_chunks(
    data: Path | Any,
    reading: Reading,
    keep: Sequence[str] = (),
    stated: ReadOptions | None = None,
    labelled: bool = False,
) -> Iterator[Chunk]:
    """The rows of a file or a DataFrame. No chunk is empty."""
    options = reading.options | {"skip": None, "header": reading.named}
    options |= {k: v for k, v in msgspec.to_builtins(stated or {}).items() if v not in (None, ())}
    read = msgspec.convert(options, ReadOptions)
    expected = [column.name for column in reading.columns] if reading.named else []
    request = Request(read, expected, lambda header: range(len(header.names)), whole=False)
    for table in read_tables(data, request) if isinstance(data, Path) else [frames.table_of(data)]:
        features, kept = _positions(table.header, reading.columns, reading, keep)  # type: ignore[arg-type]
        names = (
            numbered(table.header.names)
            if reading.named
            else _training_names(table.header, reading)
        )  # type: ignore[arg-type]
        y, before = np.empty(0, np.int64), len(table)
        if labelled:
            from imbalance_cli.data.names import find_column

            at = find_column(reading.names[reading.target], names, table.header.where)
            texts, codes = Cells("", table.columns[at], table.place).levels()
            known = {key(label): i for label, i in reading.labels.items()}
            y = np.array([known.get(key(text), 0) for text in texts], np.int64)[codes[codes >= 0]]
            table = table.take(np.flatnonzero(codes >= 0))
        if not len(table):
            continue

        def cells_of(column: Any, i: int | None, table: Any = table) -> Cells:
            values = np.zeros(len(table)) if i is None else table.columns[i]
            return Cells(column.name, values, table.place, column.decimal, read.missing)

        cells = list(map(cells_of, reading.columns, features))
        X = stack([encode(*pair)[1] for pair in zip(cells, reading.columns, strict=True)])
        extra: dict[str, Any] = {}
        for name, cost in (("time", None), ("missed", reading.missed), ("alert", reading.alert)):
            column = reading.time if name == "time" else cost and cost.column
            found = matches(column.name, names) if column else []
            values = encode(cells_of(column, found[0]), column)[1] if column and found else None
            usable = cost and (found or not column)
            extra[name] = cost_of_rows(cost, values, len(X)) if cost and usable else values
        rows = Rows(X, y, reading.columns, reading.classes, **extra)
        texts_kept = [list(map(text_of, table.columns[i].tolist())) for i in kept]
        yield Chunk(rows, texts_kept, cells, before - len(table))
