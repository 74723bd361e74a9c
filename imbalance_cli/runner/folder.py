"""An experiment's folder: its safe name, the config that owns it, and the lock on it."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import quote

from imbalance_cli.config.load import ConfigFile
from imbalance_cli.errors import InputError
from imbalance_cli.resources import CONFIGS
from imbalance_cli.results.store import MANIFEST, read_manifest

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
        owners.add(Path(os.path.relpath(path, folder.resolve())).as_posix())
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
    """SQLite's lock works on every system, and ends with its process."""
    try:
        if path.is_file() and path.stat().st_size:  # a lock is empty, so this one is damaged
            path.unlink()
        connection = sqlite3.connect(path, timeout=0, isolation_level=None)
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError(
                f"another run is writing {folder}; wait, or pick another --out"
            ) from None
        raise InputError(f"cannot lock {path} ({error}); pick another --out") from None
    with closing(connection):
        yield
