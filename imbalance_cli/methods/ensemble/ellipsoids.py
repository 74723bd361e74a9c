"""A Student density for each class: the model for classes that are simply two clouds."""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction, Training
from imbalance_cli.methods.ensemble.importance import usable_features
from imbalance_cli.methods.ensemble.validation import from_margins
from imbalance_cli.methods.ensemble.views import View, apply_view, class_view, values_only
from imbalance_cli.stored import stored


@stored("ellipsoids", "views", "centres", "freedom")
@dataclass
class EllipsoidsModel(Model):
    """The log-ratio of two Student densities, one for each class, up to a constant."""

    views: list[View]  # negatives, then positives; each makes its class round
    centres: list[Floats]
    freedom: float = 5.0  # its degrees; few give heavy tails, so that outliers do not decide

    def predict(self, queries: Queries) -> Prediction:
        negative, positive = (
            np.square(apply_view(view, queries.X) - centre).sum(axis=1) + self.freedom
            for view, centre in zip(self.views, self.centres, strict=True)
        )
        return from_margins(np.log(negative / positive))


def fit_ellipsoids(training: Training) -> EllipsoidsModel:
    columns, y = usable_features(values_only(training)), training.rows.is_positive
    views = [class_view(training, columns, label) for label in (False, True)]
    classes = zip(views, (training.X[~y], training.X[y]), strict=True)
    return EllipsoidsModel(views, [apply_view(view, rows).mean(axis=0) for view, rows in classes])
