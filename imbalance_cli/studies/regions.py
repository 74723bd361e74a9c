"""Any method's decision regions, on two features or two principal components of real data."""

import json
import textwrap
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.config.schema import CV, PCA, MethodSpec, Step
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.names import find_column
from imbalance_cli.errors import InputError, suggest
from imbalance_cli.evaluation.nested import Fitted, fit
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.base import Params
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.metrics import F1, Counts
from imbalance_cli.preprocessing import fit_transform
from imbalance_cli.preprocessing.scaling import Rescale
from imbalance_cli.report import style
from imbalance_cli.report.protocol import settings
from imbalance_cli.rows import Rows
from imbalance_cli.studies.study import Study

RESOLUTION = 200
MAX_PANELS = 48
MANY_ROWS = 5000  # past this, points are drawn as pixels, to keep the PDF and SVG small
KEY: dict[str, dict[str, Any]] = {
    "negative": {"color": style.NEGATIVE, "marker": ".", "linestyle": ""},
    "positive": {"color": style.POSITIVE, "marker": "+", "linestyle": ""},
    "boundary": {"color": style.BLACK, "linewidth": 1},
    "margins": {"color": style.BLACK, "linewidth": 0.7, "linestyle": "--"},
    "support vector": {
        "color": style.BLACK,
        "marker": "o",
        "markersize": 6,
        "markeredgewidth": 0.4,
        "fillstyle": "none",
        "linestyle": "",
    },
}


class Plane(NamedTuple):
    X: Floats  # (rows, 2)
    names: Sequence[str]
    preprocess: tuple[Step, ...]


def methods_with(typed: Sequence[str], params: Params) -> list[Method]:
    """The methods, each with those of `params` that it has."""
    plain = [resolve(MethodSpec(name)) for name in typed]
    known = [name for method in plain for name in method.parameters]
    if unknown := [name for name in params if name not in known]:
        raise InputError(f"--param: no method has {unknown[0]!r}; {suggest(unknown[0], known)}")
    return [
        resolve(
            MethodSpec(name, params={n: v for n, v in params.items() if n in method.parameters})
        )
        for name, method in zip(typed, plain, strict=True)
    ]


def regions(
    datasets: Sequence[Dataset],
    methods: Sequence[Method],
    features: Sequence[str],
    scaled: bool,
    seed: int,
) -> Study:
    """Each method is tuned and fitted on all the rows, and sees only the two axes drawn."""
    if (count := len(datasets) * len(methods)) > MAX_PANELS:
        raise InputError(f"{count} panels are past the limit of {MAX_PANELS}; ask for fewer")
    figure, grid = style.panels(count, len(methods) if len(methods) > 1 else 3, size=2.9)
    rows = []
    for (dataset, method), axes in zip(product(datasets, methods), grid, strict=True):
        plane = _plane(dataset, features, scaled)
        problem = Problem(dataset.rows.with_features(plane.X), plane.preprocess, CV(seed=seed))
        try:
            fitted = fit(problem, method)
        except Exception as error:  # it may be the user's own class
            raise InputError(f"{method.name} failed on {dataset.name}: {error}") from error
        support = _support_vectors(fitted)
        _draw(axes, plane, dataset, fitted, support)
        params = {**method.fixed, **fitted.params}
        title = [f"{method.name} on {dataset.name}", *textwrap.wrap(settings(params), 38)]
        axes.set_title("\n".join(map(style.label, title)))
        counts = Counts.of(dataset.rows.is_positive, fitted.predict(Rows(plane.X)).labels)
        rows.append(
            {
                "dataset": dataset.name,
                "method": method.name,
                "errors": int(counts.fp + counts.fn),
                "training_f1": float(F1.of_counts(counts)),
                "support_vectors": "" if support is None else len(support),
                "params": json.dumps(params, ensure_ascii=False),
                "notes": "; ".join(fitted.notes),
            }
        )
    any_margins = any(row["support_vectors"] != "" for row in rows)
    key = list(KEY.items())[: None if any_margins else 3]
    style.add_legend(figure, [Line2D([], [], label=name, **look) for name, look in key])
    finding = "Errors and F1 are on the rows that were fitted; `imbx run` gives a fair estimate."
    return Study(figure, rows, finding)


def _plane(dataset: Dataset, features: Sequence[str], scaled: bool) -> Plane:
    rows = dataset.rows
    names = [column.name for column in rows.columns]
    is_category = np.array([column.kind == "category" for column in rows.columns])
    scaling: tuple[Step, ...] = ("standard",) if scaled else ()
    if not features and (len(names) != 2 or is_category.any()):
        _, X = fit_transform(rows, [*scaling, PCA(2)])
        if X.shape[1] < 2:
            raise InputError(f"{dataset.name} has one feature, and a picture needs two")
        return Plane(X, ["principal component 1", "principal component 2"], ())
    chosen = [find_column(typed, names, f"--features of {dataset.name}") for typed in features]
    chosen = chosen or [0, 1]
    if is_category[chosen].any():
        raise InputError("--features: a category cannot be an axis; name two numeric columns")
    _, X = fit_transform(rows.with_features(rows.X[:, chosen]), [])  # fills in what is missing
    return Plane(X[:, :2], [names[i] for i in chosen], scaling)


def _support_vectors(fitted: Fitted) -> Floats | None:
    """In the units of the plane, if the model has any."""
    estimator = getattr(fitted.model, "estimator", None)
    vectors = getattr(fitted.model, "support_vectors", getattr(estimator, "support_vectors_", None))
    for step in reversed(fitted.preprocessing):
        if vectors is not None and isinstance(step, Rescale):
            vectors = vectors * step.width + step.centre
    return vectors


def _draw(
    axes: Axes, plane: Plane, dataset: Dataset, fitted: Fitted, support: Floats | None
) -> None:
    low, high = plane.X.min(axis=0), plane.X.max(axis=0)
    border = 0.08 * np.where(high > low, high - low, 1)
    xs, ys = np.linspace(low - border, high + border, RESOLUTION).T
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    scores, labels, _ = fitted.predict(Rows(grid))
    positive = labels == 1
    scores, side = np.reshape([scores, _side(scores, positive)], (2, RESOLUTION, RESOLUTION))
    axes.contourf(xs, ys, side, [-2, 0, 2], colors=[style.NEGATIVE, style.POSITIVE], alpha=0.15)
    axes.contour(xs, ys, side, [0], colors=style.BLACK, linewidths=1, zorder=3)

    points = {
        "negative": plane.X[~dataset.rows.is_positive],
        "positive": plane.X[dataset.rows.is_positive],
    }
    if support is not None:
        axes.contour(xs, ys, scores, [-1, 1], colors=style.BLACK, linewidths=0.7, linestyles="--")
        points["support vector"] = support
    shrink = min(1, (300 / len(plane.X)) ** 0.25)
    for name, X in points.items():
        [drawn] = axes.plot(*X.T, rasterized=len(plane.X) > MANY_ROWS, **KEY[name])
        drawn.set(ms=drawn.get_markersize() * shrink, mew=drawn.get_markeredgewidth() * shrink)
    axes.set(xlabel=style.label(plane.names[0]), ylabel=style.label(plane.names[1]))


def _side(scores: Floats, positive: Bools) -> Floats:
    """In [−1, 1] and with the decision's sign. It follows the score, so its contour is smooth."""
    signs = np.where(positive, 1.0, -1.0)
    if positive.all() or not positive.any():
        return signs
    cut = (scores[positive].min() + scores[~positive].max()) / 2
    return signs * np.abs(scores - cut).clip(1e-300, 1)
