import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import f1_score

from imbalance_cli import GammaKNNClassifier
from imbalance_cli.geometry.space import Queries
from imbalance_cli.geometry.whitening import whitening
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble import learned, validation
from imbalance_cli.methods.ensemble.learned import SIZES, LearnedGammaKNN
from imbalance_cli.methods.ensemble.views import covariance
from imbalance_cli.rows import Rows


def buried_signal(rows, seed):
    """Two features decide the class, and eighteen are noise."""
    X = np.random.default_rng(seed).normal(size=(rows, 20))
    return X, np.hypot(X[:, 0] - 1, X[:, 1]) < 0.6


def fit(X, y):
    return LearnedGammaKNN().fit(Training(Rows(X, y)), [{}], set())


@pytest.fixture(scope="module")
def case():
    X, y = buried_signal(500, 0)
    return X, y, fit(X, y), *buried_signal(600, 1)


def distances_in_each_view(model, X, Q):
    rows, queries = model.values_and_ranks(X), model.values_and_ranks(Q)
    for columns, factors in model.mean_ratio.members[0].views:
        matrix = np.diag(factors) if factors.ndim == 1 else factors
        yield cdist(queries[:, columns] @ matrix, rows[:, columns] @ matrix)


def test_the_score_is_a_weighted_mean_of_distance_ratios(case):
    X, y, model, Q, _ = case
    ratios = []
    for distances in distances_in_each_view(model, X, Q):
        for size in SIZES:
            near, far = (np.sort(distances[:, side])[:, :size].mean(axis=1) for side in (y, ~y))
            ratios.append(far / (far + near))
    weights = model.mean_ratio.weights
    assert weights.min() > 0
    expected = np.average(ratios, axis=0, weights=weights)
    (scores,), (positive,) = model.predict(Queries(Q))
    np.testing.assert_allclose(scores, expected, atol=1e-7)
    np.testing.assert_array_equal(positive, model.gamma * (1 - expected) <= expected)


def test_neighbours_are_the_nearest_in_the_chief_view_after_gamma(case):
    X, y, model, Q, _ = case
    chief = model.mean_ratio.weights.reshape(-1, len(SIZES)).sum(axis=1).argmax()
    distances = list(distances_in_each_view(model, X, Q))[chief] * np.where(y, model.gamma, 1)
    np.testing.assert_array_equal(model.neighbours(Queries(Q), 7), distances.argsort()[:, :7])
    assert model.neighbours(Queries(Q[:2]), 10_000).shape == (2, len(X))


def test_neighbours_point_into_all_the_rows_when_only_a_sample_is_kept(case, monkeypatch):
    X, y, *_ = case
    few = validation.sample
    for module in (learned, validation):
        monkeypatch.setattr(module, "sample", lambda training, most=None: few(training, 150))
    model = fit(X, y)
    assert len(model.kept) == 150
    assert y[model.kept].sum() == y.sum()
    np.testing.assert_array_equal(model.neighbours(Queries(X[model.kept]), 1)[:, 0], model.kept)


def test_it_sees_through_noise_that_blinds_gamma_knn(case):
    X, y, model, Q, truth = case
    plain = GammaKNNClassifier(gamma="exact").fit(X, y).predict(Q)
    assert f1_score(truth, model.predict(Queries(Q)).labels[0]) > f1_score(truth, plain) + 0.3


def test_whitening_makes_a_cloud_round():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 3)) @ random.normal(size=(3, 3))
    round_cloud = X @ whitening(covariance(X), 0)
    np.testing.assert_allclose(np.cov(round_cloud.T, bias=True), np.eye(3), atol=1e-5)
