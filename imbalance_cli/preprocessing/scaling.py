"""The steps under a config's `preprocess`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.config.schema import PCA, Step
from imbalance_cli.geometry.space import project
from imbalance_cli.preprocessing.pipeline import Pipeline, Transform
from imbalance_cli.stored import stored

_MEASURED = ("value", "rate", "frequency")  # the other columns are 0 or 1, and stay so


@stored("rescale", "centre", "width")
@dataclass
class Rescale(Transform):
    centre: Floats
    width: Floats

    def __call__(self, X: Floats) -> Floats:
        X = X - self.centre
        X /= self.width
        return X


@stored("unit-norm")
@dataclass
class UnitNorm(Transform):
    def __call__(self, X: Floats) -> Floats:
        lengths = np.sqrt(np.einsum("ij,ij->i", X, X))
        return X / np.where(lengths > 0, lengths, 1)[:, None]


@stored("project", "centre", "axes")
@dataclass
class Project(Transform):
    centre: Floats
    axes: Floats

    def __call__(self, X: Floats) -> Floats:
        return project(X - self.centre, self.axes)


def scale(pipeline: Pipeline, steps: Sequence[Step]) -> None:
    measured = np.array([role in _MEASURED for _, role in pipeline.origins])
    for step in steps:
        if isinstance(step, PCA):
            pipeline.add(_principal_axes(pipeline.X, step.pca))
            measured = np.ones(pipeline.X.shape[1], bool)
        elif step == "unit-norm":
            pipeline.add(UnitNorm())
        elif step != "none":
            centre, width = moments(pipeline.X) if step == "standard" else _range(pipeline.X)
            pipeline.add(Rescale(np.where(measured, centre, 0), np.where(measured, width, 1)))


def moments(X: Floats) -> tuple[Floats, Floats]:
    """Each column's mean, and its standard deviation or, if that is 0, 1."""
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
