"""`auto`: several models, calibrated, weighed and cut on their scores of rows they did not see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Classifier, Model, Params, Prediction, Training
from imbalance_cli.methods.ensemble.additive import fit_additive
from imbalance_cli.methods.ensemble.bins import Bins
from imbalance_cli.methods.ensemble.boosting import fit_boosting
from imbalance_cli.methods.ensemble.deciding import clear_cut, fit_each_class
from imbalance_cli.methods.ensemble.ellipsoids import fit_ellipsoids
from imbalance_cli.methods.ensemble.features import FeatureMaker
from imbalance_cli.methods.ensemble.forest import fit_forest
from imbalance_cli.methods.ensemble.importance import MOST_FEATURES, by_own_forest
from imbalance_cli.methods.ensemble.kernel_logistic import fit_kernel
from imbalance_cli.methods.ensemble.keys import telling_keys
from imbalance_cli.methods.ensemble.learned import stack_ratios
from imbalance_cli.methods.ensemble.logistic import base_log_odds
from imbalance_cli.methods.ensemble.stacking import Sum, stack
from imbalance_cli.methods.ensemble.validation import (
    Fit,
    InFold,
    Read,
    Transformed,
    Validated,
    cross_fit,
    fold_notes,
    in_blocks,
    left_out,
    refitted,
    rows_are_independent,
    sample,
    with_features,
)
from imbalance_cli.methods.ensemble.values_and_ranks import ValuesAndRanks
from imbalance_cli.preprocessing import Transform
from imbalance_cli.stored import stored
from imbalance_cli.threads import loop_of

# The models that measure distances cost most. They added nothing with more rows, or more classes.
_SMALL = 5000
_STIFFNESS = 20  # it takes some hundreds of positives to move the weights far from equal
_TREES = 40  # in each fold's forest


def _mean_of_folds(fit: Fit, training: Training, in_fold: InFold | None) -> Validated:
    models, scores = cross_fit(fit, training, np.arange(len(training.rows)), in_fold)
    if training.rows.time is not None:  # no fold trains on the latest rows
        models = [models[-1], fit(training)]
    return Validated(Sum.mean(models), scores)


def _less_base_rate(fit: Fit) -> Fit:
    """Log-odds less those of the rows fitted on, so that the folds' and the final ones compare."""

    def fit_and_shift(training: Training) -> Model:
        y = training.rows.is_positive[sample(training)]
        return Sum([fit(training)], np.ones(1), -base_log_odds(y))

    return fit_and_shift


def _self_validated(
    fit: Callable[[Training], Validated], training: Training, width: int, in_fold: InFold | None
) -> Validated:
    """Leaving out one row proves nothing if its group stays in, or if it helped choose features."""
    if rows_are_independent(training) and width <= MOST_FEATURES:
        return left_out(fit, training)
    return refitted(_less_base_rate(lambda rows: fit(rows).model), training, in_fold)


def _after(step: Transform, member: Validated) -> Validated:
    return Validated(Transformed([step], member.model), member.scores)


def _forest(features: FeatureMaker) -> Validated:
    bins = Bins.fit(features.training.X, 256)  # as many as a byte holds, so nearly the ranks
    binned = with_features(features.training, bins(features.training.X))
    forests = _mean_of_folds(
        _less_base_rate(lambda rows: fit_forest(rows, _TREES)[0]),
        binned,
        lambda train: features.binned_in_fold(train, bins, binned.X).__getitem__,
    )
    return _after(bins, forests)


def _then(step: Transform, in_fold: InFold, train: Ints) -> Read:
    read = in_fold(train)
    return lambda rows: step(read(rows))


def _by_distance(training: Training, remade: InFold | None) -> dict[str, Validated]:
    step, width = ValuesAndRanks.fit(training.X), training.X.shape[1]
    described = with_features(training, step(training.X))
    in_fold = partial(_then, step, remade) if remade else None
    return {
        "neighbours": _after(step, stack_ratios(described, by_own_forest, in_fold)),
        "kernel": _after(step, _self_validated(fit_kernel, described, width, in_fold)),
        "ellipsoids": _after(step, _mean_of_folds(fit_ellipsoids, described, in_fold)),
    }


def members(features: FeatureMaker, by_distance: bool) -> dict[str, Validated]:
    training, found = features.training, {}
    # Smooth models cannot single out a key, so their folds need new rates only by time.
    in_fold = None if training.rows.time is None else features.in_fold
    with loop_of(2) as loop:  # boosting is about half of the work
        found["boosting"] = fit_boosting(features)
        loop.step()
        found["forest"] = _forest(features)
        found["additive"] = _self_validated(fit_additive, training, training.X.shape[1], in_fold)
    return found | (_by_distance(training, in_fold) if by_distance else {})


def _blend(training: Training, by_distance: bool) -> tuple[Transform, Validated]:
    """The features of a table with two classes, and the log-odds from them."""
    features = FeatureMaker(training, telling_keys(training))
    found = list(members(features, by_distance).values())
    return features.step, stack(found, training.rows.is_positive, _STIFFNESS)


@stored("auto", "describer", "log_odds", "cut")
@dataclass
class AutoModel(Model):
    """Its score is the chance of the positive class."""

    features: Transform
    log_odds: Model
    cut: float

    @property
    def boundary(self) -> float:
        return self.cut

    def predict(self, queries: Queries) -> Prediction:
        from scipy.special import expit

        def log_odds(block: slice) -> Floats:
            return self.log_odds.predict(Queries(self.features(queries.X[block]))).scores

        scores = expit(in_blocks(log_odds, len(queries.X)))
        return Prediction(scores, scores >= self.cut)


class Auto(Classifier):
    summary = "Boosting, a forest, an additive model and more, blended; no settings"
    reads_table = validates_itself = calibrated = True

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        from scipy.special import expit

        notes.update(fold_notes(training))
        with threadpool_limits(1):  # BLAS rounds differently with more
            if training.rows.several_classes:
                return fit_each_class(lambda two: _after(*_blend(two, by_distance=False)), training)
            features, (model, (log_odds,)) = _blend(training, len(training.rows) <= _SMALL)
        return AutoModel(features, model, float(expit(clear_cut(training, log_odds))))


AUTO = Auto()
