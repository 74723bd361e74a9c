"""The JSON Schema of a config as it is typed: the validating schema, plus its short forms."""

from typing import Any

import msgspec

from imbalance_cli.config.load import SINGULARS
from imbalance_cli.config.schema import Config

_SCALAR = {"type": ["string", "number", "boolean"]}
_MAY_BE_A_NAME = ("DatasetSpec", "MethodSpec", "CV")


def json_schema() -> dict[str, Any]:
    sections = _as_typed(msgspec.json.schema(Config)["$defs"])
    for section in sections.values():
        section.pop("required", None)
    for name in _MAY_BE_A_NAME:
        sections[name] = {"anyOf": [{"type": ["string", "integer"]}, sections[name]]}
    config = sections.pop("Config")
    config["properties"] |= {one: config["properties"][many] for one, many in SINGULARS.items()}
    needed = [
        {"anyOf": [{"required": [k]}, {"required": [SINGULARS[k]]}]} for k in ("dataset", "method")
    ]
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, **config, "allOf": needed, "$defs": sections}


def _as_typed(schema: Any) -> Any:
    """Any scalar stands for its text, and one item for a list of one."""
    if isinstance(schema, list):
        return [_as_typed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: _as_typed(value) for key, value in schema.items()}
    if schema.get("type") == "array":
        return {"anyOf": [schema["items"], schema]}
    return schema | _SCALAR if schema.get("type") == "string" else schema
