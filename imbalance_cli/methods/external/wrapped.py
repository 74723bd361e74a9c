"""Classifiers that follow scikit-learn's interface: the library's own, and the user's."""

import pickle
import pkgutil
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats, Ints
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
from imbalance_cli.methods.external import libraries
from imbalance_cli.methods.external.table import GAP, TableForm
from imbalance_cli.results.record import CAPPED
from imbalance_cli.stored import stored

_CLOSE = 1e-9  # of scores this close, the estimator itself says which wins
_HUGE = 1e300  # stands for an infinite score


@stored("estimator", "estimator", "regresses", "classes", "table")
@dataclass
class EstimatorModel(Model):
    estimator: Any
    regresses: bool = False
    classes: int = 2
    table: TableForm | None = None
    # What must surround a call of the estimator, during a run.
    running: Callable[[], AbstractContextManager] = field(default=nullcontext, init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """The user's classes can be found by name only while their code is `running`."""
        if self.running is nullcontext:
            return EstimatorModel, (self.estimator, self.regresses, self.classes, self.table)
        import cloudpickle

        with self.running():
            return _unpickled, (self.running, cloudpickle.dumps(replace(self)))

    @property
    def boundary(self) -> float:
        return 0.0 if self.regresses or hasattr(self.estimator, "decision_function") else 0.5

    def predict(self, queries: Queries) -> Prediction:
        with self.running():
            scores, labels = (self._of_two if self.classes == 2 else self._of_several)(queries.X)
        return Prediction(scores[None], labels[None])

    def _of_two(self, X: Floats) -> tuple[Any, Any]:
        if self.regresses:
            scores = self._ask("predict", X, 1)[:, 0]
            return scores, scores > 0
        if hasattr(self.estimator, "decision_function"):
            found = self._ask("decision_function", X, 1, 2)
            scores = found[:, 1] - found[:, 0] if found.shape[1] == 2 else found[:, 0]
        elif hasattr(self.estimator, "predict_proba"):
            scores = self._ask("predict_proba", X, 1, 2)[:, -1]
        else:
            labels = self._labels(X)
            return labels * 1.0, labels > 0
        return scores, self._labels(X, np.column_stack([0 * scores + self.boundary, scores])) > 0

    def _of_several(self, X: Floats) -> tuple[Floats, Ints]:
        # The training rows may lack a class.
        seen = np.asarray(getattr(self.estimator, "classes_", range(self.classes)), int)
        scores = np.zeros((len(X), self.classes))
        if hasattr(self.estimator, "predict_proba"):
            scores[:, seen] = self._ask("predict_proba", X, len(seen))
            scores[~scores.any(axis=1)] = 1
        elif hasattr(self.estimator, "decision_function"):
            margins = self._ask("decision_function", X, 1 if len(seen) == 2 else len(seen))
            margins = np.hstack([0 * margins, margins]) if len(seen) == 2 else margins
            scores[:, seen] = Prediction.of_margins(margins).scores
        else:
            labels = self._labels(X)
            return np.eye(self.classes)[labels], labels
        return Prediction.of_strengths(scores).scores, self._labels(X, scores)

    def _labels(self, X: Floats, scores: Floats | None = None) -> Ints:
        """What `predict` gives. Where the `scores` of the classes settle that, it is not asked."""
        labels, unsure = np.zeros(len(X), np.int64), np.ones(len(X), bool)
        if scores is not None and libraries.decides_by_score(self.estimator, self.classes):
            second, best = np.sort(scores, axis=1)[:, -2:].T
            labels, unsure = scores.argmax(axis=1), best - second < _CLOSE
        if unsure.any():
            predicted = self._ask("predict", X[unsure], 1)[:, 0]
            if not np.isin(predicted, np.arange(self.classes)).all():
                given = "0 and 1" if self.classes == 2 else f"0 to {self.classes - 1}"
                raise ValueError(f"predict must return the labels it was given, {given}")
            labels[unsure] = predicted
        return labels

    def _ask(self, method: str, X: Floats, *widths: int) -> Floats:
        """The answer as (rows, one of `widths`)."""
        limits = (
            {"thread_count": 1} if libraries.is_exactly_from(self.estimator, "catboost") else {}
        )
        answer = np.asarray(getattr(self.estimator, method)(_given(X, self.table), **limits), float)
        found = answer[:, None] if answer.ndim == 1 else answer
        if found.shape not in [(len(X), width) for width in widths]:
            raise ValueError(f"{method} returned the shape {answer.shape} for {len(X)} rows")
        if libraries.may_have_no_opinion(self.estimator):
            found = np.where(np.isnan(found), 1 / self.classes, found)
        return found.clip(-_HUGE, _HUGE)


def _unpickled(running: Callable[[], AbstractContextManager], data: bytes) -> EstimatorModel:
    with running():
        model: EstimatorModel = pickle.loads(data)
    model.running = running
    return model


def _given(X: Floats, table: TableForm | None) -> Any:
    """A copy, since other methods share these rows and the estimator may write to them."""
    return table.frame(X) if table else X.copy()


class Wrapped(Classifier):
    """It is fitted on the classes' positions, 0, 1 …; a regressor on −1 and 1."""

    @abstractmethod
    def make(self, params: Params, seed: int) -> Any:
        """A new estimator."""

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        return self.fit_estimator(training, points, notes)

    def fit_estimator(
        self, training: Training, points: Sequence[Params], notes: set[str]
    ) -> EstimatorModel:
        (params,) = (dict(point) for point in points)
        weights, y = params.pop(CLASS_WEIGHTS, None), training.rows.y
        estimator, arguments = self._weighted(params, training, weights)
        regresses = libraries.is_regressor(estimator)
        table = _table_for(estimator, training) if self.reads_table else None
        estimator.fit(_given(training.X, table), 2 * y - 1 if regresses else y.copy(), **arguments)
        if _was_capped(libraries.last_step(estimator)[1]):
            notes.add(CAPPED)
        return EstimatorModel(estimator, regresses, len(training.rows.classes), table)

    def _weighted(self, params: Params, training: Training, weights: Any) -> tuple[Any, Params]:
        """A new estimator and the arguments for its `fit`. One of the two holds any `weights`."""
        if weights is None:
            return self.make(params, training.seed), {}
        by_class = {label: weights[label] for label in np.unique(training.rows.y).tolist()}
        if "class_weight" in self.parameters:
            return self.make(params | {"class_weight": by_class}, training.seed), {}
        estimator = self.make(params, training.seed)
        prefix, last = libraries.last_step(estimator)
        if libraries.has_class_weight(type(last)):
            last.class_weight = by_class
            return estimator, {}
        return estimator, {f"{prefix}sample_weight": np.take(weights, training.rows.y)}


def _table_for(estimator: Any, training: Training) -> TableForm:
    parts = [estimator]
    if libraries.last_step(estimator)[1] is estimator:  # a pipeline may do its own encoding
        parts = list(libraries.estimators_within(estimator))
    plain_names = any(libraries.comes_from(part, "lightgbm", "xgboost") for part in parts)
    gap = GAP if any(libraries.comes_from(part, "catboost") for part in parts) else None
    table = TableForm.of(training.rows, plain_names, gap)
    for part in parts if table.categories else ():
        libraries.admit_categories(part, table.categories)
    return table


def _was_capped(estimator: Any) -> bool:
    if hasattr(estimator, "n_trees_per_iteration_"):  # it boosts, and max_iter is its size
        return False
    cap, steps = getattr(estimator, "max_iter", None), getattr(estimator, "n_iter_", None)
    return isinstance(cap, int) and steps is not None and bool(np.max(steps) >= cap > 0)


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
        self.path, self.summary = path, summary
        self.to_model, self.parameters = to_model, parameters
        self.reduction = reduction  # how it takes several classes, unless the estimator does

    def make(self, params: Params, seed: int) -> Any:
        return pkgutil.resolve_name(self.path)(**params)

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        if self.reduction and training.rows.several_classes:
            return self.reduction(self.fit, training, points, notes)
        return self.to_model(self.fit_estimator(training, points, notes).estimator, training.X)
