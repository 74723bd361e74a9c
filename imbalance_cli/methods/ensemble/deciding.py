"""From out-of-fold log-odds to decisions: a cut for two classes, and factors for several."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.decisions.cuts import best_cut, best_factors, cut_metric
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction, Training
from imbalance_cli.methods.ensemble.validation import Validated, in_blocks
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored
from imbalance_cli.threads import loop_of

_BLUR = 0.25  # in log-odds: about the error of a score on a small table
_COPIES = 15  # of each row, to stand for the blur
_MOST_COPIED_ROWS = 1_500_000  # bounds the memory; with many rows, luck decides little anyway
_CLEAR_GAIN = 0.01  # the share by which tuning must beat "the likeliest class", to replace it


def steady_cut(training: Training, log_odds: Floats) -> float:
    """The best cut once each score is blurred, so that no single lucky positive decides it."""
    return best_cut(training.metric, *_blurred(training, log_odds))[0]


def clear_cut(training: Training, log_odds: Floats) -> float:
    """For calibrated log-odds: even odds, unless another cut does clearly better.

    That one lies midway between the steady cut, which follows the labels' luck, and the cut that
    would be best if the probabilities were exactly right, which follows their errors.
    """
    from scipy.special import expit

    rows, blurred = _blurred(training, log_odds)
    cut, merit = best_cut(training.metric, rows, blurred)
    if not _gains_clearly(training, rows, merit, blurred >= 0):
        return 0.0
    order = np.argsort(blurred, kind="stable")
    expected = np.diff(np.rint(expit(blurred[order]).cumsum()), prepend=0)  # 1 where one is due
    ideal, _ = best_cut(training.metric, replace(rows.take(order), y=expected), blurred[order])
    return (cut + ideal) / 2


def _gains_clearly(training: Training, rows: Rows, merit: float, plain_labels: np.ndarray) -> bool:
    metric = cut_metric(training.metric)
    plain = metric.merit(metric.of_labels(rows, plain_labels[None]))[0]
    return bool(merit - plain > _CLEAR_GAIN * abs(merit))


def _blurred(training: Training, log_odds: Floats) -> tuple[Rows, Floats]:
    """Copies of the tested rows, and their log-odds with a different error in each copy.

    With several classes, `log_odds` is (rows, classes).
    """
    tested = np.flatnonzero(~np.isnan(log_odds.reshape(len(log_odds), -1)).any(axis=1))
    copies = int(np.clip(_MOST_COPIED_ROWS // log_odds.size, 1, _COPIES))
    shares = (np.arange(copies) + 0.5) / copies
    errors = np.tile(_BLUR * np.log(shares / (1 - shares)), len(tested))
    if log_odds.ndim > 1:
        random = np.random.default_rng(training.seed)
        errors = np.column_stack([random.permutation(errors) for _ in log_odds.T])
    copied = np.repeat(tested, copies)
    return training.rows.without_features().take(copied), log_odds[copied] + errors


@stored("each-class", "members", "factors")
@dataclass
class EachClassModel(Model):
    """Its scores are the classes' probabilities. The highest factor × probability wins."""

    members: list[Model]  # each gives the log-odds of one class against the rest
    factors: Floats

    def predict(self, queries: Queries) -> Prediction:
        def log_odds(block: slice) -> Floats:
            rows = Queries(queries.X[block])
            return np.vstack([member.predict(rows).scores for member in self.members])

        chances = _chances(np.ascontiguousarray(in_blocks(log_odds, len(queries.X)).T))[None]
        return Prediction(chances, (chances * self.factors).argmax(axis=-1))


def _chances(log_odds: Floats) -> Floats:
    return Prediction.of_margins(-np.logaddexp(0, -log_odds)).scores


def fit_each_class(fit: Callable[[Training], Validated], training: Training) -> EachClassModel:
    """`fit` gives the log-odds of the positives among two classes."""
    table, found = training.rows, []
    with loop_of(len(table.classes)) as loop:
        for own in range(len(table.classes)):
            found.append(fit(training.with_rows(table.one_against_rest(own))))
            loop.step()
    rows, blurred = _blurred(training, np.column_stack([each.scores[0] for each in found]))
    factors, merit = best_factors(training.metric, rows, _chances(blurred))
    if not _gains_clearly(training, rows, merit, blurred.argmax(axis=1)):
        factors = np.ones(len(found))
    return EachClassModel([each.model for each in found], factors)
