"""Fitting a model, and scoring each training row by a like model that has not seen it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction, Training
from imbalance_cli.preprocessing import Transform, transform
from imbalance_cli.rows import Rows
from imbalance_cli.splits.folds import Random, stratified
from imbalance_cli.splits.schemes import Parts, inner_splits
from imbalance_cli.stored import stored
from imbalance_cli.threads import thread_map

MOST_ROWS = 20_000  # for a model whose cost grows faster than its gain from more rows
_FOLDS = 5  # each model then sees four fifths of the rows, and so behaves like one that saw all
_ROWS_AT_ONCE = 16_384  # so that what is made of them stays in the processor's cache

Fit = Callable[[Training], Model]
Read = Callable[[Ints], Floats]  # the features of these rows
InFold = Callable[[Ints], Read]  # of features that are made from these training rows alone


class Validated(NamedTuple):
    model: Model
    scores: Floats  # (scores of the model, training rows), each made without that row's label


@stored("transformed", "steps", "model")
@dataclass
class Transformed(Model):
    """A model that reads the rows after some steps of its own."""

    steps: list[Transform]
    model: Model

    def predict(self, queries: Queries) -> Prediction:
        return self.model.predict(Queries(transform(self.steps, queries.X)))


def from_margins(margins: Floats) -> Prediction:
    return Prediction(np.atleast_2d(margins), np.atleast_2d(margins) >= 0)


def in_blocks(score: Callable[[slice], Floats], rows: int) -> Floats:
    """The scores of all the rows side by side, in bounded memory."""
    starts = range(0, max(rows, 1), _ROWS_AT_ONCE)
    return np.hstack(thread_map(lambda start: score(slice(start, start + _ROWS_AT_ONCE)), starts))


def _scores(model: Model, read: Read, rows: Ints) -> Floats:
    return in_blocks(lambda block: model.predict(Queries(read(rows[block]))).scores, len(rows))


def sample(training: Training, most: int = MOST_ROWS) -> Ints:
    """The positions of at most `most` rows. The rarer class may fill half of the places."""
    random, y = np.random.default_rng(training.seed), training.rows.is_positive
    rare, common = sorted((np.flatnonzero(y), np.flatnonzero(~y)), key=len)
    rare = random.permutation(rare)[: most // 2]
    return np.sort(np.append(rare, random.permutation(common)[: most - len(rare)]))


def part(training: Training, rows: Ints) -> Training:
    return Training(Rows(training.X[rows], training.rows.y[rows]), training.seed)


def with_features(training: Training, X: Floats) -> Training:
    return training.with_rows(training.rows.with_features(X))


def rows_are_independent(training: Training) -> bool:
    return training.rows.group is None and training.rows.time is None


def folds(training: Training) -> Parts:
    """By the config's scheme where it can be kept; failing that, shuffled; failing that, none."""
    rows, every = training.rows, np.arange(len(training.rows))
    if by_scheme := _scheme_folds(training):
        return by_scheme
    if (count := min(_FOLDS, rows.class_sizes.min())) < 2:
        return [(every, every)]
    fold_of = stratified(rows.y, count, Random(training.seed))
    return [(every[fold_of != fold], every[fold_of == fold]) for fold in range(count)]


def fold_notes(training: Training) -> list[str]:
    if training.rows.class_sizes.min() < 2:
        return ["a class has one row, so the weights and the cut were set on fitted rows"]
    if not (rows_are_independent(training) or _scheme_folds(training)):
        return ["the scheme allows no inner folds, so the weights and the cut used shuffled ones"]
    return []


def _scheme_folds(training: Training) -> Parts:
    if rows_are_independent(training):
        return []
    return inner_splits(training.rows, training.cv, training.seed)


def cross_fit(
    fit: Fit, training: Training, usable: Ints, in_fold: InFold | None = None
) -> tuple[list[Model], Floats]:
    """A model for each fold, fitted on the `usable` rows outside it; and every row's scores.

    A row that no fold tests, as the earliest are under the scheme `time`, gets NaN.
    """
    parts, y = folds(training), training.rows.y

    def run(fold: int) -> tuple[Model, Floats]:
        train, test = parts[fold]
        kept = train[np.isin(train, usable)]
        kept = kept if len(np.unique(y[kept])) > 1 else train
        read = in_fold(train) if in_fold else training.X.__getitem__
        model = fit(Training(Rows(read(kept), y[kept]), (training.seed + fold) % 2**32))
        return model, _scores(model, read, test)

    models, scores = zip(*thread_map(run, range(len(parts))), strict=True)
    in_order = np.full((len(scores[0]), len(y)), np.nan)
    in_order[:, np.concatenate([test for _, test in parts])] = np.hstack(scores)
    return list(models), in_order


def refitted(fit: Fit, training: Training, in_fold: InFold | None = None) -> Validated:
    """A model fitted on a sample of all the rows, with the scores of its like in the folds."""
    kept = sample(training)
    return Validated(fit(part(training, kept)), cross_fit(fit, training, kept, in_fold)[1])


def left_out(fit: Callable[[Training], Validated], training: Training) -> Validated:
    """For a `fit` that gives leave-one-out scores. Rows outside the sample need no such care."""
    kept = sample(training)
    unseen = np.delete(np.arange(len(training.rows)), kept)
    scores = np.empty((1, len(training.rows)))
    model, scores[:, kept] = fit(part(training, kept))
    scores[:, unseen] = _scores(model, training.X.__getitem__, unseen)
    return Validated(model, scores)
