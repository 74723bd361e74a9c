"""How the numeric loops are compiled, and where their machine code is kept.

numba notices an edit only in a function's own file, though it builds in the kernels and constants
of other files. So a file's machine code goes in a folder named after all the source it imports.
"""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numba

_NUMBA_SETTINGS: Any = numba.config
_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from imbalance_cli([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def compiled(*fastmath: str, inline: bool = False) -> Any:
    """A kernel that allocates nothing.

    `fastmath` names the liberties that LLVM may take with floats, beside fused multiply-adds.
    """
    flags = {"contract", *fastmath}
    # `_nrt` is private, but nothing public leaves out the reference counts of arrays, and with
    # them a search takes 1.4 times as long. A test fails if numba changes it.
    return kernel(error_model="numpy", fastmath=flags, forceinline=inline, _nrt=False)


def kernel(**options: Any) -> Any:
    """numba's `njit`, without the GIL, and cached wherever that is possible."""

    def decorate(function: Callable[..., Any]) -> Any:
        users_folder, folder = _NUMBA_SETTINGS.CACHE_DIR, _cache_folder()
        if folder:
            _NUMBA_SETTINGS.CACHE_DIR = str(folder / _digest(Path(function.__code__.co_filename)))
        try:
            return numba.njit(cache=bool(folder), nogil=True, **options)(function)
        finally:
            _NUMBA_SETTINGS.CACHE_DIR = users_folder

    return decorate


def start_without_scipy() -> None:
    """Spare a short run the import of scipy.linalg, which is a twentieth of its time.

    numba makes that import as it loads any kernel, only to choose its loop for `np.correlate`.
    """
    if (blas := "scipy.linalg.cython_blas") not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]  # Python's mark of an absent module
        with suppress(ImportError):
            import_module("numba.np.arraymath")
        del sys.modules[blas]


@cache
def _digest(file: Path) -> str:
    """Of `file`, and of the package's files that it imports, however indirectly."""
    files = [file]
    for each in files:
        files += [imported for imported in _imports(each) if imported not in files]
    return hashlib.sha256(b"".join(each.read_bytes() for each in files)).hexdigest()[:16]


@cache
def _imports(file: Path) -> list[Path]:
    found = []
    for module, names in _IMPORT.findall(file.read_bytes()):
        path = _PACKAGE.joinpath(*module.decode().split("."))
        found += [path.with_suffix(".py"), path / "__init__.py"]
        found += [path / f"{name.decode()}.py" for name in re.findall(rb"\w+", names)]
    return [path for path in dict.fromkeys(found) if path.is_file()]


@cache
def _cache_folder() -> Path | None:
    """None if nothing can be written, and then each process compiles for itself."""
    for folder in _possible_folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _possible_folders() -> Iterator[Path]:
    if _NUMBA_SETTINGS.CACHE_DIR:
        yield Path(_NUMBA_SETTINGS.CACHE_DIR)
    yield _PACKAGE / "__pycache__" / "kernels"
    with suppress(RuntimeError):  # there is no home
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "imbx"
    with suppress(OSError, AttributeError):  # no temporary folder, or no user ids
        shared = Path(tempfile.gettempdir(), f"imbx-{os.getuid()}")
        shared.mkdir(0o700, exist_ok=True)
        status = shared.lstat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:  # its content gets run
            yield shared
