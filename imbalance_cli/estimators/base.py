"""What makes a method a scikit-learn estimator."""

import inspect
import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.config.schema import CV, MethodSpec
from imbalance_cli.errors import InputError
from imbalance_cli.evaluation.nested import fit
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.base import Classifier
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.metrics import Decisions, Metric, find_metric
from imbalance_cli.metrics.scorer import from_scorer
from imbalance_cli.rows import Rows
from imbalance_cli.threads import limited_to

_NEARLY_EVEN = 0.8  # rarer ÷ commoner; above it, a sampler or chance may have decided which


@dataclass(repr=False, eq=False, kw_only=True)
class Estimator(ClassifierMixin, BaseEstimator):
    _method: ClassVar[str]
    _several_classes: ClassVar[bool] = True

    pos_label: Any = None
    scoring: Any = "f1"
    cv: int = 5
    random_state: Any = 0
    n_jobs: int | None = None  # threads, counted as in scikit-learn

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        if (count := len(self.classes_)) < 2:
            raise ValueError("Two classes or more are needed; y has one class.")
        if count > 2 and not self._several_classes:
            raise ValueError(f"Only binary classification is supported; y has {count} classes.")
        if not (isinstance(self.cv, int | np.integer) and self.cv >= 2):
            raise ValueError(f"cv must be a number of folds, 2 or more, not {self.cv!r}")
        self.pos_label_ = self._positive(np.bincount(y)) if count == 2 else None
        y = 1 - y if self._reversed else y
        rows = Rows(X, y, classes=tuple(map(str, self._labels)))

        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        metric, cv = self._metric(rows), CV(inner_folds=int(self.cv), seed=int(seed))
        method = resolve(self._spec(), metric, classifier=self._classifier())
        with self._threads(method.thread_safe):
            self.model_ = fit(Problem(rows, cv=cv, metric=metric), method, never_missing=True)
        self.best_params_, self.notes_ = self.model_.params, self.model_.notes
        return self

    def predict(self, X: Any) -> Any:
        labels = self._decide(X).labels
        return self._labels[labels]

    def decision_function(self, X: Any) -> Floats:
        """Of two classes, the score's distance from the cut, above 0 for `classes_[1]`.

        Of several, each class's score, and 1 more for the class that is chosen.
        """
        scores, labels, _ = self._decide(X)
        if scores.ndim > 1:
            return scores + np.eye(len(self.classes_))[labels]
        margins = np.maximum(np.abs(scores - self.model_.boundary), np.finfo(float).tiny)
        return np.where(labels != self._reversed, margins, -margins)

    def _decide(self, X: Any) -> Decisions:
        rows = Rows(self._rows(X))
        with self._threads():
            return self.model_.predict(rows)

    @property
    def _reversed(self) -> bool:
        """Whether the positive is the first of two classes; to a method, it is the second."""
        return self.pos_label_ is not None and bool(self.pos_label_ == self.classes_[0])

    @property
    def _labels(self) -> Any:
        return self.classes_[::-1] if self._reversed else self.classes_

    def _positive(self, sizes: Ints) -> Any:
        labels = self.classes_.tolist()
        if self.pos_label is not None:
            if self.pos_label not in labels:
                raise ValueError(f"pos_label={self.pos_label!r} is not in {labels}")
            return self.pos_label
        if labels in ([0, 1], [-1, 1]):  # and so False and True
            return self.classes_[1]
        rarer = int(sizes[1] <= sizes[0])
        if sizes.min() > _NEARLY_EVEN * sizes.max():
            message = (
                f"The classes are nearly even, and {labels[rarer]!r} was taken as the positive"
            )
            warnings.warn(f"{message}; set pos_label.", UserWarning, stacklevel=3)
        return self.classes_[rarer]

    def _metric(self, rows: Rows) -> Metric:
        scoring = self.scoring
        if isinstance(scoring, str):
            try:
                metric = find_metric(scoring)
            except InputError:
                if scoring not in get_scorer_names():
                    raise
            else:
                needs_more = metric.needs_costs or type(metric) is Metric  # a time, or only a name
                if needs_more or (metric.two_classes_only and rows.several_classes):
                    raise ValueError(f"scoring={scoring!r} cannot be worked out from these labels")
                return metric
        return from_scorer(get_scorer(scoring), rows, self._labels)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def _spec(self) -> MethodSpec:
        own = self.get_params(deep=False).keys() - inspect.signature(Estimator).parameters
        values = {name: np.asarray(getattr(self, name)).tolist() for name in sorted(own)}
        tuned = {name: value for name, value in values.items() if isinstance(value, list)}
        fixed = {name: value for name, value in values.items() if name not in tuned}
        for name, value in fixed.items():  # a value for each class, under the class's name
            fixed[name] = (
                {str(c): v for c, v in value.items()} if isinstance(value, dict) else value
            )
        return MethodSpec(self._method, params=fixed, tune=tuned)

    def _classifier(self) -> Classifier | None:
        return None

    def _threads(self, allowed: bool = True) -> Any:
        return limited_to(effective_n_jobs(self.n_jobs) if allowed else 1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self._several_classes
        return tags
