"""A pandas DataFrame."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from imbalance_cli.data.cells import text_of
from imbalance_cli.data.limits import check_size
from imbalance_cli.data.names import tidy
from imbalance_cli.data.table import Header, Table, at_lines
from imbalance_cli.errors import InputError

WHERE = "the DataFrame"


def table_of(frame: pd.DataFrame) -> Table:
    if not frame.shape[1]:
        raise InputError(f"{WHERE} has no columns")
    check_size(0, frame.shape[1], WHERE)
    declared = frozenset(i for i, dtype in enumerate(frame.dtypes) if dtype == "category")
    header = Header(WHERE, tuple(tidy(str(n)) for n in frame), categorical=declared, decimal=".")
    columns = [_values(column) for _, column in frame.items()]
    return Table(header, columns, at_lines(WHERE, range(1, len(frame) + 1), "row"))


def _values(column: pd.Series) -> NDArray[Any]:
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()
    return np.array(list(map(text_of, column.astype(object).where(column.notna(), None))), object)
