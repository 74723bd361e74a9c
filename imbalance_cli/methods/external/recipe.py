"""Making an estimator from a class, a factory or an object, and from a config's parameters."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from imbalance_cli.errors import InputError
from imbalance_cli.methods.base import Params
from imbalance_cli.methods.external.plugins import Plugins

UNSET = inspect.Parameter.empty  # a default that is left to the class itself
# What may stand inside `params` has one of these: it is an estimator, a kernel or a splitter.
_NESTABLE = ("fit", "fit_resample", "get_params", "get_n_splits")


def is_nested(value: Any) -> bool:
    """Whether it is `{method: …, params: …}`, which stands for an estimator."""
    named = isinstance(value, dict) and isinstance(value.get("method"), str)
    return named and value.keys() <= {"method", "params"}


def values_within(value: Any) -> Iterator[Any]:
    """`value`, and all that its lists and mappings hold."""
    yield value
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from values_within(item)


@lru_cache(256)
def arguments_of(maker: Any, method: str = "__init__") -> tuple[Mapping[str, Any], bool]:
    """The defaults of a function's or a class's arguments, and whether it takes any others.

    A class that takes `**kwargs` is presumed to hand them to its parents.
    """
    functions = [maker]
    if inspect.isclass(maker):
        functions = [getattr(cls, method) for cls in maker.__mro__[:-1] if method in vars(cls)]
    defaults: dict[str, Any] = {}
    takes_any = False
    for function in functions:
        with suppress(TypeError, ValueError):  # compiled code may have no signature
            listed = list(inspect.signature(function).parameters.values())
            for argument in listed[inspect.isclass(maker) :]:
                if argument.kind in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
                    defaults.setdefault(argument.name, argument.default)
            if not any(argument.kind is argument.VAR_KEYWORD for argument in listed):
                break
        takes_any = True
    return defaults, takes_any


def is_factory(maker: Any) -> bool:
    return callable(maker) and not inspect.isclass(maker) and not _is_nestable(maker)


def own_arguments(maker: Any) -> Mapping[str, Any]:
    """Those that its own signature names. An object has none."""
    if not (inspect.isclass(maker) or is_factory(maker)):
        return {}
    return _signature(maker)


@lru_cache(256)
def _signature(maker: Any) -> Mapping[str, Any]:
    with suppress(TypeError, ValueError):
        listed = inspect.signature(maker).parameters.values()
        return {
            a.name: a.default for a in listed if a.kind not in (a.VAR_KEYWORD, a.VAR_POSITIONAL)
        }
    return {}


def check_nested(plugins: Plugins, value: Params) -> None:
    name = value["method"]
    maker = plugins.load(name)
    if not (_is_nestable(maker) or (is_factory(maker) and plugins.is_users(name))):
        raise InputError(f"{name} is not an estimator, so it cannot stand in params")
    if not isinstance(value.get("params") or {}, dict):
        raise InputError(f"the params of {name} must be `key: value` pairs")


def build(plugins: Plugins, name: str, params: Params) -> Any:
    """A new estimator. What its maker has no argument for goes to its `set_params`."""
    maker = plugins.load(name)
    values = {key: _built(plugins, value) for key, value in params.items() if value is not UNSET}
    if inspect.isclass(maker) or is_factory(maker):
        defaults, takes_any = arguments_of(maker)
        takes_any = takes_any or inspect.isclass(maker)  # if it does not, it says so itself
        direct = [key for key in values if key in defaults or (takes_any and "__" not in key)]
        estimator = maker(**{key: _like(defaults.get(key), values.pop(key)) for key in direct})
    else:
        from sklearn.base import clone

        estimator = clone(maker, safe=False)  # what it has already learned must not come along
    if values:
        estimator.set_params(**values)
    return estimator


def _built(plugins: Plugins, value: Any) -> Any:
    """A copy of `value`, with an estimator for each nested one."""
    if is_nested(value):
        return build(plugins, value["method"], value.get("params") or {})
    if isinstance(value, dict):
        return {key: _built(plugins, item) for key, item in value.items()}
    if isinstance(value, list):
        is_step = len(value) > 1 and isinstance(value[0], str) and is_nested(value[1])
        return (tuple if is_step else list)(_built(plugins, item) for item in value)
    return value


def _like(default: Any, value: Any) -> Any:
    """YAML has no tuples, and some classes insist on them."""
    return tuple(value) if isinstance(default, tuple) and isinstance(value, list) else value


def _is_nestable(maker: Any) -> bool:
    return any(hasattr(maker, method) for method in _NESTABLE)
