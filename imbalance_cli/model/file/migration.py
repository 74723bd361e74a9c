"""Models of format 1, as format 2's tagged tree.

Format 1 was one skops archive, with imbx's objects as dictionaries under their classes' names.
The constants that it left out are written here, as they were then.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from imbalance_cli.geometry.space import spread
from imbalance_cli.model.file.codec import TAG

Tagged = dict[str, Any]

_CLASS = "imbx class"


def from_format_1(header: Tagged, content: Any) -> Tagged:
    return _tagged(
        "model",
        method=header["method"],
        fitted=_migrated(content),
        reading=_reading(header),
        versions=header["versions"],
        plugins=plugins_of(header),
        background=None,
    )


def plugins_of(header: Tagged) -> list[str]:
    return [header["plugin"]] if header.get("plugin") else []


def _tagged(tag: str, /, **values: Any) -> Tagged:
    return {TAG: tag, **values}


def _migrated(value: Any) -> Any:
    if type(value) in (list, tuple):
        return [_migrated(item) for item in value]
    if not (isinstance(value, dict) and _CLASS in value):
        return value
    fields = {name: _migrated(part) for name, part in value.items() if name != _CLASS}
    return _CLASSES[value[_CLASS]](**fields)


def _reading(header: Tagged) -> Tagged:
    layout, negative, positive = header["layout"], header["negative"], header["positive"]
    added = {"calendar_only": False, "decimal": layout["decimal"]}
    added |= {"date_format": None, "first_year": 1969}
    labels = {} if negative in ("other", "not other") else {negative: 0}
    return _tagged(
        "reading",
        columns=[_tagged("column", **column, **added) for column in header["columns"]],
        names=layout["names"],
        target=layout["target"],
        named=layout["named"],
        options={key: value for key, value in layout["read"].items() if value not in (None, [])},
        separator=None,
        classes=[negative, positive],
        labels=labels | dict.fromkeys(positive.split(" or "), 1),
        time=None,
        missed=None,
        alert=None,
    )


def _fitted(cut: float | None, params: Tagged, **same: Any) -> Tagged:
    rule = _tagged("rule", cut=cut, factors=None, calibration=None, by_gain=False, budget=None)
    return _tagged("fitted", rule=rule, params=params, **same)


def _neighbours(
    rule: str, training: Tagged, distance: Any, hubness: str, ks: Any, gammas: Any
) -> Tagged:
    """It held the training rows whole, and worked out the rest for each prediction."""
    X, y, generated = training["X"], training["y"], training["generated"]
    if not (X.ndim == 2 and y.shape == (len(X),) and y.dtype == bool and np.isfinite(X).all()):
        raise ValueError("its training rows and their labels do not agree")
    made = np.zeros_like(y) if generated is None else generated & y
    spreads = {"none": lambda: None, "nicdm": lambda: spread(X, distance)}[hubness]()
    kinds = [
        _tagged(
            "kind-of-rows",
            X=X[mask],
            distance=distance,
            spread=None if spreads is None else spreads[mask],
        )
        for mask in (~y, y & ~made, made)
    ]
    positives, negatives = int(y.sum()), int((~y).sum())
    if rule == "class-weighted":
        gammas = (positives / negatives) ** (1 / X.shape[1]) * gammas
    copies = max(1, round(negatives / positives)) if rule == "duplicated" else 1
    return _tagged(
        "neighbours",
        scoring="ratio" if rule in ("gamma", "duplicated", "class-weighted") else rule,
        kinds=kinds,
        several_classes=False,
        k=ks,
        gammas=np.column_stack([np.ones(len(gammas)), gammas]),
        copies=np.array([1, copies, copies]),
        confidence=1.645,
    )


def _linear(coefficients: Any, intercept: float) -> Tagged:
    return _tagged("linear", coefficients=coefficients[None], intercepts=np.array([intercept]))


def _as(tag: str, **constants: Any) -> Callable[..., Tagged]:
    """For a class whose fields became the keys of `tag`."""
    return lambda **fields: _tagged(tag, **fields, **constants)


_CLASSES: dict[str, Callable[..., Tagged]] = {
    "Fitted": _fitted,
    "Training": dict,
    "Metric": dict,
    "Impute": _as("impute"),
    "OneHot": _as("one-hot"),
    "Rescale": _as("rescale"),
    "UnitNorm": _as("unit-norm"),
    "Project": _as("project"),
    "NeighbourModel": _neighbours,
    "LMNNModel": _as("lmnn"),
    "LinearModel": _linear,
    "SVMModel": _as("svm"),
    "EstimatorModel": _as("estimator", classes=2, table=None),
    "AutoModel": _as("auto"),
    "Describer": _as("describer"),
    "DistanceRatios": _as("distance-ratios", sizes=(1, 3, 8, 32)),
    "EllipsoidsModel": _as("ellipsoids", freedom=5.0),
    "KernelModel": _as("kernel"),
    "LearnedModel": _as("learned"),
    "Sum": _as("sum"),
    "TreesModel": _as("trees", floor=0.01),
}
