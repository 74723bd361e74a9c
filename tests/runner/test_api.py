"""`imbalance_cli.run`, with DataFrames and objects."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.tree import DecisionTreeClassifier

import imbalance_cli

COUNTS = ["tp", "fp", "fn", "tn"]


@pytest.fixture
def frame(blobs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = blobs()
    return pd.DataFrame(X, columns=["a", "b", "c"]).assign(fraud=y == 1)


def test_a_dataframe_gives_what_its_file_does_and_stays_out_of_the_record(frame):
    frame.to_csv("file.csv", index=False)
    named = {"name": "named", "data": frame.iloc[:, ::-1], "target": "fraud", "positive": True}
    config = {"name": "x", "datasets": [frame, named, Path("file.csv")], "method": "gamma-knn"}
    found = imbalance_cli.run(config, out="results").set_index("dataset")[COUNTS]
    assert found.loc["data"].values.tolist() == found.loc["file"].values.tolist()
    assert found.loc["named"].values.tolist() == found.loc["file"].values.tolist()
    assert f"{frame.a[0]:.4f}"[:-1] not in Path("results/x/experiment.json").read_text()


def test_objects_give_what_their_names_do(frame):
    def missed(y_true, y_pred):
        return np.sum(y_true > y_pred)

    def run(tree, sampler, inner):
        bagging = {"method": "sklearn.ensemble.BaggingClassifier", "params": {"estimator": inner}}
        methods = [{"strategies": ["none", sampler], "classifiers": [tree]}, bagging]
        config = {"dataset": frame, "methods": methods, "metrics": ["f1", missed], "cv": 2}
        return imbalance_cli.run(config, jobs=1)

    stump = DecisionTreeClassifier(max_depth=1)
    by_object = run(stump, SMOTE(k_neighbors=2), stump)
    typed = {"method": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 1}}
    smote = {"method": "imblearn.over_sampling.SMOTE", "params": {"k_neighbors": np.int64(2)}}
    assert by_object[COUNTS].equals(run(typed, smote, typed)[COUNTS])
    assert by_object.method.unique()[1] == "SMOTE+DecisionTreeClassifier"
    assert by_object["missed()"].tolist() == by_object.fn.tolist()
    assert not hasattr(stump, "tree_")


def test_a_file_that_is_read_during_a_fit_recomputes_only_its_column(config, imbx):
    Path("ours.py").write_text(
        "from pathlib import Path\n"
        "class Cut:\n"
        "    def fit(self, X, y):\n"
        "        self.cut = float(Path(__file__).with_name('cut' + '.txt').read_text())\n"
        "    def predict(self, X):\n"
        "        return (X[:, 0] > self.cut).astype(int)\n"
    )

    def alerts_with(cut):
        Path("cut.txt").write_text(cut)
        shown = imbx("run", config("ours.py:Cut", "knn"), "-j", 1).stderr
        folds = pd.read_csv("results/x/folds.csv")[:5]
        return (folds.tp + folds.fp).sum(), shown.partition("Reusing ")[2].partition(" res")[0]

    assert alerts_with("99") == (0, "")
    assert alerts_with("99") == (0, "10 of 10")
    assert alerts_with("-99") == (178, "5 of 10")
