"""The report's figures."""

from collections.abc import Sequence
from math import ceil

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from imbalance_cli.arrays import Floats
from imbalance_cli.report.curves import RECALLS, Curves
from imbalance_cli.report.style import BLACK, VERMILION, add_legend, label, line_style, panels
from imbalance_cli.stats.comparison import Comparison


def critical_difference(found: Comparison) -> Figure:
    """Methods on an axis of mean rank, with a bar under each group that no test tells apart."""
    k, groups = len(found.ranks), found.groups()
    first_name = 1.2 + 0.55 * len(groups)
    depth = first_name + ceil(k / 2) - 0.4
    longest = max(len(label(name)) for name in found.ranks)
    figure = Figure(figsize=(5 + 0.16 * longest, 0.6 + 0.24 * depth))
    axes = figure.add_subplot()
    axes.set(xlim=(1, k), ylim=(depth, 0), yticks=[], xticks=range(1, k + 1, ceil(k / 15)))
    axes.set_title("mean rank")
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)

    margin = 0.03 * (k - 1)
    for place, (name, rank) in enumerate(found.ranks.items()):
        left = place < k / 2
        x = 1 - margin if left else k + margin
        y = first_name + (place if left else k - 1 - place)
        axes.plot([rank, rank, x], [0, y, y], color=BLACK, linewidth=0.8, clip_on=False)
        axes.annotate(
            f"{label(name)} ({rank:.2f})",
            (x, y),
            xytext=(-3 if left else 3, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            annotation_clip=False,
        )
    for level, group in enumerate(groups):
        ends = [found.ranks[group[0]] - margin / 3, found.ranks[group[-1]] + margin / 3]
        axes.plot(ends, [0.7 + 0.55 * level] * 2, color=VERMILION, linewidth=3, clip_on=False)
    return figure


def precision_recall(
    curves: Curves, methods: Sequence[str], dots: dict[tuple[str, str], Floats]
) -> Figure:
    figure, by_dataset = _curve_panels(RECALLS, curves, methods, "recall", "precision")
    for dataset, axes in by_dataset.items():
        for method in curves[dataset]:
            colour = line_style(methods.index(method))["color"]
            axes.plot(*dots[dataset, method], "o", color=colour, ms=5.5, mec="white", clip_on=False)
    return figure


def against_gamma(
    gammas: Floats,
    curves: Curves,
    methods: Sequence[str],
    metric: str,
    used: dict[tuple[str, str], list[float]],
) -> Figure:
    """With a mark, along the bottom, at each γ that a split used."""
    figure, by_dataset = _curve_panels(gammas, curves, methods, "γ", metric)
    for dataset, axes in by_dataset.items():
        for method in curves[dataset]:
            marks, colour = used[dataset, method], line_style(methods.index(method))["color"]
            axes.plot(marks, [0] * len(marks), "^", color=colour, alpha=0.5, clip_on=False)
    return figure


def _curve_panels(
    x: Floats, curves: Curves, methods: Sequence[str], x_name: str, y_name: str
) -> tuple[Figure, dict[str, Axes]]:
    """A panel for each dataset. A method's look follows from its place among `methods`."""
    figure, grid = panels(len(curves))
    by_dataset = dict(zip(curves, grid, strict=True))
    lines: dict[str, Line2D] = {}
    end = round(x[-1], 1)
    for position, (dataset, axes) in enumerate(by_dataset.items()):
        for method, y in curves[dataset].items():
            style = line_style(methods.index(method))
            [lines[method]] = axes.plot(x, y, label=label(method), **style)
        axes.set_title(label(dataset, 26))
        axes.set(xlim=(0, end), ylim=(0, 1.02), xticks=[0, end / 2, end], yticks=[0, 0.5, 1])
        axes.set_xlabel(x_name if position >= len(grid) - 4 else "")
        axes.set_ylabel(y_name if position % 4 == 0 else "")
    add_legend(figure, [lines[method] for method in methods if method in lines])
    return figure, by_dataset
