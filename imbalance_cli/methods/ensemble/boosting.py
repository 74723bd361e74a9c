"""Gradient boosting with symmetric trees, in which all the nodes of a level ask one question.

Such trees overfit little, and a row's leaf is just its answers read as bits, so they are quick.
"""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction
from imbalance_cli.methods.ensemble.bins import Bins
from imbalance_cli.methods.ensemble.features import FeatureMaker
from imbalance_cli.methods.ensemble.logistic import base_log_odds, log_loss
from imbalance_cli.methods.ensemble.symmetric_trees import add_trees, grow_trees
from imbalance_cli.methods.ensemble.validation import Validated, folds, from_margins
from imbalance_cli.stored import stored
from imbalance_cli.threads import loop_of, thread_map

_BINS = 64  # more cost time, and gained nothing on the design tables
_DEPTH = 6  # CatBoost's default
_RATE = 0.06  # up to 20,000 rows; larger tables bear larger steps, and need them to end in time
_SHARE_TRIED, _MOST_TRIED = 0.3, 32  # of the features, at each level; the draw makes trees differ
_TREES_A_ROUND = 20  # between two looks at the held-out loss
_MOST_ROUNDS = 50  # so that the time is linear in the rows
_USUAL_ROUNDS = 10  # on a large table; the progress bar counts on them, until there are more
_PATIENCE = 3  # rounds without a gain, after which it stops
_LEAST_GAIN = 5e-4  # a smaller share of the loss does not pay for the trees
_PILOT = {"trees": 60, "depth": 4, "rate": 0.2}  # enough for the main effects, in a tenth the time

Grown = tuple[Ints, Ints, Floats]  # the fields of a BoostedModel that have a line for each tree


@stored("boosted", "bins", "features", "cuts", "values")
@dataclass
class BoostedModel(Model):
    """Its scores are log-odds, less those of the training rows as a whole."""

    bins: Bins
    features: Ints  # (trees, levels): the question is whether this feature's bin ...
    cuts: Ints  # ... is above this one
    values: Floats  # (trees, leaves)

    def predict(self, queries: Queries) -> Prediction:
        sums = np.zeros(len(queries.X))
        add_trees(self.bins(queries.X).T, self.features, self.cuts, self.values, sums)
        return from_margins(sums)


class _Booster:
    """Grows trees on the rows `train`, and keeps the log-odds of all rows up to date."""

    def __init__(self, columns: np.ndarray, y: Bools, train: Ints, seed: list[int]) -> None:
        self.columns, self.y, self.train = columns, y, train.astype(np.uint32)
        self.sizes = columns.max(axis=1).astype(np.int64) + 1
        self.random = np.random.default_rng(seed)
        self.baseline = base_log_odds(y[train])
        self.log_odds: np.ndarray = np.full(len(y), self.baseline, np.float32)
        self.rounds: list[Grown] = []

    def grow(self, trees: int, depth: int, rate: float) -> None:
        width = len(self.columns)
        tried = int(np.clip(np.ceil(_SHARE_TRIED * width), 2, _MOST_TRIED))
        drawn = self.random.random((trees, depth, width)).argsort()[..., :tried].copy()
        features, cuts = np.zeros((2, trees, depth), np.int64)
        grown = features, cuts, np.zeros((trees, 2**depth))
        rows = self.columns, self.sizes, self.y, self.train, self.log_odds
        grow_trees(*rows, drawn, self.random.random(trees), rate, *grown)
        self.rounds.append(grown)


def pilot_log_odds(X: Floats, y: Bools, seed: int) -> Floats:
    """Of the rows that a short run was fitted on."""
    booster = _Booster(Bins.fit(X, _BINS)(X).T, y, np.arange(len(y)), [seed])
    booster.grow(**_PILOT)  # type: ignore[arg-type]
    return booster.log_odds.astype(float)


def fit_boosting(features: FeatureMaker) -> Validated:
    """The mean of a booster for each fold. They grow in step, while their joint loss falls.

    Under the scheme `time` no fold trains on the latest rows, so the model is one more booster.
    """
    training = features.training
    y, parts, bins = training.rows.is_positive, folds(training), Bins.fit(training.X, _BINS)
    binned, by_time = bins(training.X), training.rows.time is not None
    trains = [train for train, _ in parts] + [np.arange(len(y))] * by_time
    boosters = [
        _Booster(features.binned_in_fold(train, bins, binned).T, y, train, [training.seed, fold])
        for fold, train in enumerate(trains)
    ]
    rate = _RATE * float(np.clip(np.cbrt(len(y) / 20_000), 1, 5))

    least, length, best = np.inf, 0, np.empty(0)
    tested = np.concatenate([test for _, test in parts])
    with loop_of(_USUAL_ROUNDS) as loop:
        for rounds in range(1, _MOST_ROUNDS + 1):
            thread_map(lambda booster: booster.grow(_TREES_A_ROUND, _DEPTH, rate), boosters)
            held_out = np.hstack([boosters[i].log_odds[test] for i, (_, test) in enumerate(parts)])
            if (loss := log_loss(held_out, y[tested])) < least * (1 - _LEAST_GAIN):
                least, length, best = loss, rounds, held_out
            elif rounds >= length + _PATIENCE:
                break
            loop.steps = min(max(_USUAL_ROUNDS, 3 * rounds // 2), _MOST_ROUNDS)
            loop.step()

    used = boosters[-1:] if by_time else boosters
    grown = [trees for booster in used for trees in booster.rounds[:length]]
    asked, cuts, values = map(np.concatenate, zip(*grown, strict=True))
    scores = np.full((1, len(y)), np.nan)
    scores[0, tested] = best
    for booster, (_, test) in zip(boosters, parts, strict=False):
        scores[0, test] -= booster.baseline
    return Validated(BoostedModel(bins, asked, cuts, values / len(used)), scores)
