"""Patterns, given partitions, variants, crossed methods, sweeps and partial runs."""

import gzip
import json
from hashlib import md5
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

COUNTS = ["tn", "fp", "fn", "tp"]


def manifest():
    return json.loads(Path("results/x/experiment.json").read_bytes())


def counts_of_3nn(train, test):
    encoding = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), [c for c in train if c == "colour"]),
        remainder=StandardScaler(),
    )
    model = make_pipeline(encoding, KNeighborsClassifier(3))
    model.fit(train.drop(columns="label"), train.label)
    return confusion_matrix(test.label, model.predict(test.drop(columns="label"))).ravel().tolist()


@pytest.fixture
def table(blobs):
    def make(seed=0, **options):
        X, y = blobs(seed=seed, **options)
        return pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=y)

    return make


def write_pairs(stem, pairs):
    Path(stem).parent.mkdir(parents=True, exist_ok=True)
    for number, (train, test) in enumerate(pairs, 1):
        train.to_csv(f"{stem}-{len(pairs)}-{number}tra.csv", index=False)
        test.to_csv(f"{stem}-{len(pairs)}-{number}tst.csv", index=False)


def folds_of(frame, count):
    parts = StratifiedKFold(count, shuffle=True, random_state=7).split(frame, frame.label)
    return [(frame.iloc[a].sample(frac=1, random_state=0), frame.iloc[b]) for a, b in parts]


def test_given_partitions_agree_with_a_scikit_learn_loop(table, experiment):
    pairs = {"one": folds_of(table(0), 10), "two": folds_of(table(1), 3)}
    for name, folds in pairs.items():
        write_pairs(f"keel/{name}", folds)
    found = experiment(dataset={"train": "keel/*tra.csv", "test": "keel/*tst.csv"}, method="3-NN")
    for name, folds in pairs.items():
        expected = [counts_of_3nn(*pair) for pair in folds]
        assert found[found.dataset == name][COUNTS].values.tolist() == expected
    assert [(d["rows"], d["given_splits"]) for d in manifest()["datasets"]] == [(200, True)] * 2


def test_pairs_may_hold_other_rows_and_other_categories(table, experiment):
    def coloured(seed, colours):
        frame = table(seed)
        frame.insert(0, "colour", np.random.default_rng(seed).choice(colours, len(frame)))
        return frame

    pairs = [
        (coloured(0, ["red", "tan"]), coloured(1, ["red", "tan"])),
        (coloured(2, ["blue", "red", "sand"]), coloured(3, ["blue", "red", "sand"])),
    ]
    write_pairs("p", pairs)
    found = experiment(dataset={"train": "*tra.csv", "test": "*tst.csv"}, method="3-NN")
    assert found[COUNTS].values.tolist() == [counts_of_3nn(*pair) for pair in pairs]


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        ("*tra.csv", "*1tst.csv", "`train:` has 2 files and `test:` has 1"),
        ("*tra.csv", "*tra.csv", "under both"),
        ("*tra.csv", "*.dat", "no file matches *.dat"),
        ("*1tra.csv", "negatives.csv", "negatives.csv has no row of the class '1'"),
        (["p-2-1tra.csv", "narrow.csv"], ["p-2-1tst.csv", "narrow2.csv"], "has other columns"),
    ],
)
def test_partitions_that_do_not_fit_are_refused(table, experiment, train, test, message):
    write_pairs("p", folds_of(table(), 2))
    table(1).query("label == 0").to_csv("negatives.csv", index=False)
    for seed, name in enumerate(["narrow.csv", "narrow2.csv"]):
        table(seed).drop(columns="a").to_csv(name, index=False)
    assert message in experiment(dataset={"train": train, "test": test}, method="knn", status=2)


