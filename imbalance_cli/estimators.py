"""The project's classifiers as scikit-learn estimators. They run the code that `imbx run` runs.

All take any two labels. `pos_label` is by default the rarer one. A parameter given as a list is
tuned for `scoring` (one of imbx's metrics) on `cv` stratified folds, shuffled by `random_state`;
the chosen values are in `best_params_`. They do not scale features: put a scaler before them.
"""

import inspect
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.config.schema import CV, MethodSpec
from imbalance_cli.evaluation.nested import fit
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import TENTHS, Classifier, Params
from imbalance_cli.methods.external.wrapped import Wrapped, accepts_weights
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.metrics import find_metric
from imbalance_cli.rows import Rows
from imbalance_cli.threads import cores, limited_to


@dataclass(repr=False, eq=False, kw_only=True)
class _Estimator(ClassifierMixin, BaseEstimator):
    _method: ClassVar[str]

    pos_label: Any = None
    scoring: str = "f1"
    cv: int = 5
    random_state: Any = 0
    n_jobs: int | None = None  # threads; by default, all cores

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(y)
        self.classes_, counts = np.unique(y, return_counts=True)
        if len(counts) != 2:
            raise ValueError(
                f"Only binary classification is supported; y has {len(counts)} class(es)."
            )
        self.pos_label_ = self.classes_[int(counts[1] <= counts[0])]
        if self.pos_label is not None:
            if self.pos_label not in self.classes_.tolist():
                raise ValueError(f"pos_label={self.pos_label!r} is not in {self.classes_.tolist()}")
            self.pos_label_ = self.pos_label
        if not (isinstance(self.cv, int | np.integer) and self.cv >= 2):
            raise ValueError(f"cv must be a number of folds, 2 or more, not {self.cv!r}")

        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        metric, cv = find_metric(self.scoring), CV(inner_folds=int(self.cv), seed=int(seed))
        method = resolve(self._spec(), metric, classifier=self._classifier())
        problem = Problem(Rows(X, y == self.pos_label_), cv=cv, metric=metric)
        with self._threads(method.thread_safe):
            self.model_ = fit(problem, method, never_missing=True)
        self.best_params_, self.notes_ = self.model_.params, self.model_.notes
        return self

    def predict(self, X: Any) -> Any:
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def decision_function(self, X: Any) -> Floats:
        """The score's distance from the cut; as in scikit-learn, above 0 for `classes_[1]`."""
        X = self._rows(X)
        with self._threads():
            scores, positive, _ = self.model_.predict(Rows(X))
        margins = np.abs(scores - self.model_.boundary)
        second = positive == (self.pos_label_ == self.classes_[1])
        return np.where(second, 1, -1) * np.maximum(margins, np.finfo(float).tiny)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def _spec(self) -> MethodSpec:
        own = self.get_params(deep=False).keys() - inspect.signature(_Estimator).parameters
        values = {name: np.asarray(getattr(self, name)).tolist() for name in sorted(own)}
        tuned = {name: value for name, value in values.items() if isinstance(value, list)}
        fixed = {name: value for name, value in values.items() if name not in tuned}
        return MethodSpec(self._method, params=fixed, tune=tuned)

    def _classifier(self) -> Classifier | None:
        return None

    def _threads(self, allowed: bool = True) -> Any:
        jobs = self.n_jobs or -1
        return limited_to(max(1, jobs if jobs > 0 else cores() + 1 + jobs) if allowed else 1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@dataclass(repr=False, eq=False)
class _Neighbours(_Estimator):
    k: Any = 3
    _: KW_ONLY
    distance: Any = "euclidean"
    hubness: Any = "none"

    def predict_proba(self, X: Any) -> Floats:
        """The rule's score, in [0, 1], for each class. It ranks rows, but is not calibrated."""
        margins = self.decision_function(X)
        second = 0.5 + np.copysign(np.maximum(np.abs(margins), 2.0**-53), margins)
        return np.column_stack([1 - second, second])


class KNNClassifier(_Neighbours):
    """Majority of the k nearest; rows tied at the k-th distance share the remaining votes."""

    _method = "knn"


class WeightedKNNClassifier(_Neighbours):
    """wkNN: votes weighted by 1/distance."""

    _method = "wknn"


class DuplicatedKNNClassifier(_Neighbours):
    """DUP-kNN: each positive votes round(N/P) times."""

    _method = "dup-knn"


class ClassWeightedKNNClassifier(_Neighbours):
    """cwkNN: γkNN with γ = (P/N)^(1/d)."""

    _method = "cwknn"


class KRNNClassifier(_Neighbours):
    """kRNN: the positives' corrected share of the region around the k-th of them."""

    _method = "krnn"


@dataclass(repr=False, eq=False)
class GammaKNNClassifier(_Neighbours):
    """γkNN: distances to positives are multiplied by `gamma`, a number, a list or "exact"."""

    _method = "gamma-knn"
    gamma: Any = TENTHS


@dataclass(repr=False, eq=False)
class LMNNClassifier(_Neighbours):
    """k-NN after a learned linear map, `components_`. `mu` weighs pushing against pulling."""

    _method = "lmnn"
    mu: Any = 0.5
    max_iter: int = 50

    @property
    def n_iter_(self) -> int:
        return self.model_.model.iterations  # type: ignore[attr-defined]

    @property
    def components_(self) -> Floats:
        return self.model_.model.maps[0]  # type: ignore[attr-defined]


class LearnedGammaKNNClassifier(_Estimator):
    """γkNN with a learned metric, a smooth ratio of distances and an exact cut."""

    _method = "learned-gamma-knn"

    def neighbours(self, X: Any, count: int = 5) -> Ints:
        """The positions of the training rows behind each decision."""
        queries = Queries(self._rows(X))
        return self.model_.model.neighbours(queries, count)  # type: ignore[attr-defined]


class AutoClassifier(_Estimator):
    """The calibrated scores of several families, averaged and cut for `scoring`."""

    _method = "auto"


@dataclass(repr=False, eq=False)
class ConeClassifier(_Estimator):
    """`estimator` (a linear SVM if None), with the class weights that CONE finds for an F-beta."""

    _method = "cone+svm-linear"
    estimator: Any = None
    steps: int = 19

    def _spec(self) -> MethodSpec:
        params = {"steps": self.steps} | ({"C": 1.0} if self.estimator is None else {})
        return MethodSpec(self._method, params=params)

    def _classifier(self) -> Classifier | None:
        return None if self.estimator is None else _Given(self.estimator)


class _Given(Wrapped):
    thread_safe = False

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        self.takes_weights = accepts_weights(type(estimator))

    def make(self, params: Params, seed: int) -> Any:
        estimator = clone(self.estimator)
        unseeded = estimator.get_params().get("random_state", 0) is None
        return estimator.set_params(random_state=seed) if unseeded else estimator
