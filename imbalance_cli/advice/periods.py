"""The time of each row's event, and how the positives are spread over it."""

import re

import numpy as np

from imbalance_cli.advice.leaks import in_order
from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.data.columns.dates import is_unix_time
from imbalance_cli.data.columns.ids import hints
from imbalance_cli.decisions.budget import Period, periods_of
from imbalance_cli.rows import Rows

FEWEST_TIMES = 6  # for five folds and a first block to train on
MOST_PERIODS = 24  # that are shown
LONGEST = 25 * 365  # days; unsorted dates that span more are births or the like
_DATED = 0.95  # the share of rows that have a time; with fewer, it is that of some later step
_NO_EVENT = re.compile("birth|born|dob|expir|since|hire|join|signup|open|first|last|due", re.I)


def event_time(rows: Rows) -> int | None:
    """The feature that most likely says when each row happened, if one does. A few may lack it."""
    found = {}
    for i, (column, values) in enumerate(zip(rows.columns, rows.X.T, strict=True)):
        named = hints(column.name, "time", "period")
        if column.kind != "date" and not (column.kind == "number" and named):
            continue
        values = values[~np.isnan(values)]
        if len(values) < _DATED * len(rows) or len(np.unique(values)) < FEWEST_TIMES:
            continue
        if column.kind == "date":
            likely = np.ptp(values) < LONGEST and not _NO_EVENT.search(column.name)
        else:  # seconds since 1970; a plain `time` may be a duration
            likely = hints(column.name, "time") and is_unix_time(values)
        if likely or (in_order(values) and not re.search("birth|born|dob", column.name, re.I)):
            found[i] = (column.kind == "date", in_order(values), named)
    return max(found, key=found.__getitem__, default=None)


def rates_by_period(days: Floats, positive: Bools) -> str:
    """Such as "by month: 2024-01 4.1%, …", in the shortest period that keeps the list short."""
    periods: tuple[Period, ...] = ("day", "week", "month")
    by = {period: periods_of(days, period).astype("M8[D]") for period in periods}
    starts = by | {"month": by["month"].astype("M8[M]"), "year": by["month"].astype("M8[Y]")}
    period = next((p for p in starts if len(np.unique(starts[p])) <= MOST_PERIODS), "year")
    names, codes = np.unique(starts[period], return_inverse=True)
    rates = np.bincount(codes, positive) / np.bincount(codes)
    shown = [f"{name} {rate:.1%}" for name, rate in zip(names, rates, strict=True)]
    return f"by {period}: {'…, ' * (len(shown) > MOST_PERIODS)}{', '.join(shown[-MOST_PERIODS:])}"


def thins_out(times: Floats, positive: Bools) -> tuple[float, float] | None:
    """The rates of positives in the earlier rows and in the latest, if it falls past chance."""
    labels = positive[np.argsort(times, kind="stable")]
    for share in (0.2, 0.1, 0.05):
        earlier, latest = np.split(labels, [len(labels) - max(1, int(share * len(labels)))])
        expected = earlier.mean() * len(latest)
        if latest.sum() < min(expected / 2, expected - 2.5 * np.sqrt(expected)):
            return float(earlier.mean()), float(latest.mean())
    return None
