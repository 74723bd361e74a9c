"""Hubness: the skewness of N_k, the number of k-neighbour lists that hold a point."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial import cKDTree
from scipy.stats import skew

from imbalance_cli.arrays import Floats
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.errors import InputError
from imbalance_cli.geometry.space import TIE, Points, Queries, spread
from imbalance_cli.report.style import GREY, add_legend, label, line_style, panels
from imbalance_cli.studies.inputs import standardised
from imbalance_cli.studies.study import Row, Study, column, log_x, where
from imbalance_cli.threads import thread_map


def occurrences(X: Floats, k: int, reduced: bool = False) -> Floats:
    """N_k of distinct rows. Those tied for the k-th place share it, as they would a vote."""
    rows, queries = Points(X, spread=spread(X) if reduced else None), Queries(X)
    ties = rows.nearest(queries, k + 1).ties.max()
    found = rows.nearest(queries, k + 1 + ties)
    distances, neighbours = found.distances[:, 1:], found.rows[:, 1:]  # the first is the row itself
    kth = distances[:, k - 1 : k]
    nearer = distances * (1 + TIE) < kth
    tied = ~nearer & (distances <= kth * (1 + TIE))
    share = (k - nearer.sum(axis=1, keepdims=True)) / tied.sum(axis=1, keepdims=True)
    return np.bincount(neighbours.ravel(), (nearer + tied * share).ravel(), len(X)).astype(float)


def occurrences_on_torus(X: Floats, k: int) -> Floats:
    """N_k once the unit cube's opposite faces are joined, so that it has no border."""
    _, neighbours = cKDTree(X, leafsize=128, boxsize=1).query(X, k + 1)
    return np.bincount(neighbours[:, 1:].ravel(), minlength=len(X)).astype(float)


def _skewness(counts: Floats) -> float:
    return float(skew(counts)) if np.ptp(counts) > TIE else 0.0


def in_cube_and_torus(
    dimensions: Sequence[int], points: int, torus_points: int, k: int, repeats: int, seed: int
) -> Study:
    if k >= min(points, torus_points):
        raise InputError(f"--k {k} needs more than {k} points; raise --points and --torus-points")
    # The torus is slow to search, so it may have fewer points. The cube is tried with those too.
    series = list(
        dict.fromkeys([("cube", points), ("cube", torus_points), ("torus", torus_points)])
    )

    def measure(case: tuple[str, int, int]) -> Row:
        space, n, d = case
        count = occurrences if space == "cube" else occurrences_on_torus
        generator = np.random.default_rng([seed, n, d])
        draws = [count(generator.random((n, d)), k) for _ in range(repeats)]
        return {
            "space": space,
            "points": n,
            "dimension": d,
            "k": k,
            "skewness": float(np.mean([_skewness(draw) for draw in draws])),
            "largest_hub": float(np.mean([draw.max() for draw in draws])),
        }

    rows = thread_map(measure, [(space, n, d) for space, n in series for d in dimensions])
    figure, grid = panels(2, size=3.4)
    titles = {
        "skewness": f"hubness: skewness of $N_{{{k}}}$",
        "largest_hub": f"largest $N_{{{k}}}$",
    }
    for axes, (name, title) in zip(grid, titles.items(), strict=True):
        for position, (space, n) in enumerate(series):
            values = column(where(rows, space=space, points=n), name)
            legend = f"{space}, {n:,} points"
            axes.plot(dimensions, values, marker="o", label=legend, **line_style(position))
        axes.set_ylabel(title)
        log_x(axes, "dimension", list(dimensions))
    add_legend(figure, grid[0].lines)

    cube, torus = column(where(rows, points=torus_points, dimension=dimensions[-1]), "skewness")
    finding = (
        f"At d = {dimensions[-1]}, the hubness of {torus_points:,} uniform points is {cube:.2f} in "
        f"the cube and {torus:.2f} on the torus, which has no border."
    )
    return Study(figure, rows, finding)


def in_datasets(datasets: Sequence[Dataset], k: int) -> Study:
    rows = []
    for dataset in datasets:
        X = np.unique(standardised(dataset), axis=0)
        if len(X) <= k:
            raise InputError(f"{dataset.name} has only {len(X)} distinct rows; lower --k")
        for reduction in ("none", "nicdm"):
            counts = occurrences(X, k, reduced=reduction == "nicdm")
            rows.append(
                {
                    "dataset": dataset.name,
                    "points": len(X),
                    "dimension": X.shape[1],
                    "k": k,
                    "reduction": reduction,
                    "skewness": _skewness(counts),
                    "largest_hub": float(counts.max()),
                }
            )
    before, after = (column(where(rows, reduction=r), "skewness") for r in ("none", "nicdm"))
    finding = (
        f"Hubness is {np.mean(before):.2f} before reduction by NICDM and {np.mean(after):.2f} "
        f"after{', on average' if len(datasets) > 1 else ''}."
    )
    names = [dataset.name for dataset in datasets]
    figure = _before_and_after(names, before, after, k)
    return Study(figure, rows, finding)


def _before_and_after(names: list[str], before: list[float], after: list[float], k: int) -> Figure:
    figure = Figure(figsize=(5.5, 1.2 + 0.35 * len(names)))
    axes, places = figure.add_subplot(), np.arange(len(names))
    bars = [
        axes.barh(places - 0.2, before, 0.4, label="before reduction"),
        axes.barh(places + 0.2, after, 0.4, label="after NICDM"),
    ]
    for series in bars:
        axes.bar_label(series, fmt="%.2f", padding=2, fontsize=8)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(places, map(label, names))
    axes.set(
        xlabel=f"hubness: skewness of $N_{{{k}}}$", ylim=(len(names) - 0.4, -0.6), xmargin=0.12
    )
    add_legend(figure, bars)
    return figure
