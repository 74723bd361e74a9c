"""From `stored` objects to tagged JSON and back. A field's annotation says what it may hold."""

import io
import math
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from imbalance_cli.model.file.archive import Members
from imbalance_cli.stored import STORED

TAG = "$tag"
SKOPS = ".skops"  # how the names of estimators end; no other member is loaded as one
_ARRAY, _ESTIMATOR, _NUMBER = "$array", "$estimator", "$number"


def encode(root: Any, members: Members, dump_estimator: Callable[[Any], bytes]) -> Any:
    """`root` as JSON's types. Its arrays and estimators are added to `members`."""
    tags = {entry.cls: tag for tag, entry in STORED.items()}

    def attach(kind: str, name: str, content: bytes) -> dict[str, str]:
        name = name.format(len(members))
        members[name] = content
        return {kind: name}

    def plain(value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {_NUMBER: str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if tag := tags.get(type(value)):
            fields = STORED[tag].fields.items()
            return {TAG: tag} | {key: plain(getattr(value, field)) for key, field in fields}
        if isinstance(value, np.ndarray):
            np.save(content := io.BytesIO(), value, allow_pickle=False)
            return attach(_ARRAY, "arrays/{}.npy", content.getvalue())
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        if isinstance(value, msgspec.Struct):
            return msgspec.to_builtins(value)
        if type(value) is dict:
            return {str(key): plain(item) for key, item in value.items()}
        return attach(_ESTIMATOR, "estimators/{}" + SKOPS, dump_estimator(value))

    return plain(root)


def with_attachments(tree: Any, members: Members, load_estimator: Callable[[bytes], Any]) -> Any:
    """`tree`, with the arrays and estimators in the places that name them. Each serves once."""

    def fill(value: Any) -> Any:
        if isinstance(value, list):
            return [fill(item) for item in value]
        if not isinstance(value, dict):
            return value
        if _ARRAY in value:
            content = io.BytesIO(members.pop(value[_ARRAY]))
            return np.lib.format.read_array(content, allow_pickle=False)
        if _ESTIMATOR in value:
            if not value[_ESTIMATOR].endswith(SKOPS):
                raise ValueError("an estimator is misnamed")
            return load_estimator(members.pop(value[_ESTIMATOR]))
        if _NUMBER in value:
            return float(value[_NUMBER])
        return {key: fill(item) for key, item in value.items()}

    return fill(tree)


def build(value: Any, kind: Any, check: Callable[[str, dict[str, Any]], None]) -> Any:
    """The object of type `kind` that a tagged tree describes. `check` sees each tag's values."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return value
    if origin is Annotated:
        return build(value, parts[0], check)
    if origin in (Union, UnionType):
        return _one_of(value, parts, check)
    if np.ndarray in (kind, origin):
        return _array(value, kind)
    if isinstance(value, dict) and TAG in value:
        return _object(value, kind, check)
    if isinstance(value, list | tuple) and hasattr(kind, "_fields"):  # a NamedTuple
        return kind(*build(value, tuple[*_annotations(kind).values()], check))  # type: ignore[misc]
    if isinstance(value, list | tuple) and origin in (list, tuple):
        kinds = parts if origin is tuple and ... not in parts else parts[:1] * len(value)
        return origin(build(item, own, check) for item, own in zip(value, kinds, strict=True))
    if isinstance(value, dict) and origin is dict:
        return {key: build(item, parts[1], check) for key, item in value.items()}
    return msgspec.convert(value.item() if isinstance(value, np.generic) else value, kind)


def _one_of(value: Any, kinds: tuple[Any, ...], check: Any) -> Any:
    errors = []
    for kind in kinds:
        try:
            return build(value, kind, check)
        except (ValueError, TypeError, msgspec.ValidationError) as error:
            errors.append(error)
    raise errors[0]


def _array(value: Any, kind: Any) -> np.ndarray:
    (scalar,) = get_args(get_args(kind)[1]) if get_args(kind) else (Any,)
    allowed = {np.float64: "f", np.int64: "iu", np.bool_: "b"}.get(scalar, "fiub")
    if type(value) is not np.ndarray or value.dtype.kind not in allowed:
        raise ValueError("an array is missing, or holds the wrong kind of number")
    return value.astype(value.dtype.newbyteorder("="), copy=False)


def _object(value: dict[str, Any], kind: Any, check: Any) -> Any:
    tag = value[TAG]
    if tag not in STORED or not issubclass(STORED[tag].cls, kind):
        raise ValueError(f"{tag!r} is unknown, or out of place")
    cls, fields = STORED[tag]
    if odd := value.keys() ^ {TAG, *fields}:
        raise ValueError(f"{tag!r} has other keys than it should: {min(odd)!r}")
    kinds = _annotations(cls)
    values = {key: build(value[key], kinds[field], check) for key, field in fields.items()}
    check(tag, values)
    return cls(**{fields[key]: part for key, part in values.items()})


_annotations = cache(get_type_hints)
