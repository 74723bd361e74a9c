"""Reading and writing an experiment's folder."""

import csv
import hashlib
import io
import json
import zipfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from imbalance_cli.errors import InputError
from imbalance_cli.files import replacing
from imbalance_cli.metrics import Counts
from imbalance_cli.results.record import FORMAT, FoldResult, Manifest, Record, Scores
from imbalance_cli.spreadsheet import as_text, from_text

MANIFEST, FOLDS, SCORES, TABLE = "experiment.json", "folds.csv", "scores.npz", "table.md"


def write_record(record: Record, folder: Path, table: str) -> None:
    """Replace the folder's files, once all the new ones are written."""
    folds = _folds_csv(record).encode()
    manifest = msgspec.json.format(msgspec.json.encode(record.manifest), indent=1) + b"\n"
    with ExitStack() as stack:
        for name, content in ((FOLDS, folds), (TABLE, table.encode()), (MANIFEST, manifest)):
            stream = stack.enter_context(replacing(folder / name))
            stream.write(content)
            stream.flush()
        np.savez(stack.enter_context(replacing(folder / SCORES)), **_score_arrays(record, folds))


def fold_columns(metrics: tuple[str, ...]) -> list[str]:
    return ["dataset", "method", "repeat", "fold", *Counts._fields, *metrics, "params", "notes"]


def _folds_csv(record: Record) -> str:
    metrics = record.manifest.config.metrics
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(fold_columns(metrics))
    for row in record.folds:
        place = [as_text(row.dataset), as_text(row.method), row.repeat, row.fold]
        values = [row.metrics.get(name, "") for name in metrics]
        params = json.dumps(row.params, sort_keys=True, ensure_ascii=False)
        writer.writerow([*place, *(row.counts or [""] * 4), *values, params, as_text(row.notes)])
    return text.getvalue()


def _score_arrays(record: Record, folds: bytes) -> dict[str, Any]:
    nothing = Scores(np.empty(0, int), np.empty(0, bool), np.empty(0))
    parts = [fold.scores or nothing for fold in record.folds]
    columns = map(np.concatenate, zip(nothing, *parts, strict=True))
    return {
        **dict(zip(Scores._fields, columns, strict=True)),
        "ends": np.cumsum([len(part.y) for part in parts], dtype=int),
        "folds_sha256": hashlib.sha256(folds).hexdigest(),
    }


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        content = msgspec.json.decode(path.read_bytes(), type=dict)
        if isinstance(version := content.get("format"), int) and version > FORMAT:
            raise InputError(f"{path} has format {version}, newer than {FORMAT}; upgrade imbx")
        return msgspec.convert(content, Manifest)
    except msgspec.MsgspecError as error:
        raise InputError(f"{path} is damaged ({error}); delete it and run again") from None


def read_record(folder: Path, with_scores: bool = False) -> Record:
    manifest = read_manifest(folder)
    path = folder / FOLDS
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8-sig", newline="") as stream:
        reader = csv.DictReader(stream)
        try:
            folds = [_parse_fold(row, manifest.config.metrics) for row in reader]
        except (KeyError, TypeError, ValueError, csv.Error):
            message = f"{path}, line {reader.line_num}: damaged; run the config again"
            raise InputError(message) from None
    return Record(manifest, _add_scores(folds, folder) if with_scores else folds)


def _parse_fold(row: dict[str, str], metrics: tuple[str, ...]) -> FoldResult:
    done = row["tp"] != ""
    return FoldResult(
        from_text(row["dataset"]),
        from_text(row["method"]),
        int(row["repeat"]),
        int(row["fold"]),
        Counts(*(int(row[name]) for name in Counts._fields)) if done else None,
        {name: float(row[name]) for name in metrics} if done else {},
        json.loads(row["params"]),
        from_text(row["notes"]),
    )


def _add_scores(folds: list[FoldResult], folder: Path) -> list[FoldResult]:
    """Scores are not committed, so they may be absent, or those of another run."""
    try:
        with np.load(folder / SCORES) as stored:
            if stored["folds_sha256"] != hashlib.sha256((folder / FOLDS).read_bytes()).hexdigest():
                return folds
            columns = [np.split(stored[name], stored["ends"][:-1]) for name in Scores._fields]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return folds
    return [
        replace(fold, scores=Scores(*arrays)) if fold.counts else fold
        for fold, *arrays in zip(folds, *columns, strict=False)
    ]


def read_records(path: Path, with_scores: bool = False) -> dict[Path, Record]:
    """The experiment in `path`, or those in its subfolders, by folder."""
    found = [path / MANIFEST] if (path / MANIFEST).exists() else sorted(path.glob(f"*/{MANIFEST}"))
    if not found:
        raise InputError(f"{path} holds no results; make some with `imbx run CONFIG`")
    return {file.parent: read_record(file.parent, with_scores) for file in found}
