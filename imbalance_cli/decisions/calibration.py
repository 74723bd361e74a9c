"""From any method's scores to probabilities, by a rising curve fitted on out-of-fold scores.

It is Platt's method with a few bends: the log-odds are a broken line in the score.
"""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.decisions.platt import LEAST_WEIGHT, fit_platt, soft_targets
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

_FLOOR = 1e-3  # added to both sides of a share before its logarithm, as votes reach 0 and 1
_REACH = 10.0  # spreads from the centre, past which a score counts only by its logarithm
_BENDS = (0.1, 0.5, 0.9)  # quantiles of the positives' scores, where the decisions are made
_STIFFNESS = 4.0  # against a change of slope, so that it takes dozens of positives to bend it


@stored("curve", "floor", "centre", "spread", "reach", "bends", "slopes", "offset")
@dataclass
class Curve:
    floor: float | None  # None unless the scores are shares, between 0 and 1
    centre: float
    spread: float
    reach: float
    bends: Floats
    slopes: Floats  # one more than there are bends
    offset: float

    def __call__(self, scores: Floats) -> Floats:
        log_odds = sum(map(np.multiply, self.slopes, self.ramps(scores)), np.asarray(self.offset))
        return np.exp(-np.logaddexp(0, -log_odds))

    def positions(self, scores: Floats) -> Floats:
        standard = (_unbounded(scores, self.floor) - self.centre) / self.spread
        return self.reach * np.arcsinh(standard / self.reach)

    def ramps(self, scores: Floats) -> Floats:
        """(pieces of the line, rows): how far along each piece a score is."""
        ends = np.concatenate([[-np.inf], self.bends, [np.inf]])
        lows, highs = ends[:-1, None], ends[1:, None]
        return np.clip(self.positions(scores), lows, highs) - np.clip(0, lows, highs)


@stored("calibration", "curves")
@dataclass
class Calibration:
    """One curve for two classes, one for each of several, or none for scores that are chances."""

    curves: list[Curve]

    @classmethod
    def fit(cls, rows: Rows, scores: Floats) -> "Calibration":
        if not rows.several_classes:
            return cls([_fit_curve(rows.is_positive, scores)])
        return cls([_fit_curve(rows.y == label, own) for label, own in enumerate(scores.T)])

    def __call__(self, scores: Floats) -> Floats:
        if not self.curves:
            return scores
        if scores.ndim == 1:
            return self.curves[0](scores)
        chances = np.transpose([f(own) for f, own in zip(self.curves, scores.T, strict=True)])
        return chances / chances.sum(axis=1, keepdims=True)


def _unbounded(scores: Floats, floor: float | None) -> Floats:
    if floor is None:
        return scores
    shares = scores.clip(0, 1)
    return np.log((shares + floor) / (1 - shares + floor)) + (scores - shares)


def _fit_curve(y: Bools, scores: Floats) -> Curve:
    floor = _FLOOR if scores.min() >= 0 and scores.max() <= 1 else None
    low, centre, high = np.quantile(_unbounded(scores, floor), [0.01, 0.5, 0.99]).tolist()
    spread = (high - low) / 4 or 1.0  # about a standard deviation, whatever the outliers
    curve = Curve(floor, centre, spread, _REACH, np.empty(0), np.empty(0), 0.0)
    curve.bends = np.unique(np.quantile(curve.positions(scores[y]), _BENDS))
    ramps, targets = curve.ramps(scores), soft_targets(y)
    start = np.append([LEAST_WEIGHT] * len(ramps), np.log(targets.sum() / (1 - targets).sum()))
    weights = fit_platt(ramps, y, start, _bending)
    curve.slopes, curve.offset = weights[:-1], float(weights[-1])
    return curve


def _bending(slopes: Floats) -> tuple[float, Floats]:
    turns = np.diff(slopes)
    return float(_STIFFNESS / 2 * turns @ turns), -_STIFFNESS * np.diff(turns, prepend=0, append=0)
