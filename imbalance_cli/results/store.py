"""Reading and writing an experiment's folder."""

import hashlib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from imbalance_cli.errors import InputError
from imbalance_cli.files import replacing
from imbalance_cli.results import folds_file, format1, scores_file
from imbalance_cli.results.checks import contradictions
from imbalance_cli.results.folds_file import damaged, read_text
from imbalance_cli.results.manifest import FORMAT, Manifest, as_plain
from imbalance_cli.results.record import Record

MANIFEST, FOLDS, TABLE = "experiment.json", "folds.csv", "table.md"
SCORES, TIMES_FILE = "scores.npz", "times.csv"
# What decoding, migrating and converting raise on content of the wrong shape.
_MALFORMED = (msgspec.MsgspecError, ValueError, LookupError, TypeError, AttributeError)


def write_record(record: Record, folder: Path, table: str) -> None:
    """Replace the folder's files, once all the new ones are written."""
    folds, content = folds_file.folds_csv(record), as_plain(record.manifest)
    checksums = {MANIFEST: _checksum(content), FOLDS: folds_file.checksum(folds)}
    manifest = msgspec.json.format(msgspec.json.encode(content | {"sha256": checksums}), indent=1)
    files = {
        FOLDS: folds,
        TABLE: table,
        MANIFEST: manifest.decode() + "\n",
        TIMES_FILE: folds_file.times_csv(record),
    }
    with ExitStack() as stack:
        for name, text in files.items():
            stream = stack.enter_context(replacing(folder / name))
            stream.write(text.encode())
            stream.flush()
        arrays = scores_file.score_arrays(record.folds, checksums[FOLDS])
        np.savez(stack.enter_context(replacing(folder / SCORES)), **arrays)


def _checksum(content: dict[str, Any]) -> str:
    """Without `owners`, which a user may correct after moving the config."""
    checked = {key: value for key, value in content.items() if key not in ("owners", "sha256")}
    return hashlib.sha256(msgspec.json.encode(checked, order="sorted")).hexdigest()


def read_manifest(folder: Path) -> Manifest:
    """Without a look at the checksums, so that a new run can replace a damaged record."""
    return _read_manifest(folder / MANIFEST)[0]


def _read_manifest(path: Path) -> tuple[Manifest, dict[str, Any]]:
    """And the file's content, as it stands."""
    try:
        content = msgspec.json.decode(read_text(path), type=dict)
        if (version := content["format"]) <= FORMAT:
            return _as_manifest(format1.migrate(content) if version == 1 else content), content
    except _MALFORMED as error:
        raise InputError(f"{path} is damaged ({error}); delete it and run again") from None
    raise InputError(f"{path} has format {version}, newer than {FORMAT}; upgrade imbx")


def _as_manifest(content: dict[str, Any]) -> Manifest:
    manifest = msgspec.convert(content, Manifest)
    record = Record(manifest, [])
    for name in record.protocol.metrics:
        record.metric(name)  # refuses an unknown one
    if len(record.datasets) < len(manifest.datasets) or len(record.methods) < len(manifest.methods):
        raise ValueError("a name stands twice")
    return manifest


def read_record(folder: Path, with_scores: bool = False) -> Record:
    manifest, content = _read_manifest(folder / MANIFEST)
    found = {MANIFEST: _checksum(content)}
    _check_sums(content, found, folder)
    path = folder / FOLDS
    if not path.is_file():
        raise damaged(folder, f"it has no {FOLDS}")
    text = read_text(path)
    folds = folds_file.parse_folds(text, folds_file.columns_of(Record(manifest, [])), path)
    for position, why in contradictions(Record(manifest, folds)):
        raise damaged(f"{path}, row {position + 2},", why)
    found[FOLDS] = folds_file.checksum(text)
    _check_sums(content, found, folder)

    if (folder / TIMES_FILE).is_file():
        folds = folds_file.with_times(folds, read_text(folder / TIMES_FILE))
    if with_scores:
        folds = scores_file.with_scores(folds, folder / SCORES, found[FOLDS])
    return Record(manifest, folds)


def _check_sums(content: dict[str, Any], found: dict[str, str], folder: Path) -> None:
    if content["format"] == 1 and "sha256" not in content:
        return
    stored = content.get("sha256")
    for name, checksum in found.items():
        if not isinstance(stored, dict) or stored.get(name) != checksum:
            raise damaged(folder / name, f"it does not match the checksum in {MANIFEST}")


def read_records(path: Path, with_scores: bool = False) -> dict[Path, Record]:
    """The experiment in `path`, or those in its subfolders, by folder."""
    found = [path / MANIFEST] if (path / MANIFEST).exists() else sorted(path.glob(f"*/{MANIFEST}"))
    if not found:
        raise InputError(f"{path} holds no results; make some with `imbx run CONFIG`")
    return {file.parent: read_record(file.parent, with_scores) for file in found}
