import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from imbalance_cli.config.load import load_config
from imbalance_cli.evaluation.nested import fit
from imbalance_cli.methods.catalogue import CLASSIFIERS, STRATEGIES
from imbalance_cli.methods.strategies.samplers import Sampler
from imbalance_cli.model.file.saving import save_model
from imbalance_cli.model.saved import SavedModel
from imbalance_cli.runner.plan import make_plan

METHODS = [
    *CLASSIFIERS,
    *(
        f"{name}+{'gamma-knn' if isinstance(s, Sampler) else 'svm-linear'}"
        for name, s in STRATEGIES.items()
    ),
    "threshold+weighted+logistic",
    {
        "name": "exact",
        "method": "gamma-knn",
        "params": {"gamma": "exact", "hubness": "nicdm", "distance": "cosine"},
    },
    {"method": "sklearn.ensemble.ExtraTreesClassifier", "params": {"n_estimators": 5}},
]
OF_SEVERAL = ["knn", "gamma-knn", "krnn", "svm-rbf", "least-squares", "threshold+logistic", "auto"]
DECIDE_ALL = """
import pathlib, numpy
from imbalance_cli.model.file.saving import load_model
from imbalance_cli.rows import Rows
for path in pathlib.Path().glob("*.imbx"):
    scores, labels, _ = load_model(path).decide(Rows(numpy.load("X.npy")))
    numpy.savez(path.stem, scores=scores, labels=labels)
"""
OWN = """
import time

class Steady:
    def __init__(self, seconds=0):
        self.seconds = seconds
    def fit(self, X, y):
        time.sleep(self.seconds)
    def predict(self, X):
        return (X[:, 0] > 0.5).astype(int)
"""


