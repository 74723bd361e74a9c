"""What the arrays of each tag must be like. Compiled loops read them unchecked."""

from collections.abc import Callable
from typing import Any

import numpy as np

Fields = dict[str, Any]

# A letter for each axis; within a tag, equal letters are equal lengths. A digit is that length.
_SHAPES = {
    "rescale": {"centre": "d", "width": "d"},
    "project": {"centre": "d", "axes": "dk"},
    "one-hot": {"source": "d", "level": "d"},
    "impute": {"fill": "d"},
    "linear": {"coefficients": "cd", "intercepts": "c"},
    "svm": {"support_vectors": "nd", "coefficients": "1n", "intercepts": "1"},
    "kind-of-rows": {"X": "nd", "spread": "n"},
    "neighbours": {"kinds": "c", "k": "1", "gammas": "1c", "copies": "c"},
    "describer": {"quantiles": "fq", "centre": "d", "width": "d"},
    "kernel": {"landmarks": "nd", "gammas": "g", "coefficients": "gn"},
    "sum": {"weights": "w"},
    "trees": {"roots": "t", "branches": "n3", "thresholds": "n", "values": "n"},
    "tree-nodes": {"roots": "t", "branches": "n3", "thresholds": "n", "values": "nc"},
    "background": {"importances": "d"},
    "curve": {"bends": "b", "slopes": "s"},
}


def _neighbours(values: Fields) -> bool:
    sizes = [len(kind.X) for kind in values["kinds"]]
    of_classes = sizes if values["several_classes"] else [sizes[0], sizes[1] + sum(sizes[2:])]
    return (
        (values["several_classes"] or len(sizes) == 3)
        and min(of_classes) > 0
        and 1 <= values["k"][0] <= sum(sizes)
        and (values["copies"] >= 1).all()
        and (values["copies"] <= sum(sizes)).all()
        and (values["gammas"] > 0).all()
    )


def _curve(values: Fields) -> bool:
    rises = values["spread"] > 0 and (values["slopes"] > 0).all()
    return rises and len(values["slopes"]) == len(values["bends"]) + 1


def _trees(values: Fields) -> bool:
    """Children count from their root. A leaf has none, and a split has two later in its tree."""
    roots, branches = values["roots"], values["branches"]
    sizes = np.diff(roots, append=len(branches))
    if roots[0] != 0 or sizes.min() < 1:
        return False
    places, ends = np.arange(len(branches)) - np.repeat(roots, sizes), np.repeat(sizes, sizes)
    feature, *children = branches.T
    is_leaf = np.all([(side == 0) | (side == -1) for side in children], axis=0)
    is_split = np.all([(places < side) & (side < ends) for side in children], axis=0)
    return bool(np.all(is_leaf | is_split & (feature >= 0)))


def _positions(values: Fields) -> bool:
    """numpy refuses a position past the end, but counts a negative one from there."""
    return min(values["source"], default=0) >= 0


_RULES: dict[str, Callable[[Fields], Any]] = {
    "neighbours": _neighbours,
    "kind-of-rows": lambda values: values["spread"] is None or (values["spread"] > 0).all(),
    "rescale": lambda values: (values["width"] > 0).all(),
    "curve": _curve,
    "trees": _trees,
    "tree-nodes": _trees,
    "budget": lambda values: values["amount"] > 0,
    **dict.fromkeys(("one-hot", "add-gaps", "add-rates", "add-calendar"), _positions),
}
_NOT_ALL_FINITE = {("one-hot", "level"), ("trees", "thresholds"), ("tree-nodes", "thresholds")}


def check(tag: str, values: Fields) -> None:
    """Raise ValueError unless `values` could have come from a fit."""
    lengths = {"1": 1, "3": 3}
    for key, axes in _SHAPES.get(tag, {}).items():
        if (value := values[key]) is None:
            continue
        shape = value.shape if isinstance(value, np.ndarray) else (len(value),)
        wanted = tuple(map(lengths.setdefault, axes, shape))
        if len(axes) != len(shape) or shape != wanted:
            raise ValueError(f"the {key} of {tag!r} has the wrong shape, {shape}")
        numbers = isinstance(value, np.ndarray) and (tag, key) not in _NOT_ALL_FINITE
        if numbers and not np.isfinite(value).all():
            raise ValueError(f"the {key} of {tag!r} is not finite")
    if tag in _RULES and not _RULES[tag](values):
        raise ValueError(f"{tag!r} holds a number that is out of range")
