"""Reading a config's YAML 1.2 into a `Document`."""

import re
import warnings
from contextlib import suppress
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from imbalance_cli.config.document import MAX_DEPTH, Document, KeyPath, holds_any_type
from imbalance_cli.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000  # once aliases are expanded

_PLAIN_TYPES = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_HINTS = {  # by what the library's complaint holds
    "\\t": "YAML allows no tab here; use spaces",
    "'`'": "remove the ``` lines around the config",
    "alias": "YAML takes a leading `*` for an alias; put a pattern in quotes, as in '*.dat'",
}


def read_yaml(content: bytes, where: str) -> Document:
    if len(content) > MAX_BYTES:
        raise InputError(f"{where} is past the limit of {MAX_BYTES:,} bytes for a config")
    # Text pasted from a web page has no-break spaces, which YAML takes for letters.
    content = re.sub(rb"(?<=[\n :,-])(\xc2\xa0)+", lambda run: b" " * (len(run[0]) // 2), content)
    document, yaml = Document(where), YAML(typ="safe", pure=True)
    try:
        with warnings.catch_warnings(action="ignore"):  # it frowns at a reused anchor
            root = yaml.compose(content)
    except MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        raise document.error_on_line(line, _explain(error)) from None
    except (YAMLError, ValueError, OverflowError):
        raise InputError(f"{where} is not text in UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{where} nests past the limit of {MAX_DEPTH} levels") from None
    document.data = _NodeReader(document, yaml).plain(root, ()) if root else None
    return document


class _NodeReader:
    def __init__(self, document: Document, yaml: YAML) -> None:
        self.document, self.yaml, self.values = document, yaml, 0

    def plain(self, node: Any, path: KeyPath) -> Any:
        self.values += 1
        refusal = self.document.error_on_line
        line = self.document.lines.setdefault(path, node.start_mark.line)
        if self.values > MAX_VALUES:
            raise refusal(line, f"aliases expand past the limit of {MAX_VALUES:,} values")
        if len(path) > MAX_DEPTH:
            raise refusal(line, f"values nest past the limit of {MAX_DEPTH} levels")
        if isinstance(node, SequenceNode):
            return [self.plain(item, (*path, i)) for i, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self._mapping(node, path)
        if not re.fullmatch(r"[^\x00\ud800-\udfff]*", node.value):
            raise refusal(line, "this escape is no character; remove it")
        if node.style:
            return node.value
        if holds_any_type(path):
            return self._typed(node)
        absent = node.value in ("", "~") or (node.value == "null" and "positive" not in path)
        return None if absent else node.value.strip()

    def _typed(self, node: ScalarNode) -> Any:
        if node.tag in _PLAIN_TYPES:
            with suppress(ValueError, LookupError):
                return self.yaml.constructor.construct_object(node)
        return None if node.value == "None" else node.value  # as a class's own manual writes it

    def _mapping(self, node: MappingNode, path: KeyPath) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            line = key_node.start_mark.line
            if not isinstance(key_node, ScalarNode):
                raise self.document.error_on_line(line, "a key must be a plain name")
            key = self.plain(key_node, path)
            key = key.strip() if isinstance(key, str) else key
            if key in own:
                raise self.document.error_on_line(line, f"{key!r} is given twice; keep one")
            self.document.lines[*path, key] = line
            own[key] = self.plain(value_node, (*path, key))
        inherited = own.pop("<<", [])
        for parent in inherited if isinstance(inherited, list) else [inherited]:
            if not isinstance(parent, dict):
                raise self.document.error(path, "`<<` takes a mapping")
            own = parent | own
        return own


def _explain(error: MarkedYAMLError) -> str:
    problem = " ".join(filter(None, (error.context, error.problem)))
    general = f"not valid YAML ({problem}); check the indentation, and quote text that holds `:`"
    return next((hint for sign, hint in _HINTS.items() if sign in problem), general)
