"""Well-known classifiers of scikit-learn and imbalanced-learn, under short names.

The first members of an ensemble are the smaller ensemble, so one fit serves a grid of sizes.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from imbalance_cli.errors import InputError
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import (
    Count,
    Model,
    Parameter,
    Params,
    Prediction,
    Training,
)
from imbalance_cli.methods.external.own import OwnClassifier
from imbalance_cli.methods.external.plain_trees import BagOfVotes, Forest, WeightedVote
from imbalance_cli.methods.external.plugins import Origin
from imbalance_cli.methods.external.recipe import UNSET
from imbalance_cli.methods.external.wrapped import EstimatorModel

SIZE = "n_estimators"


class Baseline(OwnClassifier):
    """It is the class at `path`, with all its parameters. The catalogue's is not yet `loaded`."""

    size_name = SIZE  # in the class

    def __init__(self, path: str, summary: str, plain: Any = Forest, size: int = 0) -> None:
        self.path, self.summary, self.plain, self.size = path, summary, plain, size
        self.parameters = {SIZE: Parameter(size, Count, shared=True)} if size else {}

    def loaded(self, origin: Origin, values: Any) -> "Baseline":
        """A copy that has imported its class."""
        loaded = copy(self)
        OwnClassifier.__init__(loaded, self.path, origin, values)
        sizes = dict.fromkeys([SIZE, self.size_name], Parameter(UNSET, Count, shared=True))
        loaded.parameters = {**loaded.parameters, **(sizes if self.size else {})}
        loaded.thread_safe = loaded.references == [self.path]  # with no other class nested in it
        return loaded

    def make(self, params: Params, seed: int) -> Any:
        return super().make(self._at_size(params, self._size_of(params)), seed)

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        sizes = [self._size_of(point) for point in points]
        largest = self._at_size(points[0], max(sizes))
        try:
            model = self.fit_estimator(training, [largest], notes)
        except ValueError as error:
            if "worse than random" not in str(error):  # AdaBoost's way to give up
                raise
            notes.add("no boosting: the first tree was no better than chance")
            stump = TREE.loaded(Origin(), ()).fit_estimator(training, [{"max_depth": 1}], notes)
            return Forest.of(stump.estimator, [1] * len(sizes), stump.classes)
        if found := self.at_sizes(model, sizes):
            return found
        others = {
            n: self.fit_estimator(training, [self._at_size(largest, n)], notes)
            for n in {*sizes} - {max(sizes)}
        }
        return _OneForEachSize([others.get(n, model) for n in sizes]) if len(sizes) > 1 else model

    def at_sizes(self, model: EstimatorModel, sizes: list[int]) -> Model | None:
        """None if each size needs a fit of its own."""
        if not _has_plain_members(model.estimator, self.plain):
            return None
        found: Model = self.plain.of(model.estimator, sizes, model.classes)
        return found

    def _size_of(self, point: Params) -> int:
        given = [
            point[name] for name in {SIZE, self.size_name} if point.get(name, UNSET) is not UNSET
        ]
        if len(given) > 1:
            raise InputError(f"{SIZE} and {self.size_name} are one parameter; keep one")
        return int(given[0]) if given else self.size or 1

    def _at_size(self, point: Params, size: int) -> Params:
        return point | {SIZE: UNSET, self.size_name: size} if self.size else point


class Boosting(Baseline):
    """Its trees are not public, so the estimator itself is kept."""

    size_name = "max_iter"

    def at_sizes(self, model: EstimatorModel, sizes: list[int]) -> Model | None:
        return _Stages(model, sizes) if len(sizes) > 1 else model


def _has_plain_members(estimator: Any, plain: Any) -> bool:
    """Not so if the user gave it another `estimator` than scikit-learn's tree."""
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    if plain is BagOfVotes:
        first = estimator.estimators_[0][-1]
        return type(first) is AdaBoostClassifier and _has_plain_members(first, WeightedVote)
    return plain is Forest or type(estimator.estimators_[0]) is DecisionTreeClassifier


@dataclass
class _Stages(Model):
    """Only for tuning, like `_OneForEachSize`, so it is never stored."""

    model: EstimatorModel
    sizes: list[int]

    def predict(self, queries: Queries) -> Prediction:
        booster, kept = self.model.estimator, {}
        sizes = [min(size, booster.n_iter_) for size in self.sizes]  # it may have stopped early
        for size, stage in enumerate(booster.staged_decision_function(queries.X), 1):
            if size in sizes:
                kept[size] = stage.reshape(len(stage), -1)
        margins = np.array([kept[size] for size in sizes])
        if self.model.classes == 2:
            return Prediction(margins[..., 0], margins[..., 0] > 0)
        placed = np.full((*margins.shape[:2], self.model.classes), -np.inf)
        two = margins.shape[-1] == 1  # the training rows lack the other classes
        placed[..., booster.classes_] = np.dstack([0 * margins, margins]) if two else margins
        return Prediction.of_margins(placed)


@dataclass
class _OneForEachSize(Model):
    models: list[EstimatorModel]

    def predict(self, queries: Queries) -> Prediction:
        return Prediction.stacked(model.predict(queries) for model in self.models)


TREE = Baseline("sklearn.tree.DecisionTreeClassifier", "scikit-learn's DecisionTreeClassifier")
RANDOM_FOREST = Baseline(
    "sklearn.ensemble.RandomForestClassifier", "scikit-learn's RandomForestClassifier", size=100
)
EXTRA_TREES = Baseline(
    "sklearn.ensemble.ExtraTreesClassifier", "scikit-learn's ExtraTreesClassifier", size=100
)
BOOSTING = Boosting(
    "sklearn.ensemble.HistGradientBoostingClassifier",
    "scikit-learn's HistGradientBoostingClassifier",
    size=100,
)
RUSBOOST = Baseline(
    "imblearn.ensemble.RUSBoostClassifier",
    "imbalanced-learn's RUSBoostClassifier",
    WeightedVote,
    50,
)
EASY_ENSEMBLE = Baseline(
    "imblearn.ensemble.EasyEnsembleClassifier",
    "imbalanced-learn's EasyEnsembleClassifier",
    BagOfVotes,
    10,
)
BALANCED_FOREST = Baseline(
    "imblearn.ensemble.BalancedRandomForestClassifier",
    "imbalanced-learn's BalancedRandomForestClassifier",
    size=100,
)