@pytest.fixture
def claims(blobs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = blobs(rows=120, positives=30)
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(kind=np.resize(list("pqr"), 120))
    frame.loc[::9, "a"] = np.nan
    frame.insert(0, "id", [f"=C{i:03}" for i in range(120)])
    frame = frame.assign(fraud=np.where(y, "Yes", "No"))
    frame.to_csv("claims.csv", index=False)
    Path("own.py").write_text(OWN)
    return frame


def config(*methods, dataset="claims.csv", **more):
    Path("x.yaml").write_text(yaml.safe_dump({"dataset": dataset, "methods": methods} | more))
    return "x.yaml"


@pytest.mark.parametrize("several", [False, True], ids=["two classes", "several"])
def test_a_new_process_decides_as_the_model_in_memory(claims, several):
    methods = OF_SEVERAL if several else METHODS
    dataset = {
        "path": "claims.csv",
        "target": "kind" if several else "fraud",
        "multiclass": several,
    }
    steps = ["standard", {"pca": 4}, "unit-norm"]
    plan = make_plan(
        load_config(config(*methods, dataset=dataset, preprocess=steps, cv={"inner_folds": 2}))
    )
    (data,), expected = plan.datasets, []
    for number, method in enumerate(plan.methods):
        fitted = fit(data.problem, method)
        model = SavedModel(method.name, fitted, data.dataset.reading, {}, [], None)
        assert save_model(Path(f"{number}.imbx"), model) == [], method.name
        expected.append(fitted.predict(data.dataset.rows))
    np.save("X.npy", data.dataset.rows.X)
    subprocess.run([sys.executable, "-c", DECIDE_ALL], check=True)
    for number, (scores, labels, _) in enumerate(expected):
        found = np.load(f"{number}.npz")
        assert found["scores"].tolist() == scores.tolist(), methods[number]
        assert found["labels"].tolist() == labels.tolist(), methods[number]


@pytest.mark.parametrize("metric", ["f1", "brier"])
def test_fit_takes_the_best_whichever_way_the_metric_points(claims, imbx, metric):
    blind = {"name": "blind", "method": "knn", "params": {"k": 96}}
    config(blind, "logistic", blind | {"name": "blind too"}, metrics=[metric])
    said = imbx("fit", "x.yaml", "--model", "m", "-j", 1).stdout
    assert f"Best by cross-validation: logistic, with {metric} 0." in said


def test_a_named_method_stores_the_estimate_that_run_gives(claims, imbx):
    config("knn", "logistic", metrics=["f2", "roc-auc"])
    imbx("fit", "x.yaml", "--model", "m", "--method", "logistic", "-j", 1)
    stored = json.loads(imbx("inspect", "m", "--format", "json").stdout)["estimates"]
    imbx("run", "x.yaml", "--out", "other", "-j", 1)
    folds = pd.read_csv("other/x/folds.csv").query("method == 'logistic'")
    for estimate in stored[:2]:
        values = folds[estimate["metric"]]
        assert (estimate["mean"], estimate["std"]) == pytest.approx((values.mean(), values.std()))
    imbx("fit", "x.yaml", "--model", "m", "--method", "logistic", "--no-estimate", "-j", 1)
    assert "none was stored" in imbx("inspect", "m").stdout


def test_a_named_method_keeps_to_the_time_limit(claims, imbx):
    config({"name": "slow", "method": "own.py:Steady", "params": {"seconds": 60}}, time_limit=0.5)
    said = imbx("fit", "x.yaml", "--model", "m", "--method", "slow", "--no-estimate", status=1)
    assert "limit" in said.stderr
    assert not Path("m").exists()


def test_an_own_class_must_be_trusted_by_name(claims, imbx, imbx_process):
    fitted = imbx("fit", config("own.py:Steady", cv={"folds": 2}), "--model", "m", "-j", 1)
    assert "--trust own.py:Steady" in fitted.stderr
    with Path("own.py").open("a") as source:
        source.write("open('imported', 'w').close()")
    assert "--trust own.py:Steady" in imbx_process("predict", "m", "claims.csv", status=2).stderr
    assert not Path("imported").exists()
    printed = imbx_process("predict", "m", "claims.csv", "--trust", "own.py:Steady").stdout
    assert len(printed.splitlines()) == 121


def test_the_flags_that_fit_prints_are_enough(claims, imbx):
    Path("study").mkdir()
    Path("study/helper.py").write_text(OWN)
    Path("study/ours.py").write_text(
        "import helper\ndef make(): return helper.Steady()\n"
        "def hits(y_true, y_pred): return (y_true * y_pred).sum()"
    )
    config("ours.py:make", dataset="../claims.csv", metrics=["f1", "ours.py:hits"], cv={"folds": 2})
    said = imbx("fit", Path("x.yaml").rename("study/x.yaml"), "--model", "m", "-j", 1).stderr
    flags = said.rpartition("will need")[2].split()
    command = "evaluate", "m", "claims.csv", "--format", "json", *flags
    assert "--trust ours.py:hits" in imbx(*command).stderr
    report = json.loads(imbx(*command, "--trust", "study/ours.py:hits").stdout)
    assert report["metrics"]["ours.py:hits"]["value"] == report["tp"] > 0


def test_fit_overwrites_only_a_model_and_gives_the_same_file_again(claims, imbx):
    before = Path("claims.csv").read_bytes()
    refused = imbx("fit", config("knn"), "--model", "claims.csv", status=2)
    assert "is no imbx model" in refused.stderr
    assert Path("claims.csv").read_bytes() == before
    imbx("fit", "x.yaml", "--model", "m", "-j", 1)
    first = Path("m").read_bytes()
    imbx("fit", "x.yaml", "--model", "m", "-j", 1)
    assert Path("m").read_bytes() == first


def test_an_unwritable_folder_is_found_before_any_work(claims, imbx):
    Path("locked").mkdir(mode=0o500)
    if os.access("locked", os.W_OK):
        pytest.skip("this user may write anywhere")
    assert "locked" in imbx("fit", config("knn"), "--model", "locked/m", status=2).stderr
    assert not Path("results").exists()


def test_examples_are_copied_but_never_over_an_edited_file(imbx):
    imbx("examples")
    assert len(pd.read_csv("examples/claims.csv")) == 1200
    Path("examples/centroid.py").write_text("mine")
    assert "centroid.py" in imbx("examples", status=2).stderr
    assert Path("examples/centroid.py").read_text() == "mine"