def test_a_pattern_gives_a_dataset_for_each_two_class_file(table, experiment):
    Path("sets").mkdir()
    for number in (10, 2):
        table(number).to_csv(f"sets/d{number}.csv", index=False)
    table().assign(label=np.arange(200) % 3).to_csv("sets/three.csv", index=False)
    assert experiment(dataset="sets/*.csv", method="knn").dataset.unique().tolist() == ["d2", "d10"]
    assert "passed over 1 with more than two labels ('three')" in experiment.result.stderr
    found = experiment(dataset={"path": "sets/*.csv", "multiclass": True}, method="knn")
    assert found.dataset.nunique() == 3


def test_files_of_one_name_are_told_apart_and_brackets_are_no_pattern(table, experiment):
    for folder in ("sets/a", "sets/b"):
        Path(folder).mkdir(parents=True)
        table().to_csv(f"{folder}/data.csv", index=False)
    table().to_csv("data[1].csv", index=False)
    found = experiment(dataset=["sets/**/*.csv", "data[1].csv"], method="knn")
    assert found.dataset.unique().tolist() == ["a/data", "b/data", "data[1]"]


def test_holdout_agrees_with_scikit_learn(table, experiment):
    (frame := table()).to_csv("data.csv", index=False)
    found = experiment(method="3-NN", cv={"scheme": "holdout", "test_share": 0.25, "repeats": 3})
    parts = StratifiedShuffleSplit(3, test_size=0.25, random_state=0).split(frame, frame.label)
    expected = [counts_of_3nn(frame.iloc[train], frame.iloc[test]) for train, test in parts]
    assert found[COUNTS].values.tolist() == expected


@pytest.mark.filterwarnings("ignore:A network error")
def test_openml_is_read_from_a_prepared_cache(table, experiment, monkeypatch):
    frame = table().replace({"label": {0: "no", 1: "yes"}})
    arff = "@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in "abc")
    arff += "@attribute label {no,yes}\n@data\n" + frame.to_csv(header=False, index=False)
    features = [
        {"index": str(i), "name": name, "data_type": "nominal" if i == 3 else "numeric"}
        | {"is_target": str(i == 3).lower(), "is_ignore": "false", "is_row_identifier": "false"}
        | {"number_of_missing_values": "0"}
        for i, name in enumerate(frame)
    ]
    description = {"id": "7", "name": "made-up", "version": "1", "status": "active", "file_id": "7"}
    description |= {
        "format": "ARFF",
        "description": "",
        "md5_checksum": md5(arff.encode()).hexdigest(),
    }
    description |= {"url": "https://www.openml.org/data/v1/download/7"}
    answers = {
        "api/v1/json/data/7": json.dumps({"data_set_description": description}),
        "api/v1/json/data/features/7": json.dumps({"data_features": {"feature": features}}),
        "api/v1/json/data/qualities/7": json.dumps({"data_qualities": {"quality": []}}),
        "data/v1/download/7": arff,
    }
    for address, text in answers.items():
        path = Path("home/openml/openml.org", f"{address}.gz")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()))
    monkeypatch.setenv("SCIKIT_LEARN_DATA", "home")

    def offline(*arguments, **options):
        raise OSError("offline")

    monkeypatch.setattr("socket.getaddrinfo", offline)
    monkeypatch.setattr("socket.create_connection", offline)
    frame.to_csv("data.csv", index=False)
    found = experiment(dataset=["openml:7", "data.csv"], method="3-NN").set_index("dataset")
    assert (
        found.loc["openml:7", COUNTS].values.tolist() == found.loc["data", COUNTS].values.tolist()
    )
    assert "openml:8 could not be fetched" in experiment(dataset="openml:8", method="knn", status=2)


def test_variants_change_only_the_training_rows(experiment):
    harder = {"name": "pima", "imbalance": [10, 40], "label_noise": [0, 0.3]}
    found = dict(list(experiment(dataset=["pima", harder], method="3-NN").groupby("dataset")))
    plain = found.pop("pima")
    assert len(found) == 4
    for name, folds in found.items():
        assert (folds.tp + folds.fn).tolist() == (plain.tp + plain.fn).tolist()
        same = folds[COUNTS].values.tolist() == plain[COUNTS].values.tolist()
        assert same == (name == "pima (label_noise=0)")
    assert manifest()["datasets"][1]["training_rows"] == 400 + 40
    assert manifest()["datasets"][1]["variant"] == {
        "of": "pima",
        "parameter": "imbalance",
        "value": 10,
    }


