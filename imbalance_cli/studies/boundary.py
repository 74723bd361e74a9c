"""Where k-NN puts the boundary as positives get rarer, and how k and γ move it.

The classes are uniform in [−1, 1] × [0, 1], negatives on the left and positives on the right,
mirrored about x = 0. So the boundary belongs at 0, and its mean x is its drift.
"""

from itertools import product
from math import sqrt

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.neighbours.classifiers import GAMMA_KNN
from imbalance_cli.methods.neighbours.votes import CUT
from imbalance_cli.report import style
from imbalance_cli.rows import Rows
from imbalance_cli.studies.study import Row, Study, column, log_x, where

NEGATIVES = 1000
POSITIVES = (1000, 100, 10)
OVERLAPS = {"touch": 0.0, "overlap": 0.25}  # how far each class reaches past x = 0
K = 3
KS = (1, 3, 5, 9, 15)
GAMMAS = (0.1, 0.2, 0.5, 1.0)
XS, YS = (np.arange(200) + 0.5) / 100 - 1, (np.arange(70) + 0.5) / 70
DRAWN = np.stack(np.meshgrid(XS, YS), axis=-1).reshape(-1, 2)
MEASURED = DRAWN[::7]  # 7 shares no factor with a row's length, so these cover every x evenly


def correcting_gamma(positives: int) -> float:
    """In a plane, distances to a class go as 1/√(its density). This γ evens them out."""
    return sqrt(positives / NEGATIVES)


def boundary(repeats: int, seed: int) -> Study:
    figure = Figure(figsize=(11.5, 4.6))
    grid = figure.subplots(len(OVERLAPS), len(POSITIVES) + 2, width_ratios=[3, 3, 3, 2, 2])
    gammas = sorted({*GAMMAS, *map(correcting_gamma, POSITIVES)})
    settings = sorted({*product(KS, [1.0]), *product([K], gammas)})
    generator, rows = np.random.default_rng(seed), []
    for (classes, overlap), (*maps, by_k, by_gamma) in zip(OVERLAPS.items(), grid, strict=True):
        for positives, axes in zip(POSITIVES, maps, strict=True):
            samples = [_sample(positives, overlap, generator) for _ in range(repeats)]
            drifts = np.array([_drift(_scores(sample, settings, MEASURED)) for sample in samples])
            rows += [
                {
                    "classes": classes,
                    "positives": positives,
                    "k": k,
                    "gamma": gamma,
                    "drift": float(drift.mean()),
                    "drift_std": float(drift.std(ddof=1)),
                }
                for (k, gamma), drift in zip(settings, drifts.T, strict=True)
            ]
            _draw_map(axes, samples[0])
            axes.set_title(f"Classes {classes}, {positives} positives")
        counts = _draw_drift(by_k, where(rows, classes=classes, gamma=1), "k", "k, with γ = 1")
        _draw_drift(by_gamma, where(rows, classes=classes, k=K), "gamma", f"γ, with k = {K}")
    style.add_legend(figure, [*_map_key(), *counts], columns=7)

    printed = [_headline(rows, *case) for case in product(OVERLAPS, POSITIVES)]
    touching = where(printed, classes="touch")
    plain, corrected = column(touching, f"{K}-NN"), column(touching, f"γ{K}-NN")
    finding = (
        "The numbers are the boundary's drift toward the positives. Where the classes touch, that "
        f"of {K}-NN is {plain[0]:+z.2f} with {POSITIVES[0]} positives and {plain[-1]:+z.2f} with "
        f"{POSITIVES[-1]}; there, γ = √(P/N) makes it {corrected[-1]:+z.2f}."
    )
    return Study(figure, rows, finding, printed)


def _sample(positives: int, overlap: float, generator: np.random.Generator) -> Training:
    y: Bools = np.arange(NEGATIVES + positives) >= NEGATIVES
    X = generator.uniform((-overlap, 0), (1, 1), (len(y), 2))
    X[~y, 0] *= -1
    return Training(Rows(X, y))


def _scores(sample: Training, settings: list[tuple[int, float]], places: Floats) -> Floats:
    """(settings, places)"""
    defaults = {name: parameter.default for name, parameter in GAMMA_KNN.parameters.items()}
    points = [defaults | {"k": k, "gamma": gamma} for k, gamma in settings]
    return GAMMA_KNN.fit(sample, points, set()).predict(Queries(places)).scores


def _drift(scores: Floats) -> Floats:
    """The x of the straight boundary that would leave the negatives the same area."""
    return 2 * (scores < CUT).mean(axis=-1) - 1


def _headline(rows: list[Row], classes: str, positives: int) -> Row:
    def drift(k: int, gamma: float) -> float:
        [row] = where(rows, classes=classes, positives=positives, k=k, gamma=gamma)
        return round(row["drift"], 3)

    gamma = correcting_gamma(positives)
    return {
        "classes": classes,
        "positives": positives,
        **{f"{k}-NN": drift(k, 1) for k in KS[:-1]},
        f"γ{K}-NN": drift(K, gamma),
        "its γ": gamma,
    }


def _draw_map(axes: Axes, sample: Training) -> None:
    settings = [(K, 1.0), (K, correcting_gamma(int(sample.rows.is_positive.sum())))]
    plain, corrected = _scores(sample, settings, DRAWN).reshape(2, len(YS), len(XS))
    axes.contourf(XS, YS, plain, [CUT, 2], colors=[style.POSITIVE], alpha=0.25)
    (x, y), positive = sample.X.T, sample.rows.is_positive
    axes.scatter(x[~positive], y[~positive], s=2, color=style.NEGATIVE, linewidths=0, alpha=0.7)
    size = 4 + 200 / positive.sum()
    axes.scatter(x[positive], y[positive], s=size, color=style.POSITIVE, marker="+", linewidths=0.7)
    axes.contour(XS, YS, corrected, [CUT], colors=style.BLACK, linewidths=0.7)
    axes.axvline(0, color=style.GREY, linestyle=":")
    axes.set(xlim=(-1, 1), ylim=(0, 1), xticks=[-1, 0, 1], yticks=[], xlabel="x")


def _map_key() -> list[Line2D | Patch]:
    return [
        Line2D([], [], color=style.NEGATIVE, marker=".", linestyle="", label="negative"),
        Line2D([], [], color=style.POSITIVE, marker="+", linestyle="", label="positive"),
        Patch(color=style.POSITIVE, alpha=0.25, linewidth=0, label=f"{K}-NN says positive"),
        Line2D([], [], color=style.BLACK, linewidth=0.7, label="boundary at γ = √(P/N)"),
    ]


def _draw_drift(axes: Axes, rows: list[Row], parameter: str, name: str) -> list[Line2D]:
    lines = []
    for position, positives in enumerate(POSITIVES):
        series = where(rows, positives=positives)
        look = {**style.line_style(position + 2), "marker": "o", "label": f"{positives} positives"}
        lines += axes.plot(column(series, parameter), column(series, "drift"), **look)
    axes.axhline(0, color=style.GREY, linestyle=":")
    log_x(axes, name, list(KS if parameter == "k" else GAMMAS))
    axes.set(ylabel="drift toward positives", ylim=(-0.6, 1.05))
    return lines
