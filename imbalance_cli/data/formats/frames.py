"""pandas DataFrames, and Parquet files by way of them. Their declared types are kept."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from imbalance_cli.column import Column
from imbalance_cli.data.columns.cells import Texts, Values, text_of
from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.formats.table import Header, Request, Table, at_lines
from imbalance_cli.data.limits import check_size, rows_at_a_time
from imbalance_cli.data.names import tidy
from imbalance_cli.errors import InputError

FRAME = "the DataFrame"


def recognises(source: Source) -> bool:
    return source.magic.startswith(b"PAR1") and not source.magic[4:8].decode("latin1").isprintable()


def read(source: Source, request: Request) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(source.path) as file:
            schema, row = file.schema_arrow, 0
            check_size(file.metadata.num_rows * (not request.earlier), len(schema), str(source))
            about = (schema.pandas_metadata or {}).get("columns", [])
            coded = [each["name"] for each in about if each["pandas_type"] == "categorical"]
            yield from read_frame(schema.empty_table().to_pandas(), str(source), 0, coded)
            for batch in file.iter_batches(rows_at_a_time(len(schema))):
                frame = batch.to_pandas(integer_object_nulls=True)
                yield from read_frame(frame, str(source), row, coded)
                row += len(batch)
    except (pa.ArrowException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{source} is damaged ({reason}); export it again") from None


def read_frame(
    frame: pd.DataFrame, where: str = FRAME, above: int = 0, coded: list[str] | None = None
) -> Iterator[Table]:
    """A named index becomes the first columns. `coded` are categories, whatever their type."""
    if named := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(named)
    if not frame.shape[1]:
        raise InputError(f"{where} has no columns; export it again")
    declared = {
        i: Column("", "category")
        for i, (name, dtype) in enumerate(frame.dtypes.items())
        if dtype == "category" or name in (coded or ())
    }
    header = Header(where, tuple(tidy(str(name)) for name in frame), declared=declared, decimal=".")
    for start in range(0, len(frame) or 1, size := rows_at_a_time(frame.shape[1])):
        columns = [_values(column) for _, column in frame.iloc[start : start + size].items()]
        rows = range(above + start + 1, above + len(frame) + 1)
        yield Table(header, columns, at_lines(where, rows, "row"))


def _values(column: pd.Series) -> Values:
    if column.dtype.kind in "iuf" and (column.dtype.kind == "f" or not column.hasnans):
        return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()
    if column.dtype.kind == "M":
        return Texts(pa.array(column).cast(pa.string()).fill_null(""))
    cells = column.astype(object).where(column.notna(), None)
    return Texts(pa.array([text_of(cell).strip() for cell in cells], pa.string()))