def test_crossing_and_sweeps_equal_their_plain_lists(experiment):
    half = {"name": "half", "method": "smote", "params": {"ratio": 0.5}}
    short = experiment(
        dataset="glass",
        methods=[
            {"strategies": ["none", half], "classifiers": ["1-NN", "5-NN"]},
            {"method": "gamma-knn", "sweep": {"gamma": {"from": 0.5, "to": 1, "step": 0.5}}},
        ],
    )
    described = [(m.get("strategy"), m["classifier"]) for m in manifest()["methods"]]
    assert described[:4] == [(None, "1-NN"), ("half", "1-NN"), (None, "5-NN"), ("half", "5-NN")]
    plain = [
        method
        for k in ("1-NN", "5-NN")
        for method in (k, half | {"name": f"half+{k}", "method": f"smote+{k}"})
    ] + [
        {"name": f"gamma-knn (gamma={gamma})", "method": "gamma-knn", "params": {"gamma": gamma}}
        for gamma in (0.5, 1.0)
    ]
    assert experiment("--fresh", dataset="glass", methods=plain).equals(short)


def test_a_strategys_parameter_skips_the_pairs_without_it(experiment):
    crossed = {
        "strategies": ["none", "smote"],
        "classifiers": "knn",
        "params": {"ratio": 1, "k": 7},
    }
    experiment(dataset="wine", method=crossed)
    assert [m["params"] for m in manifest()["methods"]] == [{"k": 7}, {"k": 7, "ratio": 1}]
    misspelt = crossed | {"params": {"ration": 1}}
    assert "unknown parameter 'ration'" in experiment(dataset="wine", method=misspelt, status=2)


def test_a_strategys_own_parameters_never_reach_the_classifier(experiment):
    Path("ours.py").write_text(
        "class Needy:\n"
        "    def __init__(self, k): assert k == 99\n"
        "    def fit_resample(self, X, y): return X, y\n"
    )
    needy = {"method": "ours.py:Needy", "params": {"k": 99}}
    found = experiment(dataset="wine", method={"strategies": ["none", needy], "classifiers": "knn"})
    assert found[COUNTS][:5].values.tolist() == found[COUNTS][5:].values.tolist()


def test_partial_runs_add_up_to_the_whole_and_keep_the_rest(experiment):
    config = {"dataset": ["wine", "glass"], "methods": ["1-NN", "3-NN", "wknn"]}
    assert set(experiment("--methods", "wknn", **config).method) == {"wknn"}
    assert len(experiment("--methods", "*-NN", "--datasets", "gl*", **config)) == 20
    pieced = experiment("--datasets", "wine", **config)
    assert experiment("--fresh", **config).equals(pieced)
    assert experiment("--fresh", "--methods", "3-NN", **config).equals(pieced)
    assert "another `cv`" in experiment("--methods", "3-NN", "--seed", 1, status=2, **config)
    assert "no method matches" in experiment("--methods", "svm", status=2, **config)


def test_seed_stands_in_for_the_configs(experiment):
    first = experiment(dataset="glass", method="knn")
    second = experiment("--seed", 3, dataset="glass", method="knn")
    assert not second.equals(first)
    assert manifest()["config"]["cv"]["seed"] == 3
    assert experiment("--fresh", dataset="glass", method="knn", cv={"seed": 3}).equals(second)


def test_a_report_does_not_outlive_its_record(experiment, imbx):
    experiment(dataset="wine", methods=["knn", "wknn"])
    imbx("report", "results/x")
    experiment("--fresh", dataset="wine", methods=["knn", "wknn"])
    assert Path("results/x/report/index.html").exists()
    experiment(dataset="wine", methods=["knn"])
    assert not Path("results/x/report").exists()
