"""A paper's features, used together."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import imbalance_cli
from imbalance_cli.errors import InputError
from imbalance_cli.results.store import read_record, write_record

CV = {"folds": 2, "inner_folds": 2}
OURS = """
class Signs:
    def fit(self, X, y):
        pass
    def predict(self, X):
        return (X[:, 0] > 0).astype(int)
    def decision_function(self, X):
        return X[:, 0]
"""


def compared(imbx, *arguments):
    return json.loads(imbx("compare", *arguments, "--format", "json").stdout)


def test_a_sweep_runs_by_its_name(imbx, config):
    config({"name": "Mine", "method": "tree", "sweep": {"max_depth": [1, 2]}}, "tree", cv=CV)
    found = imbalance_cli.run("x.yaml", methods="Mine", jobs=1)
    assert set(found.method) == {"Mine (max_depth=1)", "Mine (max_depth=2)"}


def test_a_swept_estimator_is_named_as_a_call(config):
    tree = "sklearn.tree.DecisionTreeClassifier"
    values = [{"method": tree}, {"method": tree, "params": {"max_depth": 1}}]
    bag = "sklearn.ensemble.BaggingClassifier"
    config({"name": "Bag", "method": bag, "sweep": {"estimator": values}}, cv=CV)
    names = set(imbalance_cli.run("x.yaml", jobs=1).method)
    assert names == {
        f"Bag (estimator=DecisionTreeClassifier{end})" for end in ("", "(max_depth=1)")
    }


def test_a_pair_that_two_entries_give_runs_once(config):
    crossed = [
        {"strategies": [None, s], "classifiers": ["tree"]} for s in ("weighted", "threshold")
    ]
    found = imbalance_cli.run(config("tree", *crossed, cv=CV), jobs=1)
    assert list(found.method[::2]) == ["tree", "weighted+tree", "threshold+tree"]
    with pytest.raises(InputError, match="listed twice"):
        imbalance_cli.run(config(*crossed, {"method": "tree", "params": {"max_depth": 1}}))


def test_groups_ignore_spelling(imbx, config):
    methods = ["Random-Forest", "weighted+random_forest", "tree", "WEIGHTED+Tree"]
    imbx("run", config(*methods, cv=CV), "-j", "1")
    found = compared(imbx, "results/x", "--by", "classifier", "--control", "Weighted")
    assert {one["group"]: (one["control"], len(one["ranks"])) for one in found} == {
        "Random-Forest": ("weighted+random_forest", 2),
        "tree": ("WEIGHTED+Tree", 2),
    }


def test_each_swept_value_of_a_classifier_is_a_group(imbx, config):
    sweep = {"max_depth": [1], "min_samples_leaf": [5]}
    entry = {"strategies": ["none", "weighted"], "classifiers": ["tree"], "sweep": sweep}
    imbx("run", config(entry, cv=CV), "-j", "1")
    found = compared(imbx, "results/x", "--by", "classifier", "--control", "none")
    assert [one["control"] for one in found] == ["tree (max_depth=1)", "tree (min_samples_leaf=5)"]


@pytest.mark.parametrize(
    ("edited", "columns"),
    [
        (OURS + "\nclass Another: ...\n", ["ours"]),
        (OURS.replace("return X[:, 0]", "return -X[:, 0]"), ["ours", "ours (y)"]),
    ],
    ids=["same results", "same counts, other scores"],
)
def test_a_merge_doubles_a_column_only_if_its_results_differ(imbx, config, edited, columns):
    for name, code in (("x", OURS), ("y", edited)):
        Path("ours.py").write_text(code)
        entry = {"name": "ours", "method": "ours.py:Signs"}
        imbx("run", config(entry, file=f"{name}.yaml", cv=CV, metrics=["f1", "roc-auc"]), "-j", "1")
    assert list(compared(imbx, "results/x", "results/y")["means"]) == columns


def test_a_partial_run_names_every_version_that_made_the_record(imbx, config):
    imbx("run", config("tree", "weighted+tree", cv=CV), "-j", "1")
    file = Path("results/x/experiment.json")
    record = read_record(file.parent)
    record.manifest.versions["numpy"] = "1.0"
    write_record(record, file.parent, "")
    for _ in range(2):
        assert "mixes versions of numpy" in imbx("run", "x.yaml", "--methods", "tree").stderr
        assert json.loads(file.read_bytes())["versions"]["numpy"] == f"1.0/{np.__version__}"
    assert "mixes" not in imbx("run", "x.yaml", "--methods", "*").stderr
    assert json.loads(file.read_bytes())["versions"]["numpy"] == np.__version__


def test_one_dataset_is_compared_alone(imbx, config):
    imbx("run", config("tree", "weighted+tree", datasets=["wine", "glass"], cv=CV), "-j", "1")
    found = compared(imbx, "results/x", "--datasets", "*", "--dataset", "glass")
    assert found["datasets"] == ["glass"]


def test_seed_and_jobs_from_python(config):
    file = config("tree", cv=CV)
    plain = imbalance_cli.run(file, seed=3, jobs=1)
    assert plain.equals(imbalance_cli.run(file, seed=np.int64(3), jobs=-1))
    for bad in ({"seed": -1}, {"seed": 0.5}, {"jobs": -2}):
        with pytest.raises(InputError, match="whole number"):
            imbalance_cli.run(file, **bad)


def test_each_group_of_classes_has_its_own_latex_label(imbx, config):
    datasets = [{"name": "wine", "multiclass": True}]
    imbx("run", config("tree", "logistic", datasets=datasets, cv=CV), "-j", "1")
    shown = imbx(
        "table", "results/x", "--by", "classifier", "--show", "classes", "--format", "latex"
    )
    labels = re.findall(r"label\{tab:(.*?)\}", shown.stdout)
    assert labels == ["x-tree-wine-classes", "x-logistic-wine-classes"]
