"""The project's classifiers as scikit-learn estimators. They run the code that `imbx run` runs.

All take any labels. Of two, `pos_label` is by default 1 or True, and otherwise the rarer.
A parameter given as a list is tuned for `scoring` (one of imbx's metrics, or a scikit-learn
scorer) on `cv` stratified folds, shuffled by `random_state`; the chosen values are in
`best_params_`. They do not scale features: put a scaler before them.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.estimators.base import Estimator
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import TENTHS, Classifier, Params
from imbalance_cli.methods.external.libraries import accepts_weights, last_step, settle
from imbalance_cli.methods.external.wrapped import Wrapped


@dataclass(repr=False, eq=False)
class _NeighbourEstimator(Estimator):
    k: Any = 3
    _: KW_ONLY
    distance: Any = "euclidean"
    hubness: Any = "none"

    def predict_proba(self, X: Any) -> Floats:
        """The rule's score, in [0, 1], for each class. It ranks rows, but is not calibrated."""
        check_is_fitted(self)
        if len(self.classes_) > 2:
            return self._decide(X).scores
        margins = self.decision_function(X)
        second = 0.5 + np.copysign(np.maximum(np.abs(margins), 2.0**-53), margins)
        return np.column_stack([1 - second, second])


class KNNClassifier(_NeighbourEstimator):
    """Majority of the k nearest; rows tied at the k-th distance share the remaining votes."""

    _method = "knn"


class WeightedKNNClassifier(_NeighbourEstimator):
    """wkNN: votes weighted by 1/distance."""

    _method = "wknn"


class DuplicatedKNNClassifier(_NeighbourEstimator):
    """DUP-kNN: each positive votes round(N/P) times."""

    _method = "dup-knn"


class ClassWeightedKNNClassifier(_NeighbourEstimator):
    """cwkNN: γkNN with γ = (P/N)^(1/d)."""

    _method = "cwknn"


class KRNNClassifier(_NeighbourEstimator):
    """kRNN: the positives' corrected share of the region around the k-th of them."""

    _method = "krnn"


@dataclass(repr=False, eq=False)
class GammaKNNClassifier(_NeighbourEstimator):
    """γkNN: distances to positives are multiplied by `gamma`, a number, a list or "exact".

    Of several classes it is the rarest one's γ, or a dictionary with one for each class.
    """

    _method = "gamma-knn"
    gamma: Any = TENTHS


@dataclass(repr=False, eq=False)
class LMNNClassifier(_NeighbourEstimator):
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


class LearnedGammaKNNClassifier(Estimator):
    """γkNN with a learned metric, a smooth ratio of distances and an exact cut."""

    _method = "learned-gamma-knn"

    def neighbours(self, X: Any, count: int = 5) -> Ints:
        """The positions of the training rows behind each decision, between two classes."""
        queries = Queries(self._rows(X))
        if len(self.classes_) > 2:
            raise ValueError("neighbours needs two classes, as each of several has its own metric")
        return self.model_.model.neighbours(queries, count)  # type: ignore[attr-defined]


class AutoClassifier(Estimator):
    """The calibrated scores of several families, averaged and cut for `scoring`."""

    _method = "auto"

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated. `predict` cuts them for `scoring`, so it may choose a less likely class."""
        chances = self._decide(X).scores
        if chances.ndim > 1:
            return chances
        return np.column_stack([chances, 1 - chances] if self._reversed else [1 - chances, chances])


@dataclass(repr=False, eq=False)
class ConeClassifier(Estimator):
    """`estimator` (a linear SVM if None), with the class weights that CONE finds for an F-beta."""

    _method = "cone+svm-linear"
    _several_classes = False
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
        self.takes_weights = accepts_weights(type(last_step(estimator)[1]))

    def make(self, params: Params, seed: int) -> Any:
        estimator = clone(self.estimator)
        settle(estimator, seed)
        return estimator
