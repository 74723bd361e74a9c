"""What it costs to miss each row, and to inspect it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.config.schema import Costs
from imbalance_cli.data.names import as_number
from imbalance_cli.data.reading import Cost
from imbalance_cli.errors import InputError

ReadNumbers = Callable[[str], tuple[Column, Floats]]  # from a column's name as it was typed


def learn_costs(
    stated: Costs | None, numbers: ReadNumbers, rows: int, notices: list[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The costs as arguments of `Reading`, and as arguments of `Rows`."""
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
    if (amount := as_number(typed)) is not None:
        if amount < 0:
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
