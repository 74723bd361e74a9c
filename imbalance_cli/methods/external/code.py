"""Running the user's local code: here, in a worker, or on a machine that lacks its files.

Each body of code has its own modules and import path, which are swapped in while it runs. So two
folders may each hold a `utils.py`, and every file that is opened is put down to the right method.
"""

import hashlib
import importlib.util
import os
import platform
import sys
import types
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from imbalance_cli.methods.external.sources import is_local, package_of

OWN_MODULE = "imbx_plugin_"  # keeps a file such as `random.py` from hiding the module of that name


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_of_file(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def relative_name(path: Path, base: Path) -> str:
    """The path from `base`, unless it is on another drive."""
    return Path(os.path.relpath(path, base) if path.drive == base.drive else path).as_posix()


@dataclass(eq=False)
class Code:
    """Local files with their content, so that workers need no shared disk. Paths are absolute."""

    base: Path  # the config's folder
    folders: list[Path]  # from which its modules are imported
    files: dict[Path, bytes]  # all that its import statements reach
    named: tuple[Path, ...] = ()  # those of them that were named as `file.py:Class`
    luggage: dict[Path, bytes] = field(default_factory=dict)  # what else it may open
    host: str = field(default_factory=platform.node)

    @cached_property
    def hashes(self) -> dict[str, str]:
        named = {relative_name(file, self.base): sha256(text) for file, text in self.files.items()}
        return dict(sorted(named.items()))

    @contextmanager
    def running(self) -> Iterator["LoadedCode"]:
        from joblib import parallel_config

        # Any joblib loop of its own gets threads, as a new process could not import its modules.
        with self.loaded.entered(), parallel_config("threading"):
            yield self.loaded

    @cached_property
    def loaded(self) -> "LoadedCode":
        """That of any equal code in this process, unless a file that it read has changed."""
        key = repr((self.base, self.folders, self.hashes, self.named))
        if key not in _LOADED or _LOADED[key].is_stale():
            _LOADED[key] = LoadedCode(self)
        return _LOADED[key]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "loaded"}


class LoadedCode:
    """One body of code as this process has loaded it, and the local files that it has opened."""

    installed: "LoadedCode | None" = None  # whose modules and folders Python sees at present
    watching: "LoadedCode | None" = None  # whose code is running

    def __init__(self, code: Code) -> None:
        self.code, self.modules = code, dict[str, types.ModuleType]()
        self.read: dict[Path, str] = {}
        self.written: set[Path] = set()  # a log, say, is no input
        self._named: dict[Path, types.ModuleType] = {}
        self._copy = None if _is_on_this_disk(code) else TemporaryDirectory(prefix="imbx-")
        if self._copy:
            for file, content in (code.luggage | code.files).items():
                self.place(file).parent.mkdir(parents=True, exist_ok=True)
                self.place(file).write_bytes(content)
        self.folders = [str(self.place(folder)) for folder in code.folders]
        self._added: list[str] = []
        importlib.invalidate_caches()
        _start_watching()

    def place(self, path: Path) -> Path:
        """Where one of the code's paths is, on this machine."""
        return Path(self._copy.name, *path.parts[1:]) if self._copy else path

    @property
    def inputs(self) -> dict[str, str]:
        base = self.place(self.code.base)
        return {relative_name(f, base): h for f, h in self.read.items() if f not in self.written}

    def is_stale(self) -> bool:
        return any(hash_of_file(f) != h for f, h in self.read.items() if f not in self.written)

    def module(self, file: Path) -> types.ModuleType:
        """One of the named files, as a module."""
        if file not in self._named:
            module = types.ModuleType(OWN_MODULE + file.stem.replace(".", "_"))
            module.__file__ = str(self.place(file))
            module.__package__ = package_of(self.place(file))[1]
            sys.modules[module.__name__] = module
            exec(compile(self.code.files[file], module.__file__, "exec"), vars(module))
            self._named[file] = module
        return self._named[file]

    @contextmanager
    def entered(self) -> Iterator[None]:
        if LoadedCode.installed is not self:
            set_aside()
            self._install()
        modules, path = set(sys.modules), list(sys.path)
        # No bytecode, which Python would take for current after a quick edit of equal length.
        before = LoadedCode.watching, sys.dont_write_bytecode
        LoadedCode.watching, sys.dont_write_bytecode = self, True
        try:
            yield
        finally:
            LoadedCode.watching, sys.dont_write_bytecode = before
            new = {name: sys.modules[name] for name in sys.modules.keys() - modules}
            self.modules |= {name: module for name, module in new.items() if _is_local(module)}
            added = [folder for folder in sys.path if folder not in path]
            self.folders[:0], self._added = added, self._added + added

    def _install(self) -> None:
        """Local modules come after Python's own and before libraries, unless a named file would
        then hide a library: `lightgbm.py` may import lightgbm."""
        hides = any(importlib.util.find_spec(f.stem) for f in self.code.named if "." not in f.stem)
        libraries = [i for i, folder in enumerate(sys.path) if folder.endswith("-packages")]
        at = libraries[0] if libraries and not hides else len(sys.path)
        self._added = sys.path[at:at] = [f for f in self.folders if f not in sys.path[:at]]
        sys.modules.update(self.modules)
        LoadedCode.installed = self

    def uninstall(self) -> None:
        for name, module in self.modules.items():
            if sys.modules.get(name) is module:
                del sys.modules[name]
        for folder in {*self._added} & {*sys.path}:
            sys.path.remove(folder)
        LoadedCode.installed = None

    def note_opening(self, path: Path, writes: bool) -> None:
        if path.parent.name == "__pycache__":
            path = path.parent.with_name(path.name.partition(".")[0] + ".py")
        elif writes:
            self.written.add(path)
        if path in self.read or path in self.written or not is_local(path) or not path.is_file():
            return
        if not _is_of_the_system(path):
            self.read[path] = ""  # the next line opens it too
            self.read[path] = hash_of_file(path) or ""


_LOADED: dict[str, LoadedCode] = {}


def set_aside() -> None:
    """Take the modules and folders of the code that ran last out of Python's sight."""
    if LoadedCode.installed:
        LoadedCode.installed.uninstall()


@cache
def _start_watching() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        loaded = LoadedCode.watching
        if loaded and event == "open" and not isinstance(arguments[0], int):
            path = Path(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100  (keeps links)
            loaded.note_opening(path, bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))

    sys.addaudithook(hear)


def _is_of_the_system(path: Path) -> bool:
    """Libraries read such files to count cores and the like."""
    return path.parts[1] in ("proc", "sys", "dev", "etc") or path.is_relative_to("/usr/share")


def _is_on_this_disk(code: Code) -> bool:
    same = all(hash_of_file(file) == sha256(content) for file, content in code.files.items())
    return same and code.host == platform.node() and all(map(Path.exists, code.luggage))


def _is_local(module: Any) -> bool:
    known = getattr(module, "__dict__", {})  # a lazy module imports whatever it is asked for
    if isinstance(file := known.get("__file__"), str):
        return Path(file).is_absolute() and is_local(Path(file))
    spec = known.get("__spec__")  # of a package without __init__.py
    return any(map(is_local, map(Path, getattr(spec, "submodule_search_locations", None) or ())))
