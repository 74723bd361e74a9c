"""A line for each method: in one large figure, or in a panel for each dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from imbalance_cli.report.protocol import shown
from imbalance_cli.report.style import COLOURS, add_legend, label, line_style, panels

PANELS_PER_FIGURE = 20
_COLUMNS = 4
_MOST_TICKS = 8  # a line of up to this many points has a tick at each
_LONG_LINE = 30  # points; a longer one is a curve, with markers only now and then


@dataclass(frozen=True)
class Trace:
    x: Sequence[Any] | Any  # empty for a level line across the whole figure
    y: Sequence[float] | Any
    dots: Sequence[Any] = ()  # (x, y) of points to mark, such as the method's own decisions


Traces = Mapping[str, Trace]


@dataclass(frozen=True)
class Chart:
    x_name: str
    y_name: str
    order: Sequence[str]  # a method's look follows from its place here, in every figure
    emphasised: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # for `Axes.set`

    def single(self, traces: Traces) -> Figure:
        """The legend is beside it, in the order of the lines' heights."""
        longest = max(len(label(name)) for name in traces)
        height = max(3.8, min(5.2, 2.6 + 0.18 * len(traces)), 0.2 * len(traces))
        figure = Figure(figsize=(1.6 * height + 0.07 * longest, height))
        axes = figure.add_subplot(xlabel=label(self.x_name), ylabel=label(self.y_name))
        lines = self._draw(axes, traces, large=True)
        axes.grid(color="0.92", linewidth=0.6)
        by_height = sorted(traces, key=lambda name: -np.mean(traces[name].y))
        figure.legend(handles=[lines[name] for name in by_height], loc="outside right upper")
        return figure

    def by_dataset(self, traces: Mapping[str, Traces]) -> list[Figure]:
        if len(traces) == 1:
            return [self.single(*traces.values())]
        items = list(traces.items())
        starts = range(0, len(items), PANELS_PER_FIGURE)
        return [self._panels(dict(items[start : start + PANELS_PER_FIGURE])) for start in starts]

    def _panels(self, traces: Mapping[str, Traces]) -> Figure:
        figure, grid = panels(len(traces), _COLUMNS, size=2.4)
        lines: dict[str, Line2D] = {}
        for position, (dataset, axes) in enumerate(zip(traces, grid, strict=True)):
            lines |= self._draw(axes, traces[dataset], large=False)
            axes.set_title(label(dataset, 28))
            axes.set_xlabel(label(self.x_name) * (position >= len(grid) - _COLUMNS))
            axes.set_ylabel(label(self.y_name) * (position % _COLUMNS == 0))
        add_legend(figure, [lines[name] for name in self.order if name in lines])
        return figure

    def _draw(self, axes: Axes, traces: Traces, large: bool) -> dict[str, Line2D]:
        values = [x for trace in traces.values() if len(trace.x) < _LONG_LINE for x in trace.x]
        positions = _set_axis(axes, values) if values else {}
        crowded, lines = len(traces) > len(COLOURS) / 3, {}
        for name, trace in traces.items():
            place, is_curve = self.order.index(name), len(trace.x) >= _LONG_LINE
            marked = large and crowded if is_curve else len(trace.x) > 0
            style = line_style(place, marked)
            style["label"] = label(name)
            style["linewidth"] = (
                2.4 if name == self.emphasised else 1.4 if large or not crowded else 0.9
            )
            style["zorder"] = 2.5 if name == self.emphasised else 2
            if is_curve:  # each line's markers start elsewhere, so that they do not pile up
                step = ceil(len(trace.x) / 6)
                every = ceil(step * (place + 0.5) / len(self.order)), step
                [lines[name]] = axes.plot(trace.x, trace.y, markevery=every, **style)
            elif len(trace.x):
                points = sorted(zip((positions[shown(x)] for x in trace.x), trace.y, strict=True))
                [lines[name]] = axes.plot(*zip(*points, strict=True), **style)
            else:
                lines[name] = axes.axhline(trace.y[0], **style)
                lines[name].set_linewidth(0.9)
            if len(trace.dots):
                dot: dict[str, Any] = {
                    "color": style["color"],
                    "mec": "white",
                    "ms": 8 if large else 5.5,
                }
                axes.plot(*np.transpose(trace.dots), "o", clip_on=False, zorder=3, **dot)
        axes.set(**self.settings)
        if not large:
            axes.locator_params("y", nbins=3)
        return lines


def _set_axis(axes: Axes, values: list[Any]) -> dict[str, float]:
    """Numbers go to scale, a logarithmic one if they grow by factors. Others are spaced evenly."""
    if not all(type(value) in (int, float) for value in values):
        positions = {name: float(i) for i, name in enumerate(dict.fromkeys(map(shown, values)))}
    else:
        positions = {shown(value): value for value in sorted(values)}
        if 0 < min(values) <= max(values) / 20:
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
    names = list(positions)[:: ceil(len(positions) / _MOST_TICKS)]
    axes.set_xticks([positions[name] for name in names], [label(name, 14) for name in names])
    return positions
