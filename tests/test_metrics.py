from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score, specificity_score
from sklearn import metrics

from imbalance_cli.errors import InputError
from imbalance_cli.metrics import Decisions, find_metric
from imbalance_cli.rows import Rows

SEEDS = st.integers(0, 2**32 - 1)


def label_oracles(average):
    options = {"average": average, "zero_division": 0}
    return {
        "F-measure": partial(metrics.f1_score, **options),
        "f2": partial(metrics.fbeta_score, beta=2, **options),
        "f0.5": partial(metrics.fbeta_score, beta=0.5, **options),
        "precision": partial(metrics.precision_score, **options),
        "recall": partial(metrics.recall_score, **options),
        "specificity": partial(specificity_score, average=average),
        "g-mean": geometric_mean_score,
        "mcc": metrics.matthews_corrcoef,
        "kappa": metrics.cohen_kappa_score,
        "balanced-accuracy": metrics.balanced_accuracy_score,
        "accuracy": metrics.accuracy_score,
    }


def rated(name, y, decisions, **more):
    rows = Rows(np.empty((len(y), 0)), y, classes=tuple("abcd"[: max(y) + 1]), **more)
    return find_metric(name).of(rows, decisions)


@settings(max_examples=25)
@given(SEEDS, st.integers(0, 6))
def test_two_classes(seed, cut):
    random = np.random.default_rng(seed)
    y, chances = 1 * (np.arange(40) < random.integers(1, 40)), random.integers(0, 6, 40) / 5
    decisions = Decisions(chances, 1 * (chances >= cut / 5), chances)
    for name, oracle in label_oracles("binary").items():
        assert rated(name, y, decisions) == pytest.approx(oracle(y, decisions.labels)), name
    for name, oracle in {
        "average-precision": metrics.average_precision_score,
        "roc-auc": metrics.roc_auc_score,
        "brier": metrics.brier_score_loss,
        "log-loss": metrics.log_loss,
    }.items():
        assert rated(name, y, decisions) == pytest.approx(oracle(y, chances)), name


@settings(max_examples=25)
@given(SEEDS)
def test_several_classes(seed):
    random, y = np.random.default_rng(seed), np.repeat(range(4), [30, 4, 9, 17])
    strengths = random.integers(1, 5, (60, 4)) + np.eye(4)[y]
    chances = strengths / strengths.sum(axis=1, keepdims=True)
    decisions = Decisions(chances, chances.argmax(axis=1), chances)
    for name, oracle in label_oracles("macro").items():
        assert rated(name, y, decisions) == pytest.approx(oracle(y, decisions.labels)), name
    each = [metrics.brier_score_loss(y == label, chances[:, label]) for label in range(4)]
    for name, expected in {
        "average-precision": metrics.average_precision_score(y, chances),
        "roc-auc": metrics.roc_auc_score(y, chances, multi_class="ovo"),
        "brier": sum(each),
        "log-loss": metrics.log_loss(y, chances),
    }.items():
        assert rated(name, y, decisions) == pytest.approx(expected), name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("precision@2", 0.5),
        ("recall@2", 1 / 3),
        ("precision@30%", 1.5 / 3),  # one of the two tied rows is a positive
        ("Recall @ 40 %", 2 / 3),
        ("precision@1%", 1),
        ("precision@500", 0.3),
    ],
)
def test_the_top_of_the_ranking(name, expected):
    y, scores = np.array([1, 0, 1, 0, 0, 0, 0, 0, 0, 1]), np.array([9, 8, 7, 7, 5, 4, 3, 2, 1, 0.0])
    assert rated(name, y, Decisions(scores, y)) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["precision@0", "recall@1.5", "recall@101%", "f1@5"])
def test_a_senseless_top_is_refused(name):
    with pytest.raises(InputError):
        find_metric(name)


def test_savings():
    y, alerts = np.array([1, 1, 0, 0]), np.array([1, 0, 1, 0])
    costs = {"missed": np.array([300.0, 900, 70, 80]), "alert": np.array([50.0, 50, 20, 50])}
    assert rated("savings", y, Decisions(alerts * 1.0, alerts), **costs) == 300 - 50 - 20
