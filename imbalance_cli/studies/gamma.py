"""The best γ against the imbalance ratio, and the map of F1 over real and synthetic γ."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from imbalance_cli.column import Column
from imbalance_cli.config.schema import CV, MethodSpec
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.errors import InputError
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.evaluation.validation import validate
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.methods.searches.base import Ratings, Trial
from imbalance_cli.report import style
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import outer_splits
from imbalance_cli.studies.study import Row, Study, column, log_x, where

FEWEST_POSITIVES = 20
MAPPED_IMBALANCE = 10
PLAIN = MethodSpec("gamma-knn", tune={"gamma": {"from": 0.05, "to": 1.5, "step": 0.05}})
SAMPLED = MethodSpec("smote+gamma-knn", params={"ratio": 1.0})


def split_cube(seed: int, rows: int = 4000, features: int = 5) -> Dataset:
    """Uniform points, with a class in each half of the cube: they touch, and never overlap."""
    y = np.arange(rows) % 2 == 1
    X = np.random.default_rng(seed).random((rows, features))
    X[:, 0] = (X[:, 0] + y) / 2
    columns = tuple(Column(f"x{i + 1}") for i in range(features))
    return Dataset(f"a split {features}-dimensional cube", Rows(X, y, columns, ("−", "+")), "class")


def gamma(dataset: Dataset, repeats: int, seed: int) -> Study:
    """Halve the positives again and again, and rate every γ by cross-validation each time."""
    negatives, positives = dataset.rows.class_sizes.tolist()
    if min(positives, negatives) < CV().folds:
        raise InputError(f"{dataset.name}: this study needs {CV().folds} rows of each class")
    counts = [positives]
    while counts[-1] // 2 >= FEWEST_POSITIVES:
        counts.append(counts[-1] // 2)
    mapped = next((n for n in counts if negatives / n >= MAPPED_IMBALANCE), counts[-1])
    if mapped >= negatives:
        raise InputError(f"{dataset.name}: too few negatives; give the rare label as --positive")

    sweeps = [_rate(dataset, count, PLAIN, repeats, seed) for count in counts]
    surface = _rate(dataset, mapped, SAMPLED, repeats, seed)
    best = [max(rows, key=lambda row: row["f1"]) for rows in [*sweeps, surface]]

    figure, (curves, trend, heat) = style.panels(3, size=3.3)
    figure.suptitle(style.label(dataset.name))
    _draw_sweeps(curves, sweeps, best[:-1])
    ratios = column(best[:-1], "imbalance")
    trend.plot(ratios, column(best[:-1], "gamma"), "o-")
    trend.set(title="The best γ", ylabel="γ", ylim=(0, 1.55))
    log_x(trend, "negatives per positive", ratios)
    _draw_map(heat, surface, best[-1])

    first, last, both = best[0], best[-2], best[-1]
    ends = dict.fromkeys(f"{r['gamma']:g} at {r['imbalance']:.3g}:1" for r in (first, last))
    finding = (
        f"On {dataset.name}, the best γ is {' and '.join(ends)}. After SMOTE at "
        f"{both['imbalance']:.3g}:1, it is {both['gamma']:g} for real positives and "
        f"{both['gamma_synthetic']:g} for synthetic ones. Each F1 shown is the peak of a "
        "cross-validated curve, so it is optimistic; `imbx run` gives a fair estimate."
    )
    return Study(figure, [row for rows in [*sweeps, surface] for row in rows], finding, best)


def _rate(dataset: Dataset, positives: int, spec: MethodSpec, repeats: int, seed: int) -> list[Row]:
    """Each grid point's mean F1, over repeated draws of this many positives."""
    method, negatives = resolve(spec), np.flatnonzero(~dataset.rows.is_positive)
    points = method.space(dataset.rows).points
    problem = Problem(dataset.rows, preprocess=("standard",))
    generator, parts = np.random.default_rng([seed, positives]), []
    for _ in range(repeats):
        kept = generator.choice(np.flatnonzero(dataset.rows.is_positive), positives, replace=False)
        rows = np.concatenate([negatives, kept])
        splits = outer_splits(problem.labelled.take(rows), CV(seed=int(generator.integers(2**32))))
        parts += [(rows[split.train], rows[split.test]) for split in splits]
    [validation] = validate(problem, parts, seed, [(method, Trial(points))])
    assert isinstance(validation.result, Ratings)
    return [
        {
            "method": method.spelling,
            "positives": positives,
            "imbalance": len(negatives) / positives,
            "gamma": point["gamma"],
            "gamma_synthetic": point.get("gamma_synthetic", ""),
            "f1": float(f1),
        }
        for point, f1 in zip(points, validation.result.overall, strict=True)
    ]


def _draw_sweeps(axes: Axes, sweeps: list[list[Row]], best: list[Row]) -> None:
    colours = colormaps["cividis"](np.linspace(0, 0.85, len(sweeps)))
    for rows, peak, colour in zip(sweeps, best, colours, strict=True):
        name = f"{peak['imbalance']:.3g}:1"
        axes.plot(column(rows, "gamma"), column(rows, "f1"), color=colour, label=name)
        axes.plot(peak["gamma"], peak["f1"], "o", color=colour)
    axes.set(title="F1 of γkNN as positives are removed", xlabel="γ", ylabel="F1", ylim=(0, 1.02))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8, handlelength=1)


def _draw_map(axes: Any, rows: list[Row], peak: Row) -> None:
    real, synthetic = (sorted({*column(rows, name)}) for name in ("gamma", "gamma_synthetic"))
    f1 = [column(where(rows, gamma_synthetic=value), "f1") for value in synthetic]
    axes.figure.colorbar(axes.pcolormesh(real, synthetic, f1), ax=axes, label="F1")
    star = {"marker": "*", "markersize": 11, "markeredgecolor": "white", "color": style.BLACK}
    axes.plot(peak["gamma"], peak["gamma_synthetic"], **star)
    axes.set_title(f"SMOTE+γkNN at {peak['imbalance']:.3g}:1")
    axes.set(xlabel="γ for real positives", ylabel="γ for synthetic positives")
