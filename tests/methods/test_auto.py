"""`auto`, and what it and `learned-gamma-knn` both promise."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import multivariate_t
from sklearn.metrics import f1_score

from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble.auto import Auto, EllipsoidsModel
from imbalance_cli.methods.ensemble.learned import LearnedGammaKNN
from imbalance_cli.methods.ensemble.views import whitening
from imbalance_cli.metrics import find_metric
from imbalance_cli.threads import limited_to

both = pytest.mark.parametrize("classifier", [Auto(), LearnedGammaKNN()], ids=["auto", "learned"])


def known_chances(rows, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    chances = expit(2 * X[:, 0] + 1.5 * X[:, 1] * X[:, 2] - 3)
    return X, random.random(rows) < chances, chances


def predict(classifier, training, Q, notes=None):
    model = classifier.fit(training, [{}], set() if notes is None else notes)
    (scores,), (positive,) = model.predict(Queries(Q))
    np.testing.assert_array_equal(positive, scores >= model.boundary)
    assert ((scores >= 0) & (scores <= 1)).all()
    return scores, positive


def test_auto_comes_near_the_true_chances_and_the_best_possible_f1():
    X, y, _ = known_chances(800, 0)
    Q, truth, chances = known_chances(4000, 1)
    scores, positive = predict(Auto(), Training(X, y), Q)
    assert np.abs(scores - chances).mean() < 0.05
    best = max(f1_score(truth, chances > cut) for cut in (0.2, 0.3, 0.4, 0.5))
    assert f1_score(truth, positive) > best - 0.05


def test_ellipsoids_rank_as_a_ratio_of_student_densities():
    Q = np.random.default_rng(0).normal(size=(50, 2))
    shapes, means = [np.array([[2, 1], [1, 1.0]]), np.diag([0.2, 3])], np.array([[0, 0], [1, 2.0]])
    views = [(np.arange(2), whitening(shape, 0)) for shape in shapes]
    centres = [mean @ matrix for mean, (_, matrix) in zip(means, views, strict=True)]
    negative, positive = (multivariate_t(means[i], shapes[i], df=5).logpdf(Q) for i in (0, 1))
    (scores,), _ = EllipsoidsModel(views, centres).predict(Queries(Q))
    assert np.corrcoef(scores, positive - negative)[0, 1] == pytest.approx(1)


@both
def test_the_metric_moves_the_cut_and_not_the_scores(classifier):
    X, y, _ = known_chances(200, 0)
    Q, *_ = known_chances(300, 1)
    (scores, few), (same_scores, many) = (
        predict(classifier, Training(X, y, metric=find_metric(name)), Q) for name in ("f0.5", "f4")
    )
    np.testing.assert_array_equal(scores, same_scores)
    assert 0 < few.sum() < many.sum()


@both
def test_a_score_depends_on_neither_threads_nor_other_queries(classifier):
    X, y, _ = known_chances(150, 0)
    Q, *_ = known_chances(101, 1)
    with limited_to(1):
        together = classifier.fit(Training(X, y, seed=2**32 - 1), [{}], set()).predict(Queries(Q))
    with limited_to(2):
        model = classifier.fit(Training(X, y, seed=2**32 - 1), [{}], set())
    apart = [model.predict(Queries(part)).scores for part in np.split(Q, [1, 4, 37])]
    np.testing.assert_array_equal(np.hstack(apart), together.scores)


@both
@pytest.mark.parametrize(
    ("rows", "positives", "shape"),
    [
        pytest.param(40, 1, lambda X: X, id="one positive"),
        pytest.param(40, 2, lambda X: X, id="two positives"),
        pytest.param(40, 38, lambda X: X, id="two negatives"),
        pytest.param(4, 2, lambda X: X, id="four rows"),
        pytest.param(40, 3, lambda X: X[:, :1], id="one feature"),
        pytest.param(40, 3, lambda X: np.hstack([X, X, 0 * X]), id="twin and constant columns"),
        pytest.param(40, 3, lambda X: np.tile(X, 100), id="more features than rows"),
        pytest.param(40, 3, lambda X: X * [1e-9, 1e12], id="wild scales"),
    ],
)
def test_far_apart_classes_are_told_apart(classifier, rows, positives, shape):
    y = np.arange(rows) < positives
    X, Q = np.random.default_rng(0).normal(size=(2, rows, 2)) + 30 * y[:, None]
    notes = set()
    _, positive = predict(classifier, Training(shape(X), y), shape(Q), notes)
    np.testing.assert_array_equal(positive, y)
    assert ["a class has one row" in note for note in notes] == [True] * (positives == 1)


@both
def test_without_any_signal_f1_calls_every_row_positive(classifier):
    X, y = np.ones((30, 2)), np.arange(30) < 10
    _, positive = predict(classifier, Training(X, y), X)
    assert positive.all()
