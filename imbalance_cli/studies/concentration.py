"""In many dimensions the sphere vanishes inside its cube, and all distances look alike."""

from collections.abc import Sequence
from math import lgamma, log, pi

import numpy as np
from scipy.spatial.distance import pdist

from imbalance_cli.report.style import line_style, panels
from imbalance_cli.studies.study import Study, column, log_x

HISTOGRAMS = 4


def log10_volume_ratio(d: int) -> float:
    """Of a sphere to the cube around it: π^(d/2) / (Γ(d/2 + 1)·2^d), which soon underflows."""
    return (d / 2 * log(pi) - lgamma(d / 2 + 1) - d * log(2)) / log(10)


def concentration(dimensions: Sequence[int], points: int, seed: int) -> Study:
    figure, (volumes, spreads, shapes) = panels(3, size=2.9)
    drawn = [dimensions[round(i)] for i in np.linspace(0, len(dimensions) - 1, HISTOGRAMS)]
    rows = []
    for d in dimensions:
        distances = pdist(np.random.default_rng([seed, d]).random((points, d)))
        rows.append(
            {
                "dimension": d,
                "volume_ratio": 10 ** log10_volume_ratio(d),
                "mean_distance": float(distances.mean()),
                "std_distance": float(distances.std()),
                "relative_spread": float(distances.std() / distances.mean()),
            }
        )
        if d in drawn:
            counts, edges = np.histogram(distances / distances.mean(), 100, (0, 2.5))
            density = counts / len(distances) / np.diff(edges)
            style = line_style(drawn.index(d))
            shapes.plot(edges[1:] - np.diff(edges) / 2, density, label=f"d = {d}", **style)

    volumes.plot(dimensions, [log10_volume_ratio(d) for d in dimensions], "o-")
    volumes.set(title="The sphere within its cube", ylabel="log₁₀ of the volume ratio")
    spreads.plot(dimensions, column(rows, "relative_spread"), "o-")
    spreads.set(title="Spread of distances", ylabel="std ÷ mean", ylim=(0, None))
    for axes in (volumes, spreads):
        log_x(axes, "dimension", list(dimensions))
    shapes.set(title="Distances between points", xlabel="distance ÷ mean", ylabel="density")
    shapes.legend()

    last = rows[-1]
    finding = (
        f"At d = {last['dimension']}, distances between {points:,} uniform points in the unit cube "
        f"have a std of {last['relative_spread']:.1%} of their mean."
    )
    return Study(figure, rows, finding)
