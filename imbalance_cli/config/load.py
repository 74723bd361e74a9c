"""Finding a config, writing out its short forms, and validating it."""

import dataclasses
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect as kinds
from msgspec.structs import replace

from imbalance_cli.config import schema
from imbalance_cli.config.checks import check_config
from imbalance_cli.config.document import Document, KeyPath
from imbalance_cli.config.patterns import has_wildcard, stem_of
from imbalance_cli.config.schema import Config
from imbalance_cli.config.yaml_file import MAX_BYTES, read_yaml
from imbalance_cli.errors import InputError, suggest
from imbalance_cli.resources import CONFIGS

SINGULARS = {"dataset": "datasets", "method": "methods", "metric": "metrics"}
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_VIOLA_DEFAULTS = {"repeats": 5, "inner_folds": 10}


@dataclass(frozen=True)
class ConfigFile:
    config: Config
    path: Path
    document: Document
    bundled: bool = False  # it is a bundled config, or an exact copy of one
    frames: dict[int, Any] = field(default_factory=dict)  # DataFrames, by position in `datasets`
    objects: dict[str, Any] = field(default_factory=dict)  # estimators and such, by their names

    @property
    def base(self) -> Path:
        """The folder from which the config's paths start."""
        return self.path.parent

    def with_seed(self, seed: int | None) -> "ConfigFile":
        if seed is None:
            return self
        config = replace(self.config, cv=replace(self.config.cv, seed=seed))
        return dataclasses.replace(self, config=config)


def bundled_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(CONFIGS.glob("*.yaml"))}


def load_config(name_or_path: str | Path) -> ConfigFile:
    path, bundled = Path(name_or_path), bundled_configs()
    if not path.exists() or path.is_dir():
        if str(name_or_path) not in bundled:
            remedy = suggest(path.name, [*map(str, path.parent.glob("*.y*ml")), *bundled])
            raise InputError(f"{path} is neither a file nor a bundled config; {remedy}")
        path = bundled[str(name_or_path)]
    with path.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    original = bundled[path.stem].read_bytes() if path.stem in bundled else None
    return parse_config(content, path, content == original)


def parse_config(content: bytes, path: Path, bundled: bool = False) -> ConfigFile:
    return validate(read_yaml(content, str(path)), path, bundled)


def validate(document: Document, path: Path, bundled: bool = False) -> ConfigFile:
    if not isinstance(document.data, dict):
        raise document.error((), "a config needs `dataset: NAME` and `method: NAME`, one a line")
    data = _section(document.data, kinds.type_info(Config), (), document)
    try:
        config = msgspec.convert({"name": path.stem} | data, Config, strict=False)
    except msgspec.ValidationError as error:
        raise _explain(str(error), data, document) from None
    check_config(config, data.get("cv", {}).keys(), document)
    return ConfigFile(config, path, document, bundled)


def _section(data: Any, section: Any, keys: KeyPath, document: Document) -> Any:
    """`data` with unknown keys refused, empty ones left out, and every short form written out."""
    data = _long_form(data, section.cls)
    if not isinstance(data, dict):
        return data
    fields = {each.name: each.type for each in section.fields}
    spellings = {name: name for name in fields} | (SINGULARS if section.cls is Config else {})
    result: dict[str, Any] = {}
    for typed, value in data.items():
        if typed not in spellings:
            message = f"unknown key {typed!r}; {suggest(str(typed), spellings)}"
            raise document.error((*keys, typed), message)
        if value is None:
            continue
        if (key := spellings[typed]) in result:
            raise document.error((*keys, typed), f"both {key[:-1]} and {key} are given; keep one")
        if (*keys, typed) in document.lines:
            document.lines[*keys, key] = document.lines[*keys, typed]
        result[key] = _value(value, fields[key], (*keys, typed), document)
    return result


def _value(value: Any, kind: Any, keys: KeyPath, document: Document) -> Any:
    if isinstance(kind, kinds.VarTupleType):
        items = value if isinstance(value, list) else [value]
        return [_value(item, kind.item_type, (*keys, i), document) for i, item in enumerate(items)]
    if value is None and keys[-2:-1] == ("strategies",):
        value = "none"
    if isinstance(kind, kinds.StructType):
        return _section(value, kind, keys, document)
    if isinstance(kind, kinds.UnionType):
        mapping = isinstance(value, dict)
        options = [one for one in kind.types if isinstance(one, kinds.StructType) == mapping]
        return _value(value, options[0], keys, document) if options else value
    if isinstance(kind, kinds.LiteralType) and isinstance(value, str):
        if value.lower() not in kind.values:
            remedy = suggest(value, map(str, kind.values))
            raise document.error(keys, f"{_key(keys)} cannot be {value!r}; {remedy}")
        return value.lower()
    if isinstance(kind, kinds.BoolType) and isinstance(value, str):
        return _TRUTH.get(value.lower(), value)
    return value


def _long_form(data: Any, section: Any) -> Any:
    if section is schema.DatasetSpec:
        if isinstance(data, str):
            data = {"path" if re.search(r"[./\\*?]", data) else "name": data}
        if isinstance(data, dict):
            return _named_dataset(data)
    if section is schema.MethodSpec:
        if isinstance(data, str):
            data = {"method": data}
        if isinstance(data, dict) and (either := data.get("method") or data.get("name")):
            name = either.replace("()", "") if isinstance(either, str) else either  # of an object
            return data | {"method": either, "name": data.get("name") or name}
    if section is schema.CV:
        if isinstance(data, str):
            data = {"folds" if data.isdigit() else "scheme": data}
        if isinstance(data, dict) and str(data.get("scheme")).lower() == "viola2019":
            return _VIOLA_DEFAULTS | data
    return data


def _named_dataset(data: dict[str, Any]) -> dict[str, Any]:
    for key in ("path", "name"):
        if found := re.fullmatch(r"openml: *(.*)", str(data.get(key)), re.IGNORECASE):
            data = {"openml": found[1]} | data | {key: None}
    if data.get("name"):
        return data
    if data.get("openml"):
        return data | {"name": f"openml:{data['openml']}"}
    path = data.get("path")
    first = str(path[0] if path and isinstance(path, list) else path or "")
    return data if has_wildcard(first) else data | {"name": stem_of(first)}


def _key(keys: KeyPath) -> str:
    return ".".join(part for part in keys if isinstance(part, str))


def _explain(error: str, data: Any, document: Document) -> InputError:
    """msgspec's message, in the config's own terms."""
    message, _, path = error.partition(" - at `")
    path = path.rpartition("$")[2]
    keys = tuple(name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path))
    if missing := re.search(r"missing required field `(\w+)`", message):
        return document.error(keys, f"`{missing[1]}:` is missing; add it (see `imbx list`)")
    for part in keys:
        data = data[part]
    wanted = message.partition(", got")[0].removeprefix("Expected ").replace(" | null", "")
    if "regex" in wanted:  # only a gap has one
        wanted = "a length such as 12h, 60d or 8w, or a plain number"
    for term, words in _TERMS.items():
        wanted = wanted.replace(term, words)
    return document.error(keys, f"{_key(keys)} cannot be {data!r:.60}; give {wanted}")


_TERMS = {
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`str`": "one plain value",
    "`array`": "a list",
    "`object`": "`key: value` pairs",
}
