"""Finding what a config names: a dotted path, `file.py:Name`, or an object given from Python."""

import importlib
import inspect
import os
import pickle
import pickletools
import random
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from imbalance_cli.errors import InputError, suggest
from imbalance_cli.methods.external.code import Code, hash_of_file, set_aside, sha256
from imbalance_cli.methods.external.sources import (
    Sources,
    is_local,
    luggage,
    package_of,
    with_users_line,
)

# Every record and cache key has their versions already.
_OUR_LIBRARIES = {"imbalance_cli", "imblearn", "numba", "numpy", "scipy", "sklearn"}
_TURN = threading.RLock()  # modules, generators and standard output are the whole process's


@dataclass(frozen=True)
class Origin:
    """Where names are looked up: the config's folder, and the objects given from Python."""

    base: Path = Path()
    objects: Mapping[str, Any] = field(default_factory=dict)

    def names_plugin(self, typed: str) -> bool:
        return typed in self.objects or "." in typed or ":" in typed


def name_object(value: Any, objects: dict[str, Any]) -> str:
    """Add an estimator, sampler, class or function to `objects`, and return its name there."""
    stem = re.sub(r"\W", "", getattr(value, "__name__", type(value).__name__))
    name, count = f"{stem}()", 1
    while objects.setdefault(name, value) is not value:
        count += 1
        name = f"{stem}-{count}()"
    return name


class Plugins:
    """Some named classes, functions or objects, with all that a worker needs to load them.

    `texts` are parameters' values, any of which may name a local file.
    """

    def __init__(self, names: Sequence[str], origin: Origin, texts: Sequence[str] = ()) -> None:
        set_aside()
        base = _absolute(origin.base)
        self.names = list(dict.fromkeys(names))
        self._pickles = {n: _pickled(n, origin.objects[n]) for n in names if n in origin.objects}
        self._places = {n: _place(n, base) for n in names if n not in origin.objects}

        files = [place for place, _ in self._places.values() if isinstance(place, Path)]
        sources = Sources([*(f.parent for f in files), *(package_of(f)[0] for f in files), base])
        for file in files:
            sources.add_file(file)
        modules = [place for place, _ in self._places.values() if isinstance(place, str)]
        for module in [*modules, *(m for data in self._pickles.values() for m in _modules(data))]:
            sources.add_module(module)
        self.code = None
        if sources.files or self._pickles:
            self.code = Code(base, list(sources.folders), dict(sources.files), tuple(files))

        defined_in = [self._check(name) for name in self.names]
        if self.code:
            # Loading may have added to the import path, or run files that no statement names.
            with self.code.running() as loaded:
                sources.files = {}
                for file in [*self.code.files, *(f for f in loaded.read if f.suffix == ".py")]:
                    sources.add_file(file)
            found = sources.files | luggage(sources.files, texts)
            self.code.luggage = {f: text for f, text in found.items() if f not in self.code.files}
        imported = sorted(sources.libraries - _OUR_LIBRARIES)
        self.libraries = {name: version for name in imported if (version := _version(name))}
        self.hashes = {name: sha256(data) for name, data in self._pickles.items()}
        self.hashes |= self.code.hashes if self.code else {}
        decisive = self.names, self.hashes, self.libraries, defined_in
        self.fingerprint = sha256(repr(decisive).encode())

    @contextmanager
    def running(self, seed: int | None = None) -> Iterator[None]:
        """For any call of their code. `seed` sets numpy's and Python's global generators."""
        with (
            _TURN,
            self.code.running() if self.code else nullcontext(),
            nullcontext() if seed is None else _seeded(seed),
            redirect_stdout(sys.stderr),  # standard output is for results
        ):
            yield

    def load(self, name: str) -> Any:
        """Call it while `running`."""
        if name in self._pickles:
            return pickle.loads(self._pickles[name])
        place, attribute = self._places[name]
        if isinstance(place, Path):
            assert self.code
            module = self.code.loaded.module(place)
        else:
            module = importlib.import_module(place)
        if not hasattr(module, attribute):
            known = [key for key in dir(module) if not key.startswith("_")]
            raise InputError(f"it has no {attribute!r}; {suggest(attribute, known)}")
        return getattr(module, attribute)

    def is_users(self, name: str) -> bool:
        """Whether the user wrote or gave it. A library's function is not called on trust."""
        if name in self._pickles or isinstance(place := self._places[name][0], Path):
            return True
        file = getattr(sys.modules[place], "__file__", None)
        return bool(file) and is_local(Path(str(file)))

    def _check(self, name: str) -> str | None:
        """Load it. Returns the hash of the library's file that defines it, if one does."""
        try:
            with self.running(seed=0):
                found = self.load(name)
                module = None if self.is_users(name) else inspect.getmodule(found)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load {name}: {explain(error)}") from error
        return hash_of_file(Path(file)) if (file := getattr(module, "__file__", None)) else None


def load_trusted(names: Sequence[str], base: Path) -> list[Any]:
    """What `names` stand for. Their modules stay importable, until other local code runs."""
    plugins = Plugins(names, Origin(base))
    with plugins.running():
        return [plugins.load(name) for name in names]


def explain(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else with_users_line(error)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    before = np.random.get_state(), random.getstate()
    np.random.seed(seed)
    random.seed(int(seed))
    try:
        yield
    finally:
        np.random.set_state(before[0])
        random.setstate(before[1])


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _place(typed: str, base: Path) -> tuple[Path | str, str]:
    """A file or a module's name, and the name in it."""
    file, colon, name = typed.rpartition(":")
    if colon and file.endswith(".py"):
        path = _absolute(base / Path(file).expanduser())
        if not path.is_file():
            raise InputError(f"there is no file {path}; give its path from the config's folder")
        return path, name
    module, _, name = typed.replace(":", ".").rpartition(".")
    if name == "py":
        raise InputError(f"name the class too, as {typed}:MyClassifier")
    if not module:
        raise InputError(f"{typed!r} is no class; give a dotted path, or file.py:Class")
    beside = base / f"{module}.py"
    return beside if module.isidentifier() and beside.is_file() else module, name


def _pickled(name: str, value: Any) -> bytes:
    import cloudpickle  # it carries classes that were defined in a notebook or a script

    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise InputError(f"{name} cannot be sent to a worker ({explain(error)})") from error


def _modules(data: bytes) -> list[str]:
    """Those that a pickle refers to."""
    words = {word for _, word, _ in pickletools.genops(data) if isinstance(word, str)}
    modules = sorted(words & sys.modules.keys() - {"__main__"})
    return [name for name in modules if not name.startswith("cloudpickle")]


def _version(module: str) -> str | None:
    try:
        return metadata.version(module)
    except metadata.PackageNotFoundError:
        return next(map(metadata.version, _distributions().get(module, ())), None)


_distributions = cache(metadata.packages_distributions)  # it reads every package's list of files
