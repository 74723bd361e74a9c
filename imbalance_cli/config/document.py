"""YAML as plain data, with the line of every value.

Scalars stay the text that was typed, so that a label `no` or `010` survives; the schema gives them
their types. Only under `params` and `tune`, where any type may stand, are they read as YAML 1.2.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from imbalance_cli.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000  # once aliases are expanded
MAX_DEPTH = 20

Place = tuple[str | int, ...]

TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Document:
    def __init__(self, content: bytes, where: str) -> None:
        self.where = where
        self.lines: dict[Place, int] = {}
        self._values = 0
        if len(content) > MAX_BYTES:
            raise InputError(f"{where} is past the limit of {MAX_BYTES:,} bytes for a config")
        # Text pasted from a web page has no-break spaces, which YAML takes for letters.
        content = re.sub(
            rb"(?<=[\n :,-])(\xc2\xa0)+", lambda run: b" " * (len(run[0]) // 2), content
        )
        try:
            root = yaml.compose(content, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            raise self._refusal(mark.line if mark else 0, _explain(error)) from None
        except (yaml.YAMLError, ValueError, OverflowError):
            raise InputError(f"{where} is not text in UTF-8; save it as UTF-8") from None
        except RecursionError:
            raise InputError(f"{where} nests past the limit of {MAX_DEPTH} levels") from None
        self.data = self._plain(root, ()) if root else None

    def error(self, place: Place, message: str) -> InputError:
        """An error at `place`, or at the nearest enclosing value that the file spells out."""
        while place and place not in self.lines:
            place = place[:-1]
        if not place:
            return InputError(f"{self.where}: {message}")
        return self._refusal(self.lines[place], message)

    @contextmanager
    def blaming(self, place: Place) -> Iterator[None]:
        """Gives the line of `place` to any refusal that is raised inside."""
        try:
            yield
        except InputError as error:
            raise self.error(place, str(error)) from None

    def _refusal(self, line: int, message: str) -> InputError:
        return InputError(f"{self.where}, line {line + 1}: {message}")

    def _plain(self, node: yaml.Node, place: Place) -> Any:
        self._values += 1
        line = self.lines.setdefault(place, node.start_mark.line)
        if self._values > MAX_VALUES:
            raise self._refusal(line, f"aliases expand past the limit of {MAX_VALUES:,} values")
        if len(place) > MAX_DEPTH:
            raise self._refusal(line, f"values nest past the limit of {MAX_DEPTH} levels")
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, i)) for i, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        if not re.fullmatch(r"[^\x00\ud800-\udfff]*", node.value):
            raise self._refusal(line, "this escape is no character; remove it")
        if node.style:  # type: ignore[attr-defined]
            return node.value
        if {"params", "tune", "sweep"} & {*place}:
            return _typed(node.value)
        absent = node.value in ("", "~") or (node.value == "null" and "positive" not in place)
        return None if absent else node.value.strip()

    def _mapping(self, node: yaml.Node, place: Place) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            line = key_node.start_mark.line
            if not isinstance(key_node, yaml.ScalarNode):
                raise self._refusal(line, "a key must be a plain name")
            key = self._plain(key_node, place)
            key = key.strip() if isinstance(key, str) else key
            if key in own:
                raise self._refusal(line, f"{key!r} is given twice; keep one")
            self.lines[*place, key] = line
            own[key] = self._plain(value_node, (*place, key))
        inherited = own.pop("<<", [])
        for parent in inherited if isinstance(inherited, list) else [inherited]:
            if not isinstance(parent, dict):
                raise self.error(place, "`<<` takes a mapping")
            own = parent | own
        return own


def _typed(text: str) -> Any:
    if text in ("", "~", "null", "Null", "NULL", "None"):
        return None
    if re.fullmatch(r"[-+]?[0-9][0-9_]{0,30}(?<!_)", text):
        return int(text.replace("_", ""))
    if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text):
        return float(text)
    if re.fullmatch(r"[-+]?\.inf", text):
        return float(text.replace(".", ""))
    return TRUTH.get(text.lower(), text)


def _explain(error: yaml.MarkedYAMLError) -> str:
    if "\\t" in str(error.problem):
        return "YAML allows no tab here; use spaces"
    if "'`'" in str(error.problem):
        return "remove the ``` lines around the config"
    problem = " ".join(filter(None, (error.context, error.problem)))
    return f"not valid YAML ({problem}); check the indentation, and quote text that holds `:`"
