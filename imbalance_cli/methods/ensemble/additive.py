"""Logistic regression with a curve for each feature: the model for weak, smooth signals."""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction, Training
from imbalance_cli.methods.ensemble.importance import usable_features
from imbalance_cli.methods.ensemble.logistic import CONSTANT, by_likelihood, penalty_path
from imbalance_cli.methods.ensemble.validation import Validated, from_margins
from imbalance_cli.stored import stored

_KNOTS = 33  # quantiles, between which a curve is straight
_RAMPS = 4  # each rises over a quarter of the rows, which lets a curve bend three times
_FAR = 4  # standard deviations; an outlier counts as if it lay here
_SCALE = 0.1  # of the design, which keeps it well below the intercept's CONSTANT
_PENALTIES = (3, 1, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4)  # from nearly flat to nearly free


@stored("additive", "columns", "knots", "heights", "intercept")
@dataclass
class AdditiveModel(Model):
    """Its scores are log-odds. A curve is level beyond its first and last knots."""

    columns: Ints
    knots: list[Floats]
    heights: list[Floats]
    intercept: float

    def predict(self, queries: Queries) -> Prediction:
        log_odds = np.full(len(queries.X), self.intercept)
        for column, knots, heights in zip(self.columns, self.knots, self.heights, strict=True):
            log_odds += np.interp(queries.X[:, column], knots, heights)
        return from_margins(log_odds)


def fit_additive(training: Training) -> Validated:
    columns, y = usable_features(training), training.rows.is_positive
    features = training.X.T[columns]
    knots, shapes = zip(*map(_shapes, features), strict=True)
    design: np.ndarray = np.full((sum(map(len, shapes)) + 1, len(y)), CONSTANT, np.float32)
    lines = iter(design)
    for values, at, own in zip(features, knots, shapes, strict=True):
        for shape in own:
            line = next(lines)
            line[:] = np.interp(values, at, shape)
            shape -= line.mean()
            line -= line.mean()
    weights, left_out = by_likelihood(list(penalty_path(design.T, y, _PENALTIES)), y)
    *by_feature, (last,) = np.split(weights, np.cumsum([len(own) for own in shapes]))
    heights = list(map(np.matmul, by_feature, shapes))
    model = AdditiveModel(columns, list(knots), heights, float(CONSTANT * last))
    return Validated(model, left_out[None])


def _shapes(values: Floats) -> tuple[Floats, Floats]:
    """The knots, and (shapes, knots): the heights of the shapes that a curve is a sum of."""
    ordered = np.sort(values)
    knots = np.unique(ordered[np.linspace(0, len(values) - 1, _KNOTS).astype(int)])
    if len(knots) <= 2:
        return knots, np.linspace(0, _SCALE, len(knots))[None]
    ranks = (np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right")) / 2
    ramps = (_RAMPS * ranks / len(values) - np.arange(_RAMPS)[:, None]).clip(0, 1)
    straight = ((knots - values.mean()) / (values.std() or 1)).clip(-_FAR, _FAR)
    return knots, _SCALE / 2 * np.vstack([straight, ramps])  # halved, to vary as a 0/1 column does
