"""A config as plain data, with the line of every value.

Scalars stay the text that was typed, so that a label `no` or `010` survives; the schema gives them
their types. Only under `params`, `tune` and `sweep`, where any type may stand, do they have one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from imbalance_cli.errors import InputError

MAX_DEPTH = 20

KeyPath = tuple[str | int, ...]  # the keys and positions that lead to a value


def holds_any_type(path: KeyPath) -> bool:
    return bool({"params", "tune", "sweep"} & {*path})


@dataclass
class Document:
    where: str
    data: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)  # from 0; none unless from a file

    def error(self, path: KeyPath, message: str) -> InputError:
        """An error at `path`, or at the nearest enclosing value that the file spells out."""
        while path and path not in self.lines:
            path = path[:-1]
        if not path:
            return InputError(f"{self.where}: {message}")
        return self.error_on_line(self.lines[path], message)

    def error_on_line(self, line: int, message: str) -> InputError:
        return InputError(f"{self.where}, line {line + 1}: {message}")

    @contextmanager
    def blaming(self, path: KeyPath) -> Iterator[None]:
        """Gives the line of `path` to any refusal that is raised inside."""
        try:
            yield
        except InputError as error:
            raise self.error(path, str(error)) from None
