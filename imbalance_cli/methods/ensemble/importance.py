"""Which features matter, by how much a small forest of extra trees gains from each."""

from collections.abc import Callable

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble.forest import features_tried, fit_forest
from imbalance_cli.methods.ensemble.validation import part, sample

Measure = Callable[[Training], Floats]

MOST_FEATURES = 128  # for the models whose time grows with the square of their number
_TREES, _ROWS = 20, 2000  # a rough order is all that is needed


def by_own_forest(training: Training) -> Floats:
    return fit_forest(training, _TREES)[1]


def by_scikit_learn(training: Training) -> Floats:
    """Slower, and with other random draws: those of `learned-gamma-knn`'s recorded results."""
    from sklearn.ensemble import ExtraTreesClassifier

    tried = features_tried(training.X.shape[1])
    forest = ExtraTreesClassifier(
        _TREES, criterion="entropy", max_features=tried, random_state=training.seed
    )
    return forest.fit(training.X, training.rows.is_positive).feature_importances_


def important_features(training: Training, measure: Measure = by_own_forest) -> tuple[Ints, Floats]:
    """The features that matter most, and their importances, which average 1."""
    importances = measure(part(training, sample(training, _ROWS))) + 1e-9
    columns = np.sort(np.argsort(-importances, kind="stable")[:MOST_FEATURES])
    return columns, importances[columns] / importances[columns].mean()


def usable_features(training: Training) -> Ints:
    """All of them, or the most important where they are too many."""
    width = training.X.shape[1]
    return important_features(training)[0] if width > MOST_FEATURES else np.arange(width)
