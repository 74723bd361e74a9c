"""γkNN as a vectorised scikit-learn estimator. Label 2 marks a synthetic positive."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import NearestNeighbors

TENTHS = [step / 10 for step in range(1, 11)]
TWENTY_TENTHS = [step / 10 for step in range(1, 21)]


def nearest(rows, queries, k=3):
    distances = np.full((len(queries), k), np.inf)
    if count := min(k, len(rows)):
        distances[:, :count] = NearestNeighbors(n_neighbors=count).fit(rows).kneighbors(queries)[0]
    return distances


class GammaKNN(ClassifierMixin, BaseEstimator):
    """With `gamma=None` it is cwkNN."""

    def __init__(self, gamma=1.0, gamma_synthetic=1.0):
        self.gamma, self.gamma_synthetic = gamma, gamma_synthetic

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        self.rows_ = [X[y == label] for label in range(3)]
        self.gamma_ = self.gamma or (np.sum(y == 1) / np.sum(y == 0)) ** (1 / X.shape[1])
        return self

    def predict(self, X):
        negative, real, synthetic = (nearest(rows, X) for rows in self.rows_)
        positive = np.sort(np.hstack([self.gamma_ * real, self.gamma_synthetic * synthetic]))
        return (positive[:, 1] <= negative[:, 1]).astype(int)
