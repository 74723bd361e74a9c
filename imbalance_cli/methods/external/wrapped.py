"""Classifiers that follow scikit-learn's interface: the library's own, and the user's."""

import inspect
import pkgutil
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import (
    CLASS_WEIGHTS,
    Classifier,
    Model,
    Parameter,
    Params,
    Prediction,
    Training,
)
from imbalance_cli.stored import stored

CAPPED = "solver stopped at its iteration cap"


@stored("estimator", "estimator", "regresses")
@dataclass
class EstimatorModel(Model):
    estimator: Any
    regresses: bool = False

    @property
    def boundary(self) -> float:
        return 0.0 if self.regresses or hasattr(self.estimator, "decision_function") else 0.5

    def predict(self, queries: Queries) -> Prediction:
        def ask(method: str) -> Any:
            # A copy, since other methods share these rows and the estimator may write to them.
            return np.asarray(getattr(self.estimator, method)(queries.X.copy()), float)

        predicted = ask("predict").ravel()
        if hasattr(self.estimator, "decision_function"):
            scores = ask("decision_function").ravel()
        elif hasattr(self.estimator, "predict_proba"):
            scores = ask("predict_proba")[:, 1]
        else:
            scores = predicted
        if not len(predicted) == len(scores) == len(queries.X):
            raise ValueError(f"{len(predicted)} predictions for {len(queries.X)} rows")
        if not (self.regresses or np.isin(predicted, (0, 1)).all()):
            raise ValueError("predict must return the labels it was given, 0 and 1")
        return Prediction(np.clip(scores, -1e300, 1e300)[None], (predicted > 0)[None])


def accepts_weights(cls: Any) -> bool:
    in_fit = inspect.signature(cls.fit).parameters
    return "class_weight" in inspect.signature(cls).parameters or "sample_weight" in in_fit


class Wrapped(Classifier):
    """It is fitted on labels 0 and 1, or −1 and 1 if it is a regressor."""

    @abstractmethod
    def make(self, params: Params, seed: int) -> Any:
        """A new estimator."""

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        return self.fit_estimator(training, points, notes)

    def fit_estimator(
        self, training: Training, points: Sequence[Params], notes: set[str]
    ) -> EstimatorModel:
        from sklearn.base import RegressorMixin

        (params,) = (dict(point) for point in points)
        weights = params.pop(CLASS_WEIGHTS, None)
        estimator, y = self.make(params, training.seed), training.rows.y
        regresses = isinstance(estimator, RegressorMixin)
        arguments = {}
        if weights and "class_weight" in inspect.signature(type(estimator)).parameters:
            estimator.set_params(class_weight=dict(enumerate(weights)))
        elif weights:
            arguments["sample_weight"] = np.take(weights, y)
        estimator.fit(training.X.copy(), 2 * y - 1 if regresses else y.copy(), **arguments)
        cap, steps = getattr(estimator, "max_iter", None), getattr(estimator, "n_iter_", None)
        boosts = hasattr(estimator, "n_trees_per_iteration_")  # then max_iter is its size
        if not boosts and cap and steps is not None and np.max(steps) >= cap > 0:
            notes.add(CAPPED)
        return EstimatorModel(estimator, regresses)


class Library(Wrapped):
    """A built-in method that is one of scikit-learn's estimators, imported when it is fitted.

    `to_model` keeps only its numbers, so that a saved model outlives scikit-learn's versions.
    """

    takes_weights = True

    def __init__(
        self,
        path: str,
        summary: str,
        to_model: Callable[[Any, Floats], Model],
        reduction: Callable[..., Model] | None = None,
        **parameters: Parameter,
    ) -> None:
        self.path, self.summary, self.to_model, self.parameters = (
            path,
            summary,
            to_model,
            parameters,
        )
        self.reduction = reduction  # how it takes several classes, unless the estimator does

    def make(self, params: Params, seed: int) -> Any:
        return pkgutil.resolve_name(self.path)(**params)

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        if self.reduction and training.rows.several_classes:
            return self.reduction(self.fit, training, points, notes)
        return self.to_model(self.fit_estimator(training, points, notes).estimator, training.X)
