"""The parts of `auto` that are kept as plain arrays, against the estimators that they stand for."""

import numpy as np
from scipy.special import logit
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import QuantileTransformer, StandardScaler

from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.ensemble.describer import Describer
from imbalance_cli.methods.ensemble.trees import from_booster, from_forest


def test_trees(blobs):
    (X, y), (Q, _) = blobs(), blobs(seed=1)
    forest, booster = ExtraTreesClassifier(9).fit(X, y), HistGradientBoostingClassifier().fit(X, y)
    expected = logit((forest.predict_proba(Q)[:, 1] + 0.01) / 1.02)
    np.testing.assert_allclose(
        from_forest(forest).predict(Queries(Q)).scores[0], expected, atol=1e-9
    )
    expected = booster.decision_function(Q)
    np.testing.assert_allclose(from_booster(booster).predict(Queries(Q)).scores[0], expected)


def test_values_and_ranks(blobs):
    X, Q = (blobs(rows=300, seed=seed)[0].round() for seed in (0, 1))
    ranks = make_pipeline(QuantileTransformer(n_quantiles=200), StandardScaler())
    expected = make_union(StandardScaler(), ranks).fit(X).transform(Q)
    np.testing.assert_allclose(Describer.fit(X)(Q), expected, atol=1e-9)
