"""A classifier of your own: the class whose mean is nearer, with a γ as in γkNN."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class GammaCentroid(ClassifierMixin, BaseEstimator):
    def __init__(self, gamma=1.0):
        self.gamma = gamma

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])  # imbx always calls the positive class 1
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def decision_function(self, X):
        to_negative, to_positive = (np.linalg.norm(X - mean, axis=1) for mean in self.means_)
        return to_negative - self.gamma * to_positive

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)
