import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from sklearn import metrics

from imbalance_cli.metrics import Counts, find_metric

ORACLES = {
    "F-measure": lambda y, p: metrics.f1_score(y, p, zero_division=0),
    "f2": lambda y, p: metrics.fbeta_score(y, p, beta=2, zero_division=0),
    "f0.5": lambda y, p: metrics.fbeta_score(y, p, beta=0.5, zero_division=0),
    "precision": lambda y, p: metrics.precision_score(y, p, zero_division=0),
    "recall": metrics.recall_score,
    "g-mean": geometric_mean_score,
    "mcc": metrics.matthews_corrcoef,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "accuracy": metrics.accuracy_score,
}


@given(st.integers(0, 2**32 - 1), st.integers(0, 6))
def test_metrics_equal_scikit_learns(seed, cut):
    random = np.random.default_rng(seed)
    y, scores = np.arange(40) < random.integers(1, 40), random.integers(0, 6, 40).astype(float)
    for name, oracle in ORACLES.items():
        found = find_metric(name).of_counts(Counts.of(y, scores >= cut))
        assert found == pytest.approx(oracle(y, scores >= cut)), name
    found = [find_metric(name).of_scores(y, scores) for name in ("average-precision", "roc-auc")]
    assert found == pytest.approx(
        [metrics.average_precision_score(y, scores), metrics.roc_auc_score(y, scores)]
    )
