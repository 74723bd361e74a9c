"""Model files: a skops archive, which holds no code, with a JSON header in it.

The project's own objects are stored as plain dictionaries under their class's name, so a file does
not depend on the package's layout. Renaming one of these classes or fields needs a migration.
"""

import dataclasses
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from imbalance_cli.column import Column
from imbalance_cli.data.dataset import Layout
from imbalance_cli.errors import InputError
from imbalance_cli.evaluation.nested import Fitted
from imbalance_cli.files import replacing
from imbalance_cli.methods import catalogue  # noqa: F401  (it defines every kind of Model)
from imbalance_cli.methods.external.plugins import OWN_MODULE, find_plugin
from imbalance_cli.stored import STORED

FORMAT = 1
_HEADER = "imbx.json"
_TAG = "imbx class"
_OWN = {entry.cls.__name__: entry.cls for entry in STORED.values()}
# Plain data inside scikit-learn's trees, forests and neighbour searches, which skops does not list.
_ALSO_TRUSTED = {
    "sklearn.tree._tree.Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
}


class Header(msgspec.Struct):
    format: int
    method: str
    positive: str
    negative: str
    columns: tuple[Column, ...]
    layout: Layout
    versions: dict[str, str]
    plugin: str | None = None  # the user's own classifier, as the config named it


def check_destination(path: Path) -> None:
    """Refuse, before any work, a place where a model cannot go or would destroy something else."""
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}; make it, or pick another --model")
    if not (path.exists() and path.stat().st_size):
        return
    if not (zipfile.is_zipfile(path) and zipfile.Path(path, _HEADER).exists()):
        raise InputError(f"{path} exists and is no imbx model; pick another --model, or delete it")


def save_model(path: Path, header: Header, fitted: Fitted) -> list[str]:
    """Returns the names that `load_model` must be told to trust."""
    from skops import io as skops

    try:
        archive = io.BytesIO(
            skops.dumps(_to_plain(fitted), compression=zipfile.ZIP_DEFLATED, compresslevel=1)
        )
        needed = _untrusted(archive.getvalue(), header, set())
    except Exception as error:
        raise InputError(
            f"{header.method} cannot be saved without pickle ({error}); pick another --method"
        ) from None
    with zipfile.ZipFile(archive, "a") as contents:
        contents.writestr(_HEADER, msgspec.json.encode(header))
    with replacing(path) as stream:
        stream.write(archive.getbuffer())
    return needed


def load_model(path: Path, trust: Sequence[str] = ()) -> tuple[Header, Fitted]:
    """`trust` names classes from outside imbx and scikit-learn, dotted or as `file.py:Class`."""
    from skops import io as skops

    archive = path.read_bytes()
    try:
        header = _read_header(archive, path)
        found = skops.get_untrusted_types(data=archive)
        trusted = {_load_trusted(name, found) for name in trust}
        if needed := _untrusted(archive, header, trusted):
            flags = " ".join(f"--trust {name}" for name in needed)
            raise InputError(f"{path} needs code from outside imbx; if you trust it, add {flags}")
        return header, _from_plain(skops.loads(archive, trusted=found))
    except InputError:
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"[:200]
        raise InputError(
            f"{path} is damaged or no imbx model ({reason}); make one with `imbx fit`"
        ) from None


def _read_header(archive: bytes, path: Path) -> Header:
    with zipfile.ZipFile(io.BytesIO(archive)) as contents:
        header = msgspec.json.decode(contents.read(_HEADER))
    if header["format"] > FORMAT:
        raise InputError(f"{path} has format {header['format']}, newer than {FORMAT}; upgrade imbx")
    return msgspec.convert(header, Header)


def _untrusted(archive: bytes, header: Header, trusted: set[str]) -> list[str]:
    from skops import io as skops

    names = []
    for name in sorted({*skops.get_untrusted_types(data=archive)} - _ALSO_TRUSTED - trusted):
        module, _, cls = name.rpartition(".")
        if module.startswith(OWN_MODULE) and header.plugin:
            file = header.plugin.rpartition(":")[0] or f"{module.removeprefix(OWN_MODULE)}.py"
            name = f"{file}:{cls}"
        names.append(name)
    return names


def _load_trusted(name: str, in_file: list[str]) -> str:
    """The name under which skops knows what the user trusts."""
    if name in in_file:
        return name
    found = find_plugin(name, Path()).load()
    return f"{found.__module__}.{found.__name__}"


def _to_plain(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_to_plain, value))
    if type(value) not in _OWN.values():
        return value
    names = [field.name for field in dataclasses.fields(value) if field.init]
    return {_TAG: type(value).__name__} | {name: _to_plain(getattr(value, name)) for name in names}


def _from_plain(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_from_plain, value))
    if not (isinstance(value, dict) and _TAG in value):
        return value
    cls = _OWN[value.pop(_TAG)]
    return cls(**{name: _from_plain(part) for name, part in value.items()})
