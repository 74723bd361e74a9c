"""Which local files some code needs, as far as reading it can tell."""

import ast
import importlib.util
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import islice
from pathlib import Path

import imbalance_cli
from imbalance_cli.errors import describe

MAX_LUGGAGE = 50_000_000  # bytes that are sent with each task, beside the imported source
_MOST_FOLDERS = 1000  # to look through for luggage, as a config may lie in a home folder
_INSTALLED = (Path(sysconfig.get_path("stdlib")), Path(imbalance_cli.__file__).parent)
_LOADS_BY_NAME = re.compile(rb"\b(importlib|__import__|runpy|pkgutil|sys\.path)\b")


def is_local(path: Path) -> bool:
    """Whether it is the user's own, as opposed to Python's, a library's or imbx's."""
    in_library = {"site-packages", "dist-packages"} & {*path.parts}
    return not in_library and not any(map(path.is_relative_to, _INSTALLED))


def with_users_line(error: BaseException) -> str:
    """An error in one line, with the last place in the user's own code that it came through."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file.is_absolute() and file.suffix == ".py" and is_local(file):
            return f"{describe(error)} ({file.name}, line {frame.lineno})"
    return describe(error)


def package_of(file: Path) -> tuple[Path, str]:
    """The folder from which the file's package is imported, and its name ("" if it is in none)."""
    root = file.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    return root, ".".join(file.parent.relative_to(root).parts)


class Sources:
    """Gathers local files, and those that they import in turn, even inside a function."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.folders = list(dict.fromkeys(folders))  # from which local modules are imported
        self.files: dict[Path, bytes] = {}
        self.libraries: set[str] = set()  # the other packages that are imported

    def add_module(self, name: str) -> None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or not top.isidentifier():
            return
        found = [file for folder in self.folders for file in _module_files(name, folder)]
        if not found and (root := _local_root(top)):
            self.folders += [root] * (root not in self.folders)
            found = list(_module_files(name, root))
        if not found or found[0].name == f"{top}.py":  # a file may bear its library's name
            self.libraries.add(top)
        for file in found:
            self.add_file(file)

    def add_file(self, file: Path) -> None:
        if file in self.files:
            return
        self.files[file] = file.read_bytes()
        for node in _nodes(file, self.files[file]):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self.add_module(alias.name)
            elif isinstance(node, ast.ImportFrom):
                package = package_of(file)[1].split(".")
                above = package[: len(package) + 1 - node.level] if node.level else []
                for alias in node.names:
                    self.add_module(".".join(filter(None, [*above, node.module, alias.name])))


def luggage(files: Mapping[Path, bytes], texts: Sequence[str]) -> dict[Path, bytes]:
    """What else the code may load as it runs: the files that it or `texts` name in quotes.

    Where it loads modules by name, also the Python files in and below its folder.
    """
    found: dict[Path, bytes] = {}
    room = MAX_LUGGAGE
    for folder in dict.fromkeys(file.parent for file in files):
        sources = {file: source for file, source in files.items() if file.parent == folder}
        nodes = (node for file, source in sources.items() for node in _nodes(file, source))
        quoted = [
            n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)
        ]
        names = {name for text in (*quoted, *texts) for name in re.split(r"[/\\]", text)}
        for file in _files_below(folder, names, any(map(_LOADS_BY_NAME.search, sources.values()))):
            with suppress(OSError):
                if file not in files and file not in found and file.stat().st_size <= room:
                    found[file] = file.read_bytes()
                    room -= len(found[file])
    return found


def _files_below(top: Path, names: set[str], with_modules: bool) -> Iterator[Path]:
    for folder, below, files in islice(os.walk(top), _MOST_FOLDERS):
        below[:] = [
            name
            for name in sorted(below)
            if (with_modules or name in names)
            and not name.startswith((".", "__"))
            and is_local(Path(folder, name))
        ]
        wanted = (
            name for name in files if name in names or (with_modules and name.endswith(".py"))
        )
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(wanted)))


def _nodes(file: Path, source: bytes) -> Iterable[ast.AST]:
    with suppress(SyntaxError, ValueError):  # Python says so itself, if the file is ever run
        if file.suffix == ".py":
            return ast.walk(ast.parse(source))
    return ()


def _module_files(name: str, folder: Path) -> Iterator[Path]:
    """Those that importing `name` from `folder` runs: each package's, and the module's own."""
    for part in name.split("."):
        files = [folder / f"{part}{suffix}" for suffix in (".py", *EXTENSION_SUFFIXES)]
        folder /= part
        yield from filter(Path.is_file, [folder / "__init__.py", *files])


def _local_root(top: str) -> Path | None:
    """The folder of a module on PYTHONPATH, or of a package installed as editable."""
    with suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(top):
            places = spec.submodule_search_locations or [str(spec.origin)] * spec.has_location
            for place in map(Path, places):
                if is_local(place):
                    return place.absolute().parent
    return None
