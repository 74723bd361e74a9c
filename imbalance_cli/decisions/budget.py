"""A cap on the alerts: so many a day, week or month, or a share of the rows."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.errors import InputError
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

Period = Literal["day", "week", "month"]


def periods_of(days: Floats, period: Period) -> Ints:
    """The first day of each date's period, in days since 1970. A week starts on a Monday."""
    whole = np.floor(days).astype(np.int64)
    if period == "month":
        return whole.astype("M8[D]").astype("M8[M]").astype("M8[D]").astype(np.int64)
    return whole - (whole + 3) % 7 if period == "week" else whole  # 1970 began on a Thursday


@stored("budget", "amount", "period")
@dataclass(frozen=True)
class Budget:
    amount: float  # alerts in each period; without a period, their share of the rows
    period: Period | None = None

    @classmethod
    def parse(cls, typed: str) -> "Budget":
        text = typed.strip().lower()
        if match := re.fullmatch(r"([1-9][\d,_ ]{0,12}?) *(?:/|per |a ) *(day|week|month)", text):
            period: Period = match[2]  # type: ignore[assignment]
            if re.fullmatch(r"\d+([,_ ]\d{3})*", match[1]):
                return cls(int(re.sub(r"\D", "", match[1])), period)
        if (match := re.fullmatch(r"(\d*\.?\d+) *%", text)) and 0 < float(match[1]) <= 100:
            return cls(float(match[1]) / 100)
        raise InputError(f"budget cannot be {typed!r}; write 100/month, 25/week, 5/day or 1%")

    def __str__(self) -> str:
        return f"{self.amount:.0f}/{self.period}" if self.period else f"{100 * self.amount:g}%"

    def keep(self, rows: Rows, alerts: Bools, priority: Floats, among: Rows | None = None) -> Bools:
        """The `alerts` of the highest priority that fit in the budget.

        If `rows` are a part of `among`, a period that they share gets its part of the budget, by
        its number of rows. The parts of one period then never add up to more than the whole.
        """
        periods, period_of = np.unique(self._periods(rows), return_inverse=True)
        caps = self.amount * np.bincount(period_of)
        if self.period:
            every, sizes = np.unique(self._periods(among or rows), return_counts=True)
            caps = caps / sizes[np.searchsorted(every, periods)]
        # Between equals, the earlier. Never the file's order, which may follow the labels.
        lots = np.random.default_rng(0).random(len(rows))
        keys = lots, lots if rows.time is None else rows.time, -priority, period_of
        order = np.flatnonzero(alerts)[np.lexsort([key[alerts] for key in keys])]
        in_order = period_of[order]
        ranks = np.arange(len(order)) - np.searchsorted(in_order, in_order)
        kept = np.zeros(len(rows), bool)
        kept[order[ranks + 1 <= caps[in_order].round(6)]] = True
        return kept

    def _periods(self, rows: Rows) -> Ints:
        if self.period is None:
            return np.zeros(len(rows), np.int64)
        assert rows.time is not None
        return periods_of(rows.time, self.period)
