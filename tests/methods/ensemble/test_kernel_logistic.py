import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble import kernel_logistic, logistic
from imbalance_cli.methods.ensemble.kernel_logistic import fit_kernel
from imbalance_cli.methods.ensemble.logistic import penalty_path
from imbalance_cli.methods.ensemble.values_and_ranks import ValuesAndRanks
from imbalance_cli.rows import Rows


def test_weights_and_left_out_scores_are_those_of_real_refits():
    random = np.random.default_rng(0)
    features = np.column_stack([random.normal(size=(120, 10)), np.full(120, 10.0)])
    y = random.random(120) < expit(features[:, 0] - 1)
    weights, left_out = next(penalty_path(features, y, [1]))
    oracle = LogisticRegression(C=1, fit_intercept=False, solver="newton-cholesky")
    np.testing.assert_allclose(weights, oracle.fit(features, y).coef_[0], atol=0.01)
    refits = cross_val_predict(oracle, features, y, cv=LeaveOneOut(), method="decision_function")
    assert np.abs(left_out - refits).mean() < 0.1 * np.abs(features @ weights - refits).mean()


def test_a_ring_is_learned_from_few_landmarks(monkeypatch):
    monkeypatch.setattr(kernel_logistic, "_QUERIES_AT_ONCE", 100)
    monkeypatch.setattr(kernel_logistic, "_LANDMARKS", 100)
    X = np.random.default_rng(0).normal(size=(1500, 2))
    y = np.abs(np.hypot(*X.T) - 1) < 0.15
    X = ValuesAndRanks.fit(X)(X)
    model, (scores,) = fit_kernel(Training(Rows(X[:900], y[:900])))
    assert roc_auc_score(y[:900], scores) > 0.98
    assert roc_auc_score(y[900:], model.predict(Queries(X[900:])).scores[0]) > 0.98


def test_rows_learned_by_heart_are_not_predicted_when_left_out():
    """Each row has a feature of its own, so the others say nothing of it at any penalty."""
    y = np.arange(60) < 12
    features = np.column_stack([np.eye(60), np.full(60, 10)]).astype(np.float32)
    weights = np.zeros(61, np.float32)
    for penalty in kernel_logistic._PENALTIES:
        weights, left_out = logistic._newton(features, y, penalty, weights)
        np.testing.assert_allclose(left_out, 10 * weights[-1], atol=0.3)
