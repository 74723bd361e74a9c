from pathlib import Path

import pytest

OWN = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from settings import COLUMN

print("loading")

class Above(ClassifierMixin, BaseEstimator):
    def __init__(self, level=0.0):
        self.level = level

    def fit(self, X, y):
        print("fitting")
        if self.level < 0:
            raise RuntimeError("no negative levels")
        X[:] = 0
        return self

    def predict(self, X):
        return (X[:, COLUMN] > self.level).astype(int)

class Halve:
    def fit_resample(self, X, y):
        return X[::2], y[::2]
"""


@pytest.fixture
def data(blobs, write_data, tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    (tmp_path / "settings.py").write_text("COLUMN = 0")
    X, y = blobs()
    write_data(X, y)
    return X, y


def test_an_own_classifier_is_tuned_and_its_error_fails_only_its_cells(data, experiment):
    X, y = data
    methods = [
        {"name": "tuned", "method": "own.py:Above", "tune": {"level": [0.8, 99]}},
        {"name": "broken", "method": "own.py:Above", "params": {"level": -1}},
        "own.py:Halve+knn",
        {"name": "sampled", "method": "own.py:Halve+own.Above", "params": {"level": -1}},
    ]
    folds = experiment(methods=methods, preprocess="none", status=1).set_index("method")
    assert folds.loc["tuned"].tp.sum() == y[X[:, 0] > 0.8].sum()
    assert folds.loc["own.py:Halve+knn"].tp.notna().all()
    assert set(folds.loc[["broken", "sampled"]].notes) == {
        "error: RuntimeError: no negative levels (own.py, line 15)"
    }
    assert "failed" in experiment.result.stdout
    assert "loading" not in experiment.result.stdout


@pytest.mark.parametrize(
    ("file", "old", "new"), [("own.py", "COLUMN]", "1]"), ("settings.py", "0", "1")]
)
def test_an_edited_plug_in_is_recomputed(data, experiment, file, old, new):
    X, y = data
    config = {"methods": ["knn", "own.py:Above"], "preprocess": "none"}
    experiment(**config)
    Path(file).write_text(Path(file).read_text().replace(old, new))
    folds = experiment(**config)
    assert "Reusing 5 of 10" in experiment.result.stderr
    assert folds[folds.method != "knn"].tp.sum() == y[X[:, 1] > 0].sum()


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("os.system", "not a classifier"),
        ("subprocess.Popen", "not a classifier"),
        ("own.py:Abov", "did you mean 'Above'"),
        ("own.py", "name the class"),
        ("missing.py:X", "no file"),
        ("own.py:Above+knn", "not a sampler"),
        ("threshold+own.py:Above", "decision_function or predict_proba"),
        ("weighted+own.py:Above", "no class weights"),
        ({"method": "own.py:Above", "params": {"levle": 1}}, "did you mean 'level'"),
    ],
)
def test_refusals(data, experiment, method, message):
    assert message in experiment(method=method, status=2)
