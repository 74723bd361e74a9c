"""`auto`, and what it and `learned-gamma-knn` both promise."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import multivariate_t
from sklearn.metrics import f1_score, roc_auc_score

from imbalance_cli.column import Column
from imbalance_cli.config.schema import CV
from imbalance_cli.geometry.space import Queries
from imbalance_cli.geometry.whitening import whitening
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble import auto, validation
from imbalance_cli.methods.ensemble.auto import Auto
from imbalance_cli.methods.ensemble.ellipsoids import EllipsoidsModel
from imbalance_cli.methods.ensemble.features import FeatureMaker
from imbalance_cli.methods.ensemble.learned import LearnedGammaKNN
from imbalance_cli.metrics import find_metric
from imbalance_cli.rows import Rows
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
    scores, positive = predict(Auto(), Training(Rows(X, y)), Q)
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
        predict(classifier, Training(Rows(X, y), metric=find_metric(name)), Q)
        for name in ("f0.5", "f4")
    )
    np.testing.assert_array_equal(scores, same_scores)
    assert 0 < few.sum() < many.sum()


@both
def test_a_score_depends_on_neither_threads_nor_other_queries(classifier):
    X, y, _ = known_chances(150, 0)
    Q, *_ = known_chances(101, 1)
    with limited_to(1):
        together = classifier.fit(Training(Rows(X, y), seed=2**32 - 1), [{}], set()).predict(
            Queries(Q)
        )
    with limited_to(2):
        model = classifier.fit(Training(Rows(X, y), seed=2**32 - 1), [{}], set())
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
    _, positive = predict(classifier, Training(Rows(shape(X), y)), shape(Q), notes)
    np.testing.assert_array_equal(positive, y)
    assert ["a class has one row" in note for note in notes] == [True] * (positives == 1)


@both
def test_without_any_signal_f1_calls_every_row_positive(classifier):
    X, y = np.ones((30, 2)), np.arange(30) < 10
    _, positive = predict(classifier, Training(Rows(X, y)), X)
    assert positive.all()


@both
def test_several_classes_get_their_probabilities_and_the_rare_ones_their_due(classifier):
    random = np.random.default_rng(0)
    X = random.normal(size=(3600, 3))
    chances = softmax(2 * X + [3, 0, -1], axis=1)
    y = (random.random((len(X), 1)) > chances.cumsum(axis=1)).sum(axis=1)
    model = classifier.fit(Training(Rows(X[:600], y[:600], classes=tuple("abc"))), [{}], set())
    (scores,), (labels,) = model.predict(Queries(X[600:]))
    np.testing.assert_allclose(scores.sum(axis=1), 1)
    assert np.abs(scores - chances[600:]).mean() < 0.05
    ours, likeliest = (
        f1_score(y[600:], found, average="macro")
        for found in (labels, chances[600:].argmax(axis=1))
    )
    assert ours > likeliest - 0.03
    np.testing.assert_array_equal(model.predict(Queries(X[600:601])).scores[0], scores[:1])


@pytest.mark.parametrize("scheme", ["stratified", "group", "time"])
def test_every_member_is_validated_by_the_scheme(scheme):
    """Labels are noise, but shared by near-twins, so shuffled folds find them predictable."""
    random, groups = np.random.default_rng(0), np.arange(300.0) // 3
    X = random.normal(size=(100, 4)).repeat(3, axis=0) + 1e-3 * random.normal(size=(300, 4))
    y, leaks = groups % 4 == 0, scheme == "stratified"
    rows = Rows(X, y, **{} if leaks else {scheme: groups})
    members = auto.members(FeatureMaker(Training(rows, cv=CV(scheme))), by_distance=True)
    tested = ~np.isnan(members["boosting"].scores[0])
    best = max(roc_auc_score(y[tested], member.scores[0, tested]) for member in members.values())
    assert best > 0.95 if leaks else best < 0.7


@pytest.mark.parametrize("values", [20, 300, 1500])
def test_a_category_of_noise_looks_like_noise_to_every_member(values):
    """Over ten tables, chance moves the mean area by about 0.007."""
    columns, areas = (Column("a", "category"), Column("b", "category")), []
    for random in map(np.random.default_rng, range(10)):
        X, y = random.integers(values, size=(3000, 2)).astype(float), random.random(3000) < 0.1
        members = auto.members(FeatureMaker(Training(Rows(X, y, columns))), by_distance=False)
        areas.append([roc_auc_score(y, member.scores[0]) for member in members.values()])
    assert np.mean(areas, axis=0).max() < 0.525


def test_choosing_among_many_features_of_noise_raises_no_hopes(monkeypatch):
    monkeypatch.setattr(auto, "_SMALL", 0)
    X = np.random.default_rng(0).normal(size=(400, 600))
    scores, _ = predict(Auto(), Training(Rows(X[:200], np.arange(200) < 40)), X[200:])
    assert scores.std() < 0.06


def test_by_time_the_latest_rows_are_learned_from():
    """A new kind of positive appears only in the last block, on which no fold trains."""
    X, time = np.random.default_rng(0).normal(size=(1800, 2)), np.arange(1800.0)
    X[1600::4, 1] += 10
    y = (X[:, 0] > 1.3) | (X[:, 1] > 6)
    training = Training(Rows(X, y, time=time), cv=CV("time"))
    for name, member in auto.members(FeatureMaker(training), by_distance=False).items():
        ((usual, new),) = member.model.predict(Queries(np.array([[0, 0], [0, 10.0]]))).scores
        assert new > usual + 1, name


def test_by_time_the_probabilities_hold_though_the_final_models_see_a_sample(monkeypatch):
    """The sample keeps all positives, so it has more of them than any fold's rows."""
    monkeypatch.setattr(validation.sample, "__defaults__", (800,))
    monkeypatch.setattr(auto, "_SMALL", 0)
    X, y, chances = known_chances(5000, 0)
    training = Training(Rows(X[:3000], y[:3000], time=np.arange(3000.0)), cv=CV("time"))
    scores, _ = predict(Auto(), training, X[3000:])
    assert scores.mean() == pytest.approx(chances[3000:].mean(), rel=0.12)


def test_by_time_no_fold_learns_from_later_labels():
    """Each shop is good or bad for ever, but has just two rows, one in each half of the time."""
    random, shops = np.random.default_rng(0), np.tile(np.arange(450), 2)
    X = np.column_stack([shops, random.normal(size=900)])
    y, columns = (random.random(450) < 0.3)[shops], (Column("shop", "category"), Column("x"))
    training = Training(Rows(X, y, columns, time=np.arange(900.0)), cv=CV("time"))
    for name, member in auto.members(FeatureMaker(training), by_distance=True).items():
        assert roc_auc_score(y[150:450], member.scores[0, 150:450]) < 0.6, name


def test_late_labels_do_not_make_known_customers_look_clean(monkeypatch):
    monkeypatch.setattr(auto, "_SMALL", 0)
    X, y, _ = known_chances(5000, 0)
    X[:, 3], y[2200:3000] = np.random.default_rng(1).integers(300, size=5000), False
    columns, means = (*map(Column, "abc"), Column("customer", "category")), []
    for width in (3, 4):
        rows = Rows(X[:3000, :width], y[:3000], columns[:width], time=np.arange(3000.0))
        means.append(predict(Auto(), Training(rows, cv=CV("time")), X[3000:, :width])[0].mean())
    assert means[1] > 0.9 * means[0]
