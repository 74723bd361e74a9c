import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist

from imbalance_cli import KNNClassifier, LMNNClassifier
from imbalance_cli.methods.neighbours.lmnn import Loss


def naive_loss(X, y, L, mu, k):
    before, after = cdist(X, X), cdist(X @ L.T, X @ L.T, "sqeuclidean")
    total = 0
    for i in range(len(y)):
        own = np.flatnonzero(y == y[i])
        for j in own[np.argsort(before[i, own])][1 : k + 1]:
            hinges = np.maximum(0, 1 + after[i, j] - after[i, y != y[i]])
            total += (1 - mu) * after[i, j] + mu * (hinges**2).sum()
    return total


@pytest.mark.parametrize("positives", [2, 25])
@pytest.mark.parametrize("mu", [0.1, 1.0])
def test_loss_and_gradient(blobs, positives, mu):
    X, y = blobs(rows=90, features=4, positives=positives)
    loss, L = Loss(X, y == 1, 3), np.random.default_rng(0).normal(size=(4, 4)) / 2
    value, gradient = loss(L, mu)
    assert value == pytest.approx(naive_loss(X, y, L * loss.scale, mu, 3))
    numerical = approx_fprime(L.ravel(), lambda flat: loss(flat.reshape(4, 4), mu)[0], 1e-7)
    np.testing.assert_allclose(gradient.ravel(), numerical, rtol=1e-4, atol=1e-2)


def test_it_starts_with_a_mean_target_distance_of_one(blobs):
    X, y = blobs()
    loss = Loss(X, y == 1, 3)
    assert loss(np.eye(X.shape[1]), 0)[0] == pytest.approx(3 * len(y))


def test_it_learns_to_ignore_noise():
    random = np.random.default_rng(0)
    y = np.arange(400) % 4 == 0
    X = random.normal(size=(400, 6)) * [0.2, 5, 5, 5, 5, 5] + np.outer(y, [1, 0, 0, 0, 0, 0])
    assert KNNClassifier().fit(X[:300], y[:300]).score(X[300:], y[300:]) < 0.8
    assert LMNNClassifier().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.95


def test_the_loss_of_several_classes(blobs):
    X, y = blobs(rows=90)[0], np.arange(90) % 7 % 4
    loss, L = Loss(X, y, 3), np.random.default_rng(0).normal(size=(3, 3)) / 2
    assert loss(L, 0.5)[0] == pytest.approx(naive_loss(X, y, L * loss.scale, 0.5, 3))
