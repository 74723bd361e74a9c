"""How much data imbx takes. Tables are held in memory, at 8 bytes a cell."""

from pathlib import Path

from imbalance_cli.errors import InputError

MAX_BYTES = 2 * 10**9
MAX_CELLS = 200_000_000
MAX_COLUMNS = 20_000
MAX_LINE = 2_000_000  # characters
CELLS_AT_A_TIME = 500_000  # where a file is read in parts


def check_file(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(
            f"{path} has {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB; "
            "use a sample of its rows"
        )


def check_size(rows: int, columns: int, where: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{where} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}; keep fewer"
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{where} has {rows:,} rows or more of {columns:,} columns, and the limit is "
            f"{MAX_CELLS:,} cells; use a sample of its rows"
        )
