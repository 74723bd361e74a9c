"""The alerts of a file that is read in chunks, under a cap that holds for the whole of it."""

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.decisions.budget import Budget, periods_of
from imbalance_cli.rows import Rows

_UNDATED = 1e7  # days since 1970, past any real date


class AlertCap:
    """It holds only the rows that may still be alerts. The cap is `top` rows, or else `budget`."""

    def __init__(self, budget: Budget | None, top: int | None) -> None:
        self.budget, self.top = None if top else budget, top
        self.rows, self._latest = 0, -np.inf
        self._positions, self._priority, self._time = np.empty(0, np.int64), *np.empty((2, 0))

    def add(self, wanted: Bools, priority: Floats, time: Floats | None) -> Ints:
        """Take the next chunk, and return the positions in it that are still in the running."""
        start, self.rows = self.rows, self.rows + len(wanted)
        if self.budget is None and self.top is None:
            return np.flatnonzero(wanted)
        time = np.zeros(len(wanted)) if time is None else time
        self._latest = np.fmax.reduce(time, initial=self._latest)
        self._positions = np.append(self._positions, start + np.flatnonzero(wanted))
        self._priority = np.append(self._priority, priority[wanted])
        self._time = np.append(self._time, np.nan_to_num(time[wanted], nan=_UNDATED))
        if self.top or (self.budget and self.budget.period):  # a share grows with the file
            self._drop_the_beaten()
        return self._positions[np.searchsorted(self._positions, start) :] - start

    def alerts(self) -> Ints | None:
        """Their positions in the file, in order; None if there is no cap."""
        if self.budget is None and self.top is None:
            return None
        if np.isfinite(self._latest):  # a row without a date counts in the last period
            self._time = np.minimum(self._time, self._latest)
        return self._positions[self._within_cap()]

    def _within_cap(self) -> Bools:
        count, budget = len(self._positions), self.budget
        if budget is None or budget.period is None:
            places = budget.amount * self.rows if budget else self.top or 0
            budget = Budget(places / max(1, count))
        rows = Rows(np.empty((count, 0)), time=self._time)
        return budget.keep(rows, np.ones(count, bool), self._priority)

    def _drop_the_beaten(self) -> None:
        """Rows tied with the last place stay, so that the chunks play no part in who gets it."""
        kept, period = self._within_cap(), self.budget and self.budget.period
        starts = periods_of(self._time, period) if period else np.zeros(len(kept))
        periods, period_of = np.unique(starts, return_inverse=True)
        lowest = np.full(len(periods), np.inf)
        np.minimum.at(lowest, period_of[kept], self._priority[kept])
        stay = self._priority >= lowest[period_of]
        self._positions, self._priority = self._positions[stay], self._priority[stay]
        self._time = self._time[stay]
