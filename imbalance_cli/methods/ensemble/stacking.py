"""Scores of rows that a model has not seen, and the weights and the cut that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.decisions.cuts import best_cut
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction, Training
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import Parts, inner_splits
from imbalance_cli.stored import stored
from imbalance_cli.threads import thread_map

MOST_ROWS = 20_000  # that one model is fitted on; the weights and the cut see every row
_FOLDS = 5
_BLUR = 0.25  # in log-odds
_BLUR_COPIES = 15


@stored("sum", "members", "weights", "offset")
@dataclass
class Sum(Model):
    """A weighted sum of all the scores that its members give."""

    members: list[Model]
    weights: Floats
    offset: float = 0.0

    def predict(self, queries: Queries) -> Prediction:
        scores = np.vstack([member.predict(queries).scores for member in self.members])
        return from_margins(self.of(scores))

    def of(self, scores: Floats) -> Floats:
        # Row by row, so that a query's rounding does not depend on its place among the others.
        return sum(map(np.multiply, self.weights, scores), np.full(scores.shape[1], self.offset))


class Validated(NamedTuple):
    model: Model
    scores: Floats  # (scores of the model, training rows), each made without that row's label


def from_margins(margins: Floats) -> Prediction:
    return Prediction(np.atleast_2d(margins), np.atleast_2d(margins) >= 0)


def sample(training: Training, most: int = MOST_ROWS) -> Ints:
    """The positions of at most `most` rows. The rarer class may fill half of the places."""
    random = np.random.default_rng(training.seed)
    rare, common = sorted(
        (np.flatnonzero(training.rows.is_positive), np.flatnonzero(~training.rows.is_positive)),
        key=len,
    )
    rare = random.permutation(rare)[: most // 2]
    return np.sort(np.append(rare, random.permutation(common)[: most - len(rare)]))


def part(training: Training, rows: Ints) -> Training:
    return Training(Rows(training.X[rows], training.rows.y[rows]), training.seed)


def scheme_folds(training: Training) -> Parts | None:
    """The inner folds of a scheme by group or time."""
    rows = training.rows
    if rows.group is None and rows.time is None:
        return None
    return inner_splits(rows, training.cv, training.seed)


def _can_fold(y: Bools) -> bool:
    return bool(np.bincount(y).min() > 1)


def fold_notes(training: Training) -> list[str]:
    if not _can_fold(training.rows.is_positive):
        return ["a class has one row, so the weights and the cut were set on fitted rows"]
    if scheme_folds(training) == []:
        return ["the scheme allows no inner folds, so the weights and the cut used shuffled ones"]
    return []


def cross_fit(
    fit: Callable[[Training], Model], training: Training, usable: Ints
) -> tuple[list[Model], Floats]:
    """A model for each fold, fitted on the `usable` rows outside it; and every row's scores.

    A row that no fold tests, as the earliest are under the scheme `time`, gets NaN.
    """
    from sklearn.model_selection import StratifiedKFold

    X, y = training.X, training.rows.is_positive
    parts = [(usable, np.arange(len(y)))]
    if folds := scheme_folds(training):
        parts = folds
    elif _can_fold(y):
        count = min(_FOLDS, np.bincount(y).min())
        parts = list(StratifiedKFold(count, shuffle=True, random_state=training.seed).split(X, y))

    def run(fold: int) -> tuple[Model, Floats]:
        train, test = parts[fold]
        seen = part(training, np.intersect1d(train, usable))
        model = fit(replace(seen, seed=(training.seed + fold) % 2**32))
        return model, model.predict(Queries(X[test])).scores

    models, scores = zip(*thread_map(run, range(len(parts))), strict=True)
    in_order = np.full((len(scores[0]), len(y)), np.nan)
    in_order[:, np.concatenate([test for _, test in parts])] = np.hstack(scores)
    return list(models), in_order


def refitted(
    fit: Callable[[Training], Model], training: Training, most: int = MOST_ROWS
) -> Validated:
    """A model fitted on all the rows, with the scores of its like in the folds."""
    kept = sample(training, most)
    return Validated(fit(part(training, kept)), cross_fit(fit, training, kept)[1])


def stack(members: list[Validated], y: Bools, stiffness: float) -> Sum:
    """Log-odds from the members' scores: each is calibrated, and then they are weighed.

    `stiffness` holds the weights near equal, so that it takes many positives to move them far.
    """
    scores = np.vstack([member.scores for member in members])
    tested = ~np.isnan(scores[0])
    scores, y = scores[:, tested], y[tested]
    means, spreads = scores.mean(axis=1), np.maximum(scores.std(axis=1), 1e-6)
    standard = (scores - means[:, None]) / spreads[:, None]
    slopes, offsets = np.array([_logistic(row[None], y, 0) for row in standard]).T
    *weights, offset = _logistic(slopes[:, None] * standard + offsets[:, None], y, stiffness)
    slopes /= spreads
    offset += np.dot(weights, offsets - slopes * means)
    return Sum([member.model for member in members], slopes * weights, float(offset))


def steady_cut(training: Training, log_odds: Floats) -> float:
    """The best cut once each score is blurred, so that no single lucky positive decides it."""
    shares = (np.arange(_BLUR_COPIES) + 0.5) / _BLUR_COPIES
    tested = ~np.isnan(log_odds)
    blurred = log_odds[tested, None] + _BLUR * np.log(shares / (1 - shares))
    rows = training.rows.without_features().take(np.repeat(np.flatnonzero(tested), _BLUR_COPIES))
    return best_cut(training.metric, rows, blurred.ravel())[0]


def _logistic(scores: Floats, y: Bools, stiffness: float) -> Floats:
    """A positive weight for each row of `scores`, and then the offset."""
    from scipy.optimize import minimize
    from scipy.special import expit

    # Platt's targets stop short of 0 and 1, which keeps the weights finite on separable classes.
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))
    design = np.vstack([scores, np.ones(len(y))])
    equal = np.append(np.full(len(scores), 1 / len(scores)), 0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds, shift = weights @ design, np.append((weights - equal)[:-1], 0)
        value = np.sum(np.logaddexp(0, log_odds) - targets * log_odds)
        gradient = design @ (expit(log_odds) - targets)
        return value + stiffness / 2 * shift @ shift, gradient + stiffness * shift

    bounds = [(1e-3, None)] * len(scores) + [(None, None)]
    return minimize(loss, equal, jac=True, method="L-BFGS-B", bounds=bounds).x
