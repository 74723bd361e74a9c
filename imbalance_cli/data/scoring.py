"""New rows for a saved model: read in chunks, with the types that the model learned."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.data.cells import Cells, text_of
from imbalance_cli.data.columns import encode
from imbalance_cli.data.dataset import Layout
from imbalance_cli.data.formats import read_tables
from imbalance_cli.data.names import find_column, listing, matches, numbered
from imbalance_cli.data.table import Header, Request, stack
from imbalance_cli.errors import InputError


def read_chunks(
    path: Path, columns: tuple[Column, ...], layout: Layout, keep: Sequence[str]
) -> Iterator[tuple[Floats, list[list[str]]]]:
    """Chunks of X, in the order of `columns`, each with one list per row of its `keep` cells.

    A category that the model has not seen gets the code -1. No chunk is empty.
    """

    def as_text(header: Header) -> set[int]:
        features, kept = _positions(header, columns, layout, keep)
        pairs = zip(features, columns, strict=True)
        return {*kept, *(i for i, column in pairs if i is not None and column.kind == "category")}

    # A new file need not have the old one's title lines, or its decimal mark.
    options = replace(layout.read, skip=None, header=layout.named, decimal=None)
    expected = [column.name for column in columns] if layout.named else []
    current = list(columns)
    request = Request(options, expected, as_text, whole=False)
    for chunk, table in enumerate(read_tables(path, request)):
        if chunk == 0:
            features, kept = _positions(table.header, columns, layout, keep)
        decimal, encoded = table.header.decimal or layout.decimal, []
        for j, i in enumerate(features):
            if i is None:
                encoded.append(np.full(len(table), 0 if table.header.sparse else np.nan))
                continue
            cells = Cells(current[j].name, table.columns[i], table.place, decimal, options.missing)
            column, values = encode(cells, current[j])
            if chunk and current[j].dates not in (None, column.dates):
                raise InputError(
                    f"{table.place(0)}, column {column.name!r}: dates from here on are "
                    f"{column.dates}, but earlier ones were read as {current[j].dates}; "
                    "write them like 2024-01-31"
                )
            current[j] = column
            encoded.append(values)
        if len(table):
            texts = [map(text_of, table.columns[i].tolist()) for i in kept]
            rows = zip(*texts, strict=True) if kept else [()] * len(table)
            yield stack(encoded), list(map(list, rows))


def _positions(
    header: Header, columns: Sequence[Column], layout: Layout, keep: Sequence[str]
) -> tuple[list[int | None], list[int]]:
    """Where the features and the kept columns are. None stands for a column left empty."""
    names = numbered(header.names) if layout.named else _training_names(header, layout)
    exact = {name: i for i, name in enumerate(names)}
    # A name that the training file had cannot stand in for another.
    known = set(numbered(layout.names))
    new = ["" if name in known else name for name in names]
    found = [[exact[c.name]] if c.name in exact else matches(c.name, new) for c in columns]
    absent = [column.name for column, at in zip(columns, found, strict=True) if len(at) != 1]
    if absent and not header.sparse:
        raise InputError(
            f"{header.where}: the model needs the column{'s' * (len(absent) > 1)} "
            f"{listing(absent)}; add or rename {'them' if len(absent) > 1 else 'it'}"
        )
    if layout.named:
        for name in {name for name in exact if f"{name} (2)" in exact.keys() - known} & known:
            find_column(name, header.names, header.where)  # refuses a name that now stands twice
    present = names[: len(header.names)]
    features = [at[0] if at and at[0] < len(present) else None for at in found]
    return features, [find_column(typed, present, header.where) for typed in keep]


def _training_names(header: Header, layout: Layout) -> list[str]:
    """Without a header, only the width tells whether the target's column is there."""
    full = list(layout.names)
    unlabelled = full[: layout.target] + full[layout.target + 1 :]
    width = len(header.names)
    fitting = [names for names in (full, unlabelled) if width <= len(names) <= width + header.spare]
    if not fitting:
        raise InputError(
            f"{header.where} has {width} columns; give it the {len(full)} of the training file, "
            "in the same order, with or without the target"
        )
    if len(fitting) == 2 and layout.target != len(full) - 1:
        raise InputError(
            f"{header.where}: every row ends in a separator, so it is unclear whether column "
            f"{layout.target + 1} is the target; remove those separators, or fill the last column"
        )
    return fitting[0]
