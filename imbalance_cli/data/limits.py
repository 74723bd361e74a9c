"""How much data imbx takes. Training tables are held in memory, at 8 bytes a cell."""

from imbalance_cli.errors import InputError

MAX_BYTES = 2 * 10**9
MAX_CELLS = 200_000_000
MAX_ZEROS = 30_000_000  # that a sparse file leaves out, so that a small file needs under 2 GB
MAX_COLUMNS = 20_000
MAX_LINE = 2_000_000  # characters


def rows_at_a_time(columns: int) -> int:
    """Where a file is read in parts. With fewer, the time would go to each column's upkeep."""
    return max(500, 500_000 // columns)


def check_size(rows: int, columns: int, where: str, given: int = MAX_CELLS) -> None:
    """`given` is the number of cells that a sparse file holds."""
    size = f"{where} has {rows:,} rows or more of {columns:,} columns, and the limit"
    if columns > MAX_COLUMNS:
        raise InputError(f"{where} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}")
    if rows * columns - given > MAX_ZEROS:
        raise InputError(f"{size} for a sparse file is {MAX_ZEROS:,} zeros; keep fewer columns")
    if rows * columns > MAX_CELLS:
        raise InputError(f"{size} is {MAX_CELLS:,} cells; use a sample of its rows")
