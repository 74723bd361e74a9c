"""The critical-difference diagram."""

from math import ceil

from matplotlib.figure import Figure

from imbalance_cli.report.style import BLACK, VERMILION, label
from imbalance_cli.stats.comparison import Comparison


def critical_difference(found: Comparison) -> Figure:
    """Methods on an axis of mean rank, with a bar under each group that no test tells apart."""
    k, groups = len(found.ranks), found.cliques()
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
            weight="bold" if name == found.control else "normal",
            annotation_clip=False,
        )
    for level, group in enumerate(groups):
        ranks = [found.ranks[method] for method in group]
        height = [0.7 + 0.55 * level] * len(group)
        axes.plot(ranks, height, "o-", color=VERMILION, linewidth=2.5, ms=5, clip_on=False)
    return figure
