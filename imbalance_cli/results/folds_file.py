"""`folds.csv` and `times.csv`: a row for each dataset, method and split."""

import csv
import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from imbalance_cli.errors import InputError
from imbalance_cli.metrics import Counts
from imbalance_cli.results.record import TIMES, FoldKey, FoldResult, Record
from imbalance_cli.spreadsheet import as_csv, csv_cell, from_text

_LONGEST_CELL = 2**31 - 1  # the most that csv takes on every system; an error's text may be long


def fold_columns(metrics: Sequence[str], several_classes: bool = False) -> list[str]:
    rated = [name for name in metrics if name not in TIMES]
    last = ["params", "notes"] + ["confusion"] * several_classes
    return [*FoldKey._fields, *Counts._fields, *rated, *last]


def columns_of(record: Record) -> list[str]:
    several_classes = any(dataset.classes for dataset in record.manifest.datasets)
    return fold_columns(record.protocol.metrics, several_classes)


def fold_values(fold: FoldResult) -> dict[str, Any]:
    """By column. Those that the fold has nothing for are absent, or None."""
    counts = fold.counts._asdict() if fold.counts else {}
    rest = {"params": fold.params, "notes": fold.notes, "confusion": fold.confusion}
    return fold.key._asdict() | counts | fold.metrics | rest


def folds_csv(record: Record) -> str:
    columns = columns_of(record)
    rows = ([values.get(name) for name in columns] for values in map(fold_values, record.folds))
    return as_csv([columns, *rows], _cell)


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value, sort_keys=True, ensure_ascii=False)
    return csv_cell(value)


def _rows(text: str) -> list[list[str]]:
    csv.field_size_limit(_LONGEST_CELL)
    return [row for row in csv.reader(io.StringIO(text, newline=None)) if row]


def checksum(text: str) -> str:
    """Of the cells, so that other line ends or quotes make no difference."""
    return hashlib.sha256(as_csv(_rows(text), str).encode()).hexdigest()


def read_text(path: Path) -> str:
    """Bytes that are not UTF-8 become U+FFFD, which the checks then meet."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def damaged(place: Path | str, how: str) -> InputError:
    return InputError(f"{place} is damaged ({how}); restore it, or run the config again")


def parse_folds(text: str, columns: list[str], path: Path) -> list[FoldResult]:
    heading, *rows = _rows(text) or [[]]
    if heading != columns:
        raise damaged(path, f"its columns should be {','.join(columns)}")
    folds = []
    for number, row in enumerate(rows, 2):
        try:
            folds.append(_parse_fold(dict(zip(columns, row, strict=True))))
        except (ValueError, RecursionError, msgspec.MsgspecError):
            raise damaged(f"{path}, row {number},", "a cell is missing or unreadable") from None
    return folds


def _parse_fold(row: dict[str, str]) -> FoldResult:
    """Takes the known cells out of `row`, which leaves the metrics."""
    names = from_text(row.pop("dataset")), from_text(row.pop("method"))
    key = FoldKey(*names, int(row.pop("repeat")), int(row.pop("fold")))
    counts, matrix = [row.pop(name) for name in Counts._fields], row.pop("confusion", "")
    params, notes = msgspec.convert(json.loads(row.pop("params")), dict), row.pop("notes")
    return FoldResult(
        *key,
        counts=Counts(*map(int, counts)) if any(counts) else None,
        metrics={name: float(cell) for name, cell in row.items() if cell},
        params=params,
        notes=from_text(notes),
        confusion=msgspec.json.decode(matrix, type=list[list[int]]) if matrix else None,
    )


def times_csv(record: Record) -> str:
    rows = []
    for fold in record.folds:
        if fold.seconds:
            seconds = [f"{fold.seconds[name]:.6g}" for name in TIMES]
            rows.append([*fold.key, *seconds, _time_check(fold, seconds)])
    return as_csv([[*FoldKey._fields, *TIMES, "check"], *rows])


def with_times(folds: list[FoldResult], text: str) -> list[FoldResult]:
    """Only the times that were measured for these very results, and have not changed since."""
    width = len(FoldKey._fields)
    stored = {tuple(row[:width]): row[width:] for row in _rows(text)}

    def timed(fold: FoldResult) -> FoldResult:
        *seconds, check = stored.get(tuple(str(_cell(part)) for part in fold.key)) or [""]
        if check != _time_check(fold, seconds):
            return fold
        return replace(fold, seconds=dict(zip(TIMES, map(float, seconds), strict=True)))

    return [timed(fold) for fold in folds]


def _time_check(fold: FoldResult, seconds: list[str]) -> str:
    """Times differ from run to run, so their checksum cannot stand in the committed manifest."""
    content = msgspec.json.encode([fold.key, fold.counts, fold.confusion, seconds])
    return hashlib.sha256(content).hexdigest()[:8]
