"""A config that is given as a dictionary, which may hold DataFrames and estimator objects."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from imbalance_cli.config.document import MAX_DEPTH, Document, KeyPath, holds_any_type
from imbalance_cli.config.load import ConfigFile, validate
from imbalance_cli.errors import InputError

_NAME = "experiment"


def config_from_python(
    config: Mapping[str, Any], name_object: Callable[[Any, dict[str, Any]], str]
) -> ConfigFile:
    """`name_object` files an object in a dictionary, and gives the text that stands for it."""
    frames: dict[int, pd.DataFrame] = {}
    objects: dict[str, Any] = {}

    def plain(value: Any, path: KeyPath) -> Any:
        """As it would have been read from YAML."""
        if len(path) > MAX_DEPTH:
            raise InputError(f"the config nests past the limit of {MAX_DEPTH} levels")
        if isinstance(value, pd.DataFrame):
            raise InputError("a DataFrame stands under `datasets`, alone or as an entry's `data`")
        if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
            value = value.tolist()
        if isinstance(value, Mapping):
            return {plain(key, path): plain(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list | tuple | range):
            return [plain(item, (*path, i)) for i, item in enumerate(value)]
        if value is None or isinstance(value, int | float):
            return value if value is None or holds_any_type(path) else str(value)
        if isinstance(value, str | PurePath):
            return str(value)
        name = name_object(value, objects)
        return {"method": name} if holds_any_type(path) else name

    content = dict(config)
    for key in {"dataset", "datasets"} & content.keys():
        entries = content[key] if isinstance(content[key], list | tuple) else [content[key]]
        if content[key] is not None:
            content[key] = [_without_frame(entry, i, frames) for i, entry in enumerate(entries)]
    source = validate(Document(_NAME, plain(content, ())), Path(_NAME))
    return replace(source, frames=frames, objects=objects)


def _without_frame(entry: Any, position: int, frames: dict[int, pd.DataFrame]) -> Any:
    """The entry as a record may hold it. Its DataFrame, if it has one, goes to `frames`."""
    if isinstance(entry, pd.DataFrame):
        entry = {"data": entry}
    for key in ("data", "path"):
        if isinstance(entry, Mapping) and isinstance(entry.get(key), pd.DataFrame):
            frames[position] = entry[key]
            rest = {name: value for name, value in entry.items() if name != key}
            if others := sorted({"path", "train", "openml"} & rest.keys()):
                raise InputError(f"a dataset has both a DataFrame and `{others[0]}`; keep one")
            return {"name": f"data{len(frames)}" if len(frames) > 1 else "data"} | rest
    return entry
