"""What it costs to miss each row, and to inspect it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.errors import InputError
from imbalance_cli.stored import stored

ReadNumbers = Callable[[str], tuple[Column, Floats]]  # from a column's name as it was typed


@stored("cost", "usual", "column")
@dataclass(frozen=True)
class Cost:
    usual: float  # of every row; or, with a `column`, of a row that is blank there
    column: Column | None = None

    def __str__(self) -> str:
        return f"{self.usual:,.10g}" if self.column is None else repr(self.column.name)


def learn_costs(
    stated: Any, numbers: ReadNumbers, rows: int, notices: list[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The `costs:` of a config, as arguments of `Reading`, and as arguments of `Rows`."""
    costs, per_row = {}, {}
    for key in ("missed", "alert") if stated else ():
        try:
            costs[key], values = _learn(getattr(stated, key), numbers, notices)
        except InputError as error:
            raise InputError(f"costs.{key} must be a number or a column of them: {error}") from None
        per_row[key] = cost_of_rows(costs[key], values, rows)
    return costs, per_row


def cost_of_rows(cost: Cost, values: Floats | None, rows: int) -> Floats:
    """A blank counts as the usual cost. A negative amount, such as a refund, costs nothing."""
    if values is None:
        return np.full(rows, cost.usual)
    return np.where(np.isnan(values), cost.usual, values.clip(0))


def _learn(typed: str, numbers: ReadNumbers, notices: list[str]) -> tuple[Cost, Floats | None]:
    plain = typed.strip("$€£¥₹ ")
    if re.fullmatch(r"[1-9]\d{0,2}([,_ ]\d{3})+(\.\d+)?", plain):
        plain = re.sub("[,_ ]", "", plain)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", plain):
        if (amount := float(plain)) < 0:
            raise InputError(f"{typed} is no cost; give 0 or more")
        return Cost(amount), None
    column, values = numbers(typed)
    known = values[~np.isnan(values)]
    negative = np.count_nonzero(known < 0)
    if negative >= np.count_nonzero(known > 0):
        raise InputError(f"{column.name!r} has too few amounts above 0; write costs without a sign")
    cost = Cost(float(np.median(known.clip(0))), column)
    if blank := len(values) - len(known):
        notices.append(f"a blank {cost} costs the median, {cost.usual:,.10g} (rows: {blank:,})")
    if negative:
        notices.append(f"a negative {cost} costs nothing (rows: {negative:,})")
    return cost, values
