"""An experiment's folder: its safe name, the config that owns it, and the lock on it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import quote

from filelock import FileLock, Timeout

from imbalance_cli.config.load import ConfigFile
from imbalance_cli.errors import InputError
from imbalance_cli.report.folder import remove_report
from imbalance_cli.report.tables import render
from imbalance_cli.resources import CONFIGS
from imbalance_cli.results.record import TIMES, Record
from imbalance_cli.results.store import MANIFEST, TIMES_FILE, read_manifest, write_record
from imbalance_cli.results.summary import summarise

CACHE = ".cache"


def folder_name(name: str) -> str:
    """`name`, with what a path would act on written as %XX."""
    unsafe = r'[\x00-\x1f/\\:*?"<>|%]|^\.|[. ]$'
    return re.sub(unsafe, lambda found: quote(found[0], safe="").replace(".", "%2E"), name)


def owners_of(source: ConfigFile, folder: Path) -> list[str]:
    """The config's path from the folder. A bundled config is one with its copy in configs/."""
    owners = {f"../../configs/{source.path.name}"} if source.bundled else set()
    path = source.path.resolve()
    if not (source.bundled and path.parent == CONFIGS):
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            path = Path(os.path.relpath(path, folder.resolve()))
        owners.add(path.as_posix())
    return sorted(owners)


def make_cache_folder(out: Path) -> None:
    _make_writable(out / CACHE)
    (out / CACHE / ".gitignore").write_text("*\n")


def _make_writable(folder: Path) -> None:
    """Find out now, not after hours of work, that nothing can be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"cannot write in {folder} ({error.strerror}); pick another --out"
        ) from None


@contextmanager
def claim(source: ConfigFile, out: Path) -> Iterator[Path]:
    """The experiment's folder, for this run alone."""
    folder = out / folder_name(source.config.name)
    make_cache_folder(out)
    _make_writable(folder)
    with _lock(out / CACHE / f"{folder.name}.lock", folder):
        for draft in folder.glob(".*.part"):  # of a run that was killed as it wrote
            draft.unlink(missing_ok=True)
        _check_owner(source, folder)
        yield folder


def _check_owner(source: ConfigFile, folder: Path) -> None:
    if not (folder / MANIFEST).exists():
        return
    owners = read_manifest(folder).owners
    same_file = any((folder / owner).resolve() == source.path.resolve() for owner in owners)
    if not same_file and not {*owners} & {*owners_of(source, folder)}:
        other = os.path.normpath(folder / owners[0])
        raise InputError(
            f"{folder} holds the results of another config, {other}; "
            f"give {source.path} its own `name:`, or pick another --out"
        )


@contextmanager
def _lock(path: Path, folder: Path) -> Iterator[None]:
    """It ends with its process, so a killed run leaves nothing to clear."""
    try:
        held = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is writing {folder}; wait, or pick another --out") from None
    with held:
        yield


def replace_record(record: Record, folder: Path) -> None:
    """A report of the earlier record goes with it, unless the two are the same."""
    timed = any(name in TIMES for name in record.protocol.metrics)
    telling = [folder / name for name in (MANIFEST, TIMES_FILE)[: 1 + timed]]
    before = [path.read_bytes() for path in telling if path.exists()]
    table = summarise(record, record.metric(record.protocol.metrics[0]))
    write_record(record, folder, render(table, "markdown"))
    if before != [path.read_bytes() for path in telling]:
        remove_report(folder / "report")
