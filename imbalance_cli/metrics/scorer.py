"""A scikit-learn scorer as a metric, for the estimators' `scoring`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from imbalance_cli.metrics.base import Decisions, Metric
from imbalance_cli.rows import Rows


class _Answers(ClassifierMixin, BaseEstimator):
    """Stands in for a fitted classifier: it gives decisions already made, and notes which."""

    def __init__(self, labels: Any, decisions: Decisions) -> None:
        self.labels, self.decisions = labels, decisions  # `labels` are in the order of the rows' y
        self.order = np.argsort(labels)
        self.classes_ = labels[self.order]

    def predict(self, X: Any) -> Any:
        self.read_ = "labels"
        return self.labels[self.decisions.labels]

    def decision_function(self, X: Any) -> Any:
        self.read_, scores = "scores", self.decisions.scores
        return scores if scores.ndim > 1 or self.order[1] == 1 else -scores

    def predict_proba(self, X: Any) -> Any:
        self.read_, chances = "probabilities", self.decisions.probabilities
        assert chances is not None
        return (
            chances if chances.ndim > 1 else np.column_stack([1 - chances, chances])[:, self.order]
        )


@dataclass(frozen=True, eq=False)
class ScorerMetric(Metric):
    scorer: Any = field(repr=False)
    labels: Any = field(repr=False)

    def of(self, rows: Rows, decisions: Decisions) -> float:
        return float(self.scorer(_Answers(self.labels, decisions), rows.X, self.labels[rows.y]))


def from_scorer(scorer: Any, rows: Rows, labels: Any) -> Metric:
    """One call, on perfect answers, shows what the scorer reads."""
    perfect = np.eye(len(labels))[rows.y] if rows.several_classes else rows.y.astype(float)
    answers = _Answers(labels, Decisions(perfect, rows.y, perfect))
    scorer(answers, rows.X, labels[rows.y])
    return ScorerMetric(repr(scorer), answers.read_, scorer, labels)  # type: ignore[arg-type]
