"""Declaring what goes into a model file, under names that outlast the Python ones."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

Class = TypeVar("Class", bound=type)


class StoredClass(NamedTuple):
    cls: Any
    fields: dict[str, str]  # the key in the file → the dataclass's field


STORED: dict[str, StoredClass] = {}  # by tag


def stored(tag: str, *keys: str) -> Callable[[Class], Class]:
    """Store a dataclass as `tag`, with one key for each argument of its constructor, in order.

    The class and its fields may be renamed freely. A change of tag or keys is a new file format.
    """

    def declare(cls: Class) -> Class:
        names = [field.name for field in dataclasses.fields(cls) if field.init]
        STORED[tag] = StoredClass(cls, dict(zip(keys, names, strict=True)))
        return cls

    return declare
