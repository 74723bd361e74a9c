"""The models inside `auto`, against naive versions and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import QuantileTransformer, StandardScaler

from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble import symmetric_trees
from imbalance_cli.methods.ensemble.additive import fit_additive
from imbalance_cli.methods.ensemble.bins import Bins
from imbalance_cli.methods.ensemble.boosting import fit_boosting
from imbalance_cli.methods.ensemble.features import FeatureMaker
from imbalance_cli.methods.ensemble.forest import fit_forest
from imbalance_cli.methods.ensemble.trees import TreesModel
from imbalance_cli.methods.ensemble.values_and_ranks import ValuesAndRanks
from imbalance_cli.rows import Rows


def interacting(rows, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 6))
    return X, random.random(rows) < expit(X[:, 0] + 2 * X[:, 1] * X[:, 2] - 3)


def chances(model, Q):
    return expit(model.predict(Queries(Q)).scores[0])


def test_a_boosted_tree_is_the_greedy_one_with_newtons_leaves():
    """Every row is wrong by so much that it is surely drawn."""
    random = np.random.default_rng(0)
    columns, y = random.integers(9, size=(4, 400), dtype=np.uint8), random.random(400) < 0.1
    start = np.where(y, -1, 1) * random.uniform(0, 2, 400)
    errors, curvatures = y - expit(start), expit(start) * expit(-start)

    def sums(leaves):
        return np.bincount(leaves, errors, 8), np.bincount(leaves, curvatures, 8) + 5

    def gain(leaves):
        return np.sum(sums(leaves)[0] ** 2 / sums(leaves)[1])

    leaves = np.zeros(400, int)
    for _ in range(3):
        leaves = max((2 * leaves + (bins > cut) for bins in columns for cut in range(8)), key=gain)
    log_odds, (features, cuts) = start.astype(np.float32), np.zeros((2, 1, 3), np.int64)
    rows = columns, np.full(4, 9), y, np.arange(400, dtype=np.uint32), log_odds
    every = np.tile(np.arange(4), (1, 3, 1))
    symmetric_trees.grow_trees(*rows, every, np.zeros(1), 0.5, features, cuts, np.zeros((1, 8)))
    np.testing.assert_allclose(log_odds - start, 0.5 * np.divide(*sums(leaves))[leaves], atol=1e-5)


def test_boosting_does_as_well_as_scikit_learns_and_knows_how_well():
    (X, y), (Q, truth) = interacting(5000, 0), interacting(20_000, 1)
    model, (held_out,) = fit_boosting(FeatureMaker(Training(Rows(X, y))))
    peer = HistGradientBoostingClassifier(early_stopping=True, random_state=0).fit(X, y)
    loss = log_loss(truth, expit(model.predict(Queries(Q)).scores[0] + logit(y.mean())))
    assert loss < log_loss(truth, peer.predict_proba(Q))
    assert log_loss(y, expit(held_out + logit(y.mean()))) == pytest.approx(loss, rel=0.08)
    for damage in ({"features": model.features + 6}, {"values": model.values[:, :5]}):
        with pytest.raises(ValueError, match="damaged"):
            chances(replace(model, **damage), Q)


def test_the_forest_agrees_with_scikit_learns_extra_trees():
    (X, y), (Q, _) = interacting(600, 0), interacting(1500, 1)
    model, importances = fit_forest(Training(Rows(X, y)), 300)
    peer = ExtraTreesClassifier(300, criterion="entropy", max_features=3, random_state=0).fit(X, y)
    assert np.abs(chances(model, Q) * 1.02 - 0.01 - peer.predict_proba(Q)[:, 1]).mean() < 0.02
    np.testing.assert_allclose(importances, peer.feature_importances_, atol=0.015)
    np.testing.assert_allclose(chances(model, X), np.where(y, 1.01, 0.01) / 1.02)


def test_plain_arrays_predict_as_the_tree_that_they_came_from():
    (X, y), (Q, _) = interacting(600, 0), interacting(1500, 1)
    peer = ExtraTreesClassifier(1, min_samples_leaf=4, random_state=0).fit(X, y)
    tree = peer.estimators_[0].tree_
    branches = np.column_stack([tree.feature, tree.children_left, tree.children_right])
    model = TreesModel(np.zeros(1, int), branches, tree.threshold, tree.value[:, 0, 1])
    np.testing.assert_allclose(chances(model, Q), (peer.predict_proba(Q)[:, 1] + 0.01) / 1.02)
    for damage in ([6, 0, 0], [0, 10**6, 0]):
        with pytest.raises(ValueError, match="damaged"):
            chances(replace(model, branches=branches + damage), Q)


def test_the_additive_model_finds_a_bend_a_line_and_a_mark():
    random = np.random.default_rng(0)
    X = np.column_stack(
        [random.uniform(-2, 2, (8000, 2)), random.random(8000) < 0.1, np.ones(8000)]
    )
    truth = np.abs(X[:, 0]) - X[:, 1] + 2 * X[:, 2] - 3
    model, (left_out,) = fit_additive(Training(Rows(X, random.random(8000) < expit(truth))))
    assert np.abs(logit(chances(model, X)) - truth).mean() < 0.15
    assert np.abs(left_out - truth).mean() < 0.15


def test_bins_are_even_and_keep_few_values_apart():
    random = np.random.default_rng(0)
    X = np.column_stack([random.lognormal(size=1000), 1.7e9 + random.integers(3, size=1000)])
    bins = Bins.fit(X, 10)(X)
    assert np.bincount(bins[:, 0]).tolist() == [100] * 10
    np.testing.assert_array_equal(bins[:, 1], X[:, 1] - 1.7e9)


def test_values_and_ranks(blobs):
    X, Q = (blobs(rows=300, seed=seed)[0].round() for seed in (0, 1))
    ranks = make_pipeline(QuantileTransformer(n_quantiles=200), StandardScaler())
    expected = make_union(StandardScaler(), ranks).fit(X).transform(Q)
    np.testing.assert_allclose(ValuesAndRanks.fit(X)(Q), expected, atol=1e-9)
