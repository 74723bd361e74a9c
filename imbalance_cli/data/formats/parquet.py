"""Parquet, through pyarrow."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from imbalance_cli.data.cells import text_of
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.limits import CELLS_AT_A_TIME, check_size
from imbalance_cli.data.names import tidy
from imbalance_cli.data.table import Header, Request, Table, at_lines
from imbalance_cli.errors import InputError


def recognises(source: Source) -> bool:
    return source.magic.startswith(b"PAR1") and not source.magic[4:].decode("latin-1").isprintable()


def read(source: Source, request: Request) -> Iterator[Table]:
    parquet, arrow = source.needs("pyarrow.parquet", "parquet"), source.needs("pyarrow", "parquet")
    try:
        with parquet.ParquetFile(source.path) as stored:
            yield from _tables(stored, arrow.types, request, str(source))
    except (arrow.ArrowException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{source} is damaged ({reason}); export it again") from None


def _tables(stored: Any, types: Any, request: Request, file: str) -> Iterator[Table]:
    # pandas stores its index as a last column, where it would be taken for the target.
    fields = [field for field in stored.schema_arrow if not field.name.startswith("__index_level_")]
    if not fields:
        raise InputError(f"{file} has no columns; export it again")
    check_size(stored.metadata.num_rows if request.whole else 0, len(fields), file)
    names = tuple(tidy(field.name) for field in fields)
    nominal = frozenset(i for i, field in enumerate(fields) if types.is_dictionary(field.type))
    header = Header(file, names, categorical=nominal, decimal=".")
    as_text = request.as_text(header)
    numeric = [
        i not in as_text and (types.is_integer(field.type) or types.is_floating(field.type))
        for i, field in enumerate(fields)
    ]
    yield Table(header, [np.empty(0, float if n else object) for n in numeric], at_lines(file, []))
    row = 1
    for batch in stored.iter_batches(CELLS_AT_A_TIME // len(fields)):
        columns = list(map(_column, batch.columns, numeric))
        yield Table(header, columns, at_lines(file, range(row, row + len(batch)), "row"))
        row += len(batch)


def _column(array: Any, numeric: bool) -> NDArray[Any]:
    if numeric:
        return array.to_numpy(zero_copy_only=False)
    return np.array(list(map(text_of, array.to_pylist())), object)
