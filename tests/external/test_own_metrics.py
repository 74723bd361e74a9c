from pathlib import Path

import numpy as np
import pytest

from imbalance_cli.errors import InputError, WorkFailed
from imbalance_cli.methods.external.metric import load_metric
from imbalance_cli.metrics import Decisions
from imbalance_cli.rows import Rows

OWN = """
def cost(y, called):
    return 1000 * ((y == 1) & (called == 0)).sum() + called.sum()

def alerts(y_true, y_pred):
    return y_pred.sum()

alerts.greater_is_better = False

def both(y_true, y_pred, y_score, scale=1):
    return scale * y_score[y_pred == 1].min()

def broken(y_true, y_pred):
    return y_true[99]
"""


@pytest.fixture(autouse=True)
def own(tmp_path):
    (tmp_path / "own.py").write_text(OWN)


@pytest.mark.parametrize(
    ("name", "reads", "lower"),
    [
        ("own.py:cost", "labels", True),
        ("own.py:alerts", "labels", True),
        ("own.py:both", "scores", False),
        ("sklearn.metrics.cohen_kappa_score", "labels", False),
        ("sklearn.metrics:roc_auc_score", "scores", False),
        ("sklearn.metrics.hinge_loss", "scores", True),
        ("sklearn.metrics.log_loss", "probabilities", True),
        ("sklearn.metrics.brier_score_loss", "probabilities", True),
        ("sklearn.metrics.d2_log_loss_score", "probabilities", False),
        ("imblearn.metrics.geometric_mean_score", "labels", False),
        ("f0.5", "counts", False),
    ],
)
def test_what_it_reads_and_which_way_is_better(name, reads, lower, tmp_path):
    metric = load_metric(name, tmp_path)
    assert (metric.reads, metric.lower_is_better) == (reads, lower)


def test_own_metrics_are_recorded_and_tuned_for(data, run):
    same = {
        "sklearn.metrics.f1_score": "f1",
        "sklearn.metrics.roc_auc_score": "roc-auc",
        "sklearn.metrics.log_loss": "log-loss",
    }
    methods, metrics = {"m": "threshold+wknn"}, ["own.py:cost", *same, *same.values()]
    rows = run(methods, metrics=metrics)["m"]
    assert rows["own.py:cost"].tolist() == (1000 * rows.fn + rows.tp + rows.fp).tolist()
    assert not rows.fn.any()
    for theirs, ours in same.items():
        np.testing.assert_allclose(rows[theirs], rows[ours])
    Path("own.py").write_text(OWN.replace("1000 *", "0 *"))
    assert run(methods, metrics=metrics)["m"].fn.all()


def test_an_error_names_its_line(tmp_path):
    rows, decisions = Rows(np.zeros((2, 1)), [0, 1]), Decisions(np.zeros(2), np.zeros(2, int))
    with pytest.raises(WorkFailed, match=r"IndexError.*\(own.py, line 14\)"):
        load_metric("own.py:broken", tmp_path).of(rows, decisions)


@pytest.mark.parametrize(
    ("name", "message"),
    [("shutil.copy", "not a metric"), ("sklearn.metrics.fbeta_score", "needs beta")],
)
def test_refusals(name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_metric(name, tmp_path)
