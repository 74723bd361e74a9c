import pickle

import numpy as np
import pandas as pd
import pytest

from imbalance_cli.config.schema import CV
from imbalance_cli.evaluation import shared_search
from imbalance_cli.geometry.shortlists import Shortlists
from imbalance_cli.rows import Rows
from imbalance_cli.runner.pools import local


@pytest.fixture
def answers(monkeypatch, write_data, blobs):
    """Lets a small table share its search; holds whether the lists answered each fold."""
    write_data(*blobs(rows=2500, features=8, positives=100))
    seen, nearest = [], Shortlists.nearest

    def watched(*arguments):
        seen.append(found := nearest(*arguments))
        return found

    monkeypatch.setattr(Shortlists, "nearest", watched)
    monkeypatch.setattr(shared_search, "_FEWEST_ROWS", 0)
    monkeypatch.setattr(local, "_ROWS_FOR_THREADS", 0)
    return seen


@pytest.mark.parametrize("preprocess", ["standard", "unit-norm", "none"])
def test_sharing_changes_no_result(experiment, answers, monkeypatch, preprocess):
    config = {"methods": ["gamma-knn", "wknn", "krnn"], "preprocess": preprocess}
    config["metrics"] = ["f1", "roc-auc"]
    shared = experiment("--fresh", **config)
    assert len(answers) == 30 and all(answers)
    monkeypatch.setattr(shared_search, "_FEWEST_ROWS", np.inf)
    pd.testing.assert_frame_equal(experiment("--fresh", **config), shared, check_exact=True)
    assert len(answers) == 30


@pytest.mark.parametrize(
    "config",
    [
        {"method": "knn"},
        {"method": "gamma-knn", "cv": {"scheme": "holdout"}},
        {"methods": [{"method": "gamma-knn", "params": {"distance": "manhattan"}}]},
    ],
)
def test_a_run_that_would_gain_nothing_does_not_share(experiment, answers, config):
    experiment(**config)
    assert not answers


def test_another_process_does_not_share():
    search = shared_search.SharedSearch(Rows(np.zeros((1, 1))), (), CV(), [])
    assert pickle.loads(pickle.dumps(search)) is None
