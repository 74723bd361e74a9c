"""Imputing, encoding and scaling, all fitted on training rows only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.config.schema import PCA, Step
from imbalance_cli.geometry.space import project

MAX_LEVELS = 50  # a category gets a column for each of its most frequent values
_MISSING = -2.0  # the code of a missing category; -1 is that of an unseen one


@dataclass
class Impute:
    fill: Floats

    def __call__(self, X: Floats) -> Floats:
        return np.where(np.isnan(X), self.fill, X)


@dataclass
class OneHot:
    source: list[int]  # the input column of each output column
    level: Floats  # the code that it marks; NaN for a number, which is passed on

    def __call__(self, X: Floats) -> Floats:
        X = X.take(self.source, axis=1)
        return np.where(np.isnan(self.level), X, self.level == X)


@dataclass
class Rescale:
    centre: Floats
    width: Floats

    def __call__(self, X: Floats) -> Floats:
        X = X - self.centre
        X /= self.width
        return X


@dataclass
class UnitNorm:
    def __call__(self, X: Floats) -> Floats:
        lengths = np.sqrt(np.einsum("ij,ij->i", X, X))
        return X / np.where(lengths > 0, lengths, 1)[:, None]


@dataclass
class Project:
    centre: Floats
    axes: Floats

    def __call__(self, X: Floats) -> Floats:
        return project(X - self.centre, self.axes)


Transform = Impute | OneHot | Rescale | UnitNorm | Project


def transform(fitted: Sequence[Transform], X: Floats) -> Floats:
    for step in fitted:
        X = step(X)
    return X


def fit_transform(
    steps: Sequence[Step], X: Floats, categories: Bools, complete: bool = False
) -> tuple[list[Transform], Floats]:
    """`complete` promises that no value is missing, here or in the rows to come."""
    fitted: list[Transform] = []
    one_hot = np.zeros(X.shape[1], bool)

    def add(step: Transform) -> Floats:
        fitted.append(step)
        return step(X)

    if not complete:
        X = add(Impute(np.where(categories, _MISSING, [_median(column) for column in X.T])))
    if categories.any():
        encoder = _one_hot(X, categories)
        X, one_hot = add(encoder), ~np.isnan(encoder.level)
    for step in steps:
        if isinstance(step, PCA):
            X = add(_principal_axes(X, step.pca))
            one_hot = np.zeros(X.shape[1], bool)
        elif step == "unit-norm":
            X = add(UnitNorm())
        elif step != "none":
            centre, width = _moments(X) if step == "standard" else _range(X)
            X = add(Rescale(np.where(one_hot, 0, centre), np.where(one_hot, 1, width)))
    return fitted, X


def _median(column: Floats) -> float:
    present = column[~np.isnan(column)]
    return float(np.median(present)) if len(present) else 0.0


def _one_hot(X: Floats, categories: Bools) -> OneHot:
    source, level = [], []
    for column, is_category in enumerate(categories):
        kept = [np.nan]
        if is_category:
            codes, first, counts = np.unique(X[:, column], return_index=True, return_counts=True)
            kept = sorted(codes[np.lexsort((first, -counts))[:MAX_LEVELS]])
        source += [column] * len(kept)
        level += kept
    return OneHot(source, np.array(level))


def _moments(X: Floats) -> tuple[Floats, Floats]:
    # From the first row, so that a constant column has a spread of exactly 0.
    apart = X - X[0]
    shift = np.einsum("ij->j", apart) / len(X)
    apart -= shift
    deviation = np.sqrt(np.einsum("ij,ij->j", apart, apart) / len(X))
    return X[0] + shift, np.where(deviation > 0, deviation, 1)


def _range(X: Floats) -> tuple[Floats, Floats]:
    low, high = X.min(axis=0), X.max(axis=0)
    half = np.where(high > low, high - low, 1) / 2
    return low + half, half


def _principal_axes(X: Floats, count: int) -> Project:
    centre = X.mean(axis=0)
    centred = X - centre
    tall = len(X) > X.shape[1]  # then R, of X = QR, has the same axes and is far smaller
    axes = np.linalg.svd(np.linalg.qr(centred, "r") if tall else centred, full_matrices=False).Vh
    axes = axes[:count].T
    largest = axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])]
    return Project(centre, axes * np.sign(largest))  # scikit-learn's choice of signs
