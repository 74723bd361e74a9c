"""Which local files some code needs, as far as reading it can tell."""

import ast
import importlib.util
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import imbalance_cli

MAX_LUGGAGE = 50_000_000  # bytes that are sent with each task, beside the imported source
_INSTALLED = (Path(sysconfig.get_path("stdlib")), Path(imbalance_cli.__file__).parent)
_LOADS_BY_NAME = re.compile(rb"\b(importlib|__import__|runpy|pkgutil|sys\.path)\b")


def is_local(path: Path) -> bool:
    """Whether it is the user's own, as opposed to Python's, a library's or imbx's."""
    in_library = {"site-packages", "dist-packages"} & {*path.parts}
    return not in_library and not any(map(path.is_relative_to, _INSTALLED))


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


def luggage(sources: Sources, texts: Iterable[str]) -> dict[Path, bytes]:
    """What else the code may load as it runs: the files that it or `texts` name in quotes.

    Where it loads modules by name, also the Python files in and below its folder.
    """
    more = Sources(sources.folders)
    more.files = dict(sources.files)
    room, texts = MAX_LUGGAGE, list(texts)
    for file, source in sources.files.items():
        quoted = [n.value for n in _nodes(file, source) if isinstance(n, ast.Constant)]
        for wanted in _named_files(file, [*quoted, *texts], bool(_LOADS_BY_NAME.search(source))):
            with suppress(OSError):
                if wanted not in more.files and (size := wanted.stat().st_size) <= room:
                    room -= size
                    more.add_file(wanted)
    return {file: content for file, content in more.files.items() if file not in sources.files}


def _named_files(beside: Path, texts: Sequence[object], with_modules: bool) -> Iterator[Path]:
    """Only names inside the file's own folder count."""
    names = {Path(text).name for text in texts if isinstance(text, str)}
    for count, (folder, below, files) in enumerate(os.walk(beside.parent)):
        if count > 1000:  # a home folder, say
            return
        below[:] = [
            name
            for name in sorted(below)
            if (name in names or with_modules or any(f"{name}/" in str(text) for text in texts))
            and not name.startswith((".", "__"))
            and is_local(Path(folder, name))
        ]
        yield from (
            Path(folder, name)
            for name in sorted(files)
            if name in names or (with_modules and name.endswith(".py"))
        )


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
