"""Finished work, kept by the content of everything that decided it. It is safe to delete."""

import hashlib
import platform
import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import imbalance_cli
from imbalance_cli.errors import Notify
from imbalance_cli.evaluation.nested import Outcome
from imbalance_cli.methods.method import Method
from imbalance_cli.metrics import Decisions
from imbalance_cli.runner.datasets import PlannedDataset
from imbalance_cli.runner.work import Tested
from imbalance_cli.splits.schemes import Split

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "imbalanced-learn", "numba")
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


@cache
def versions() -> dict[str, str]:
    own = {"imbx": imbalance_cli.__version__, "python": platform.python_version()}
    return own | {name: version(name) for name in _LIBRARIES}


@cache
def code_digest() -> str:
    """Of this package's source and its libraries' versions."""
    digest = hashlib.sha256(repr([versions()[name] for name in _LIBRARIES]).encode())
    for path in sorted(Path(imbalance_cli.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def keys_of(
    data: PlannedDataset, split: Split, methods: Iterable[Method], measured: bool
) -> list[str]:
    """`measured`: each method runs alone, for the sake of its times."""
    problem, cv = data.problem, data.problem.cv
    protocol = problem.preprocess, problem.metric, problem.budget, problem.calibrate, measured
    folds = cv.scheme, cv.inner_folds, cv.gap, cv.test_share, split.inner_seed, split.seed
    table = data.sha256, data.layout
    sizes = len(split.train), len(split.test)
    shared = hashlib.sha256(repr((code_digest(), table, protocol, folds, sizes)).encode())
    for positions in (split.train, split.test, split.train_labels):
        shared.update(b"" if positions is None else positions.tobytes())
    return [hashlib.sha256(shared.digest() + m.fingerprint.encode()).hexdigest() for m in methods]


class Cache:
    def __init__(self, path: Path, notify: Notify) -> None:
        self.path, self.notify = path, notify
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> Tested | None:
        for (value,) in self._execute("SELECT value FROM outcomes WHERE key = ?", [key]):
            with suppress(zlib.error, TypeError):
                own_key, files, arrays, *rest = msgspec.msgpack.decode(zlib.decompress(value))
                if own_key == key:
                    loaded = [a and np.frombuffer(a[0], a[1]).reshape(a[2]) for a in arrays]
                    return Tested(Outcome(Decisions(*loaded), *rest), files)
        return None

    def put(self, outcomes: dict[str, Tested]) -> None:
        values: list[Any] = []
        for key, (found, files) in outcomes.items():
            arrays = [
                a if a is None else (a.tobytes(), a.dtype.str, a.shape) for a in found.decisions
            ]
            rest = found.params, found.notes, found.fit_seconds, found.predict_seconds
            # Level 0: scores hardly shrink, and zlib is here for its checksum.
            values += (
                key,
                zlib.compress(msgspec.msgpack.encode((key, files, arrays, *rest)), level=0),
            )
        self._execute("REPLACE INTO outcomes VALUES " + ",".join(["(?,?)"] * len(outcomes)), values)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _execute(self, statement: str, values: list[Any], again: bool = True) -> list[Any]:
        try:
            if not self._connection:
                self._connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
                # The journal guards against a kill, and the checksums against a power cut.
                self._connection.execute("PRAGMA synchronous = OFF")
                self._connection.execute("PRAGMA journal_mode = TRUNCATE")  # faster than deleting
                self._connection.execute(
                    "CREATE TABLE IF NOT EXISTS outcomes (key TEXT PRIMARY KEY, value)"
                )
            return self._connection.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            if not (again and getattr(error, "sqlite_errorname", _DAMAGE[0]) in _DAMAGE):
                remedy = "check that the disk has room and is writable, then run again to resume"
                raise OSError(None, f"{error}; {remedy}", str(self.path)) from None
        self.close()
        self.notify(f"{self.path} is damaged; starting a new cache.")
        self.path.unlink(missing_ok=True)
        return self._execute(statement, values, again=False)
