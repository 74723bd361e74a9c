"""The values that a config gives to parameters: checked, and with their ranges written out."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import islice, product
from typing import Any

import msgspec

from imbalance_cli.errors import InputError, suggest
from imbalance_cli.methods.base import Parameter, Params

MAX_GRID = 100_000
_EXAMPLES = 100  # grid points at which a user's class is tried, until one can be made
_RANGE_KEYS = {"from", "to", "step", "times"}

Grid = dict[str, tuple[Any, ...]]


def fixed_and_grid(
    parameters: Mapping[str, Parameter], fixed: Params, tuned: Params
) -> tuple[Params, Grid]:
    """The fixed values, and the grid: the default one, as `fixed` and `tuned` change it."""
    if both := fixed.keys() & tuned.keys():
        raise InputError(f"{min(both)} is in both params and tune; keep one")
    grid = {name: p.grid for name, p in parameters.items() if p.grid and name not in fixed}
    grid |= {name: expand_values(name, values) for name, values in tuned.items()}
    _check_size(math.prod(map(len, grid.values())))
    for name in tuned:
        grid[name] = tuple(_checked(f"tune: {name}", parameters[name], v) for v in grid[name])
    return {n: _checked(f"params: {n}", parameters[n], value) for n, value in fixed.items()}, grid


def expand_values(name: str, values: Any) -> tuple[Any, ...]:
    """A list, one value, or a range that includes its end, in exact decimals."""
    if isinstance(values, dict) and (not values or values.keys() & _RANGE_KEYS):
        return _geometric(name, values) if "times" in values else _arithmetic(name, values)
    if values == []:
        raise InputError(f"tune: {name} is empty; give a list of values")
    return tuple(values) if isinstance(values, list | tuple) else (values,)


def first_points(
    names: Mapping[str, str], fixed: Params, grid: Mapping[str, tuple[Any, ...]]
) -> list[Params]:
    """The first points of the grid, for the one part whose `names` these are."""
    values = {name: (value,) for name, value in fixed.items()} | dict(grid)
    own = {inner: values[name] for name, inner in names.items() if name in values}
    return [
        dict(zip(own, point, strict=True)) for point in islice(product(*own.values()), _EXAMPLES)
    ]


def _arithmetic(name: str, values: Params) -> tuple[Any, ...]:
    form = f"{name} as a range is {{from: 0.1, to: 1, step: 0.1}}, with from ≤ to, step > 0"
    start, stop, step, kind = _ends({"step": 1} | values, "step", form)
    if step <= 0 or start > stop:
        raise InputError(form)
    _check_size(count := int((stop - start) / step) + 1)
    return tuple(kind(start + i * step) for i in range(count))


def _geometric(name: str, values: Params) -> tuple[Any, ...]:
    form = f"{name} as a range is {{from: 0.01, to: 100, times: 10}}, with 0 < from ≤ to, times > 1"
    start, stop, factor, kind = _ends(values, "times", form)
    if factor <= 1 or not 0 < start <= stop:
        raise InputError(form)
    # The slack keeps the end where the factor is rounded, as 1.4142135624 is for √2.
    _check_size(count := int((stop / start).ln() / factor.ln() + Decimal("1e-6")) + 1)
    return tuple(kind(start * factor**i) for i in range(count))


def _ends(values: Params, stride: str, form: str) -> tuple[Decimal, Decimal, Decimal, type]:
    ends: list[Any] = [values.get(key) for key in ("from", "to", stride)]
    if len(values) > 3 or not all(type(end) in (int, float) and abs(end) < 1e300 for end in ends):
        raise InputError(form)
    start, stop, step = (Decimal(str(end)) for end in ends)
    return start, stop, step, int if type(ends[0]) is type(ends[2]) is int else float


def _check_size(points: int) -> None:
    if points > MAX_GRID:
        raise InputError(f"tune: a grid of {points:,} points is past the limit of {MAX_GRID:,}")


def _checked(place: str, parameter: Parameter, value: Any) -> Any:
    try:
        return msgspec.convert(value, parameter.accepts, strict=False)
    except msgspec.ValidationError as error:
        if isinstance(value, list) and place.startswith("params"):
            raise InputError(f"{place} takes one value; put a list under tune") from None
        choices = re.findall(r"'([\w-]+)'", repr(parameter.accepts))
        remedy = f"; {suggest(value, choices)}" if choices and isinstance(value, str) else ""
        raise InputError(f"{place} cannot be {value!r} ({error}){remedy}") from None
