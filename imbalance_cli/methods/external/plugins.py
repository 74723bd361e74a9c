"""The user's own classifiers and samplers, by dotted path or as `file.py:Class`."""

import ast
import hashlib
import importlib
import inspect
import sys
import types
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from imbalance_cli.errors import InputError, suggest
from imbalance_cli.methods.base import Parameter, Params, Training
from imbalance_cli.methods.external.wrapped import Wrapped, accepts_weights
from imbalance_cli.methods.strategies.samplers import Sampler, resampled

OWN_MODULE = "imbx_plugin_"  # keeps a file such as `random.py` from hiding the module of that name
UNSET = inspect.Parameter.empty  # a default that is left to the class itself


@dataclass(frozen=True)
class Plugin:
    """A class to import. The user's files travel in it, so workers need no shared disk."""

    module: str
    name: str
    files: tuple[tuple[str, str, bytes], ...] = ()  # (module, path, source), imported ones first

    def load(self) -> Any:
        stale = False
        for name, path, source in self.files:
            stale = stale or getattr(sys.modules.get(name), "__source__", None) != source
            if stale:
                module = sys.modules[name] = types.ModuleType(name)
                module.__file__ = path
                exec(compile(source, path, "exec"), vars(module))
                module.__source__ = source  # type: ignore[attr-defined]
        module = importlib.import_module(self.module)
        if not hasattr(module, self.name):
            classes = [name for name, value in vars(module).items() if inspect.isclass(value)]
            raise InputError(f"it has no class {self.name!r}; {suggest(self.name, classes)}")
        return getattr(module, self.name)

    def fingerprint(self) -> str:
        """Changes when the user's code does, or the version of a library that it imports."""
        sources = [source for _, _, source in self.files]
        if not sources and (path := getattr(sys.modules[self.load().__module__], "__file__", None)):
            sources = [file.read_bytes() for file in _package_files(Path(path))]
        imported = {name for _, _, source in self.files for name in _imports(source)}
        packages = sorted({self.module.partition(".")[0], *imported})
        versions = [getattr(sys.modules.get(name), "__version__", None) for name in packages]
        return hashlib.sha256(repr((sources, versions, self.name)).encode()).hexdigest()


def find_plugin(text: str, base: Path) -> Plugin:
    """The class that `text` names, imported. A file is looked for in `base`."""
    file, colon, name = text.rpartition(":")
    if colon and file.endswith(".py"):
        path = base / Path(file).expanduser()
        if not path.is_file():
            raise InputError(f"there is no file {path}; give its path from the config's folder")
    else:
        file, _, name = text.replace(":", ".").rpartition(".")
        if name == "py":
            raise InputError(f"name the class too, as {text}:MyClassifier")
        path = base / f"{file}.py"
    try:
        if path.is_file():
            module = OWN_MODULE + path.stem.replace(".", "_")
            plugin = Plugin(module, name, tuple(_with_siblings(module, path, set())))
        else:
            plugin = Plugin(file, name)
        with redirect_stdout(sys.stderr):  # standard output is for results
            plugin.load()
    except (Exception, SystemExit) as error:
        reason = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"cannot load {text}: {reason}") from None
    return plugin


def _imports(source: bytes) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _with_siblings(module: str, path: Path, seen: set[Path]) -> Iterator[tuple[str, str, bytes]]:
    seen.add(path)
    source = path.read_bytes()
    for name in _imports(source):
        sibling = path.with_name(f"{name}.py")
        if sibling.is_file() and sibling not in seen and name not in sys.stdlib_module_names:
            yield from _with_siblings(name, sibling, seen)
    yield module, str(path), source


def _package_files(module: Path) -> list[Path]:
    """The module's file; for a package that is under development, all of its files."""
    if {"site-packages", "dist-packages"} & set(module.parts):
        return [module]
    packages = [folder for folder in module.parents if (folder / "__init__.py").exists()]
    return sorted(packages[-1].rglob("*.py")) if packages else [module]


class _Own:
    """What the user's classifiers and samplers have in common."""

    thread_safe = False

    def __init__(self, plugin: Plugin, kind: str, methods: tuple[str, ...]) -> None:
        cls = plugin.load()
        if not (inspect.isclass(cls) and all(hasattr(cls, method) for method in methods)):
            raise InputError(f"{plugin.name} is not a {kind}: a class with {' and '.join(methods)}")
        self.plugin, self.summary, self.fingerprint = plugin, plugin.name, plugin.fingerprint()
        arguments = inspect.signature(cls).parameters.values()
        self.takes_any = any(argument.kind is argument.VAR_KEYWORD for argument in arguments)
        names = [a.name for a in arguments if a.kind not in (a.VAR_KEYWORD, a.VAR_POSITIONAL)]
        self.parameters: Any = dict.fromkeys(names, Parameter(UNSET, Any))

    def make(self, params: Params, seed: int) -> Any:
        given = {name: value for name, value in params.items() if value is not UNSET}
        if "random_state" in self.parameters and given.get("random_state") is None:
            given["random_state"] = seed
        return self.plugin.load()(**given)


class OwnClassifier(_Own, Wrapped):
    def __init__(self, plugin: Plugin) -> None:
        super().__init__(plugin, "classifier", ("fit", "predict"))
        cls = plugin.load()
        self.takes_weights = accepts_weights(cls)
        self.gives_scores = hasattr(cls, "decision_function") or hasattr(cls, "predict_proba")


class OwnSampler(_Own, Sampler):
    def __init__(self, plugin: Plugin) -> None:
        super().__init__(plugin, "sampler", ("fit_resample",))

    def sample(self, training: Training, params: Params, notes: set[str]) -> Training:
        sampler = self.make(params, training.seed)
        X, y = sampler.fit_resample(training.X.copy(), training.rows.y.copy())
        X, y = np.ascontiguousarray(X, float), np.asarray(y) == 1
        if y.all() or not y.any():
            raise ValueError(f"{self.plugin.name} left one class or none")
        # A row is real as many times as it was there before.
        unclaimed = Counter(row.tobytes() for row in training.X)
        generated = np.empty(len(y), bool)
        for position, row in enumerate(X):
            generated[position] = unclaimed[row.tobytes()] <= 0
            unclaimed[row.tobytes()] -= 1
        return resampled(training, X, y, generated)
