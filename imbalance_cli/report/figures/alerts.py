"""Figures of one method's alerts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    StrMethodFormatter,
)

from imbalance_cli.report.numbers import per_cent
from imbalance_cli.report.style import BLUE, GREEN, GREY, VERMILION
from imbalance_cli.stats.alerts import Reliability, Tally

WHOLE_NUMBERS = StrMethodFormatter("{x:,.0f}")
_PALE = "#C9D3DC"
_RARE = 0.05  # probabilities below this crowd into the corner of a linear scale


def calibration(bins: Reliability) -> Figure:
    figure = Figure(figsize=(4.6, 4.2))
    axes = figure.add_subplot(xlabel="probability given", ylabel="share that were positives")
    top = min(1.0, 1.3 * max(bins.promised.max(), bins.observed.max()))
    bottom = 0.0
    if 0 < bins.promised.min() < _RARE * top:
        bottom = max(bins.promised.min(), 0.1 / bins.rows.sum()) / 2
        axes.set(xscale="log", yscale="log")
    axes.plot([bottom, top], [bottom, top], color=GREY, linewidth=0.8, linestyle="--")
    x, y = bins.promised.clip(bottom), bins.observed.clip(bottom)
    axes.plot(x, y, "o-", color=BLUE, ms=6, mec="white", clip_on=False)
    axes.set(xlim=(bottom, top), ylim=(bottom, top))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda share, _: per_cent(share)))
        if bottom > top / 1000:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_minor_formatter(NullFormatter())
    axes.grid(color="0.92", linewidth=0.6)
    return figure


def by_period(names: Sequence[str], tallies: Tally) -> Figure:
    with_savings = not np.isnan(tallies.savings).any()
    figure = Figure(figsize=(8, 4.6 if with_savings else 3))
    counts, *below = figure.subplots(1 + with_savings, squeeze=False, sharex=True)[:, 0]
    x = np.arange(len(names))
    counts.bar(x, tallies.caught, color=BLUE, label="right alerts")
    counts.bar(
        x, tallies.alerts - tallies.caught, bottom=tallies.caught, color=_PALE, label="false alerts"
    )
    counts.plot(x, tallies.positives, "o-", color=VERMILION, ms=3, label="all positives")
    counts.set_ylabel("rows")
    counts.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    counts.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    for axes in below:
        axes.bar(x, tallies.savings, color=np.where(tallies.savings < 0, VERMILION, GREEN))
        axes.axhline(0, color=GREY, linewidth=0.6)
        axes.set_ylabel("savings")
        axes.yaxis.set_major_formatter(WHOLE_NUMBERS)
    step = 1 + len(names) // 9
    counts.set_xticks(x[::step], names[::step])
    return figure
