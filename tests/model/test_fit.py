import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from imbalance_cli.config.load import load_config
from imbalance_cli.methods.catalogue import CLASSIFIERS, STRATEGIES
from imbalance_cli.methods.strategies.samplers import Sampler
from imbalance_cli.model.fit import fit_and_save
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
PREDICT_ALL = """
import contextlib, pathlib
from imbalance_cli.cli import main
for model in pathlib.Path().glob("*.imbx"):
    with open(f"{model.stem}.out", "w") as out, contextlib.redirect_stdout(out):
        main(["predict", str(model), "claims.csv"], standalone_mode=False)
"""


@pytest.fixture
def claims(blobs, tmp_path):
    X, y = blobs(rows=120, positives=30)
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(kind=np.resize(list("pqr"), 120))
    frame.loc[::9, "a"] = np.nan
    frame.insert(0, "id", [f"=C{i:03}" for i in range(120)])
    frame.assign(fraud=np.where(y, "Yes", "No")).to_csv(tmp_path / "claims.csv", index=False)
    return frame


def read(text):
    return pd.read_csv(io.StringIO(text), converters={"score": float})


def test_a_new_process_predicts_as_the_model_in_memory(claims, config):
    steps = ["standard", {"pca": 5}, "unit-norm"]
    plan = make_plan(
        load_config(
            config(*METHODS, datasets="claims.csv", preprocess=steps, cv={"inner_folds": 2})
        )
    )
    expected = []
    for number, method in enumerate(plan.methods):
        fitted, untrusted = fit_and_save(plan, method, Path(f"{number}.imbx"), None)
        assert untrusted == [], method.name
        expected.append(fitted.predict(plan.studies[0].dataset.rows.X))
    subprocess.run([sys.executable, "-c", PREDICT_ALL], check=True)
    for number, (scores, positive) in enumerate(expected):
        found = read(Path(f"{number}.out").read_text())
        assert found.prediction.tolist() == np.where(positive, "Yes", "No").tolist(), METHODS[
            number
        ]
        assert found.score.tolist() == scores.tolist(), METHODS[number]


def test_fit_takes_the_best_and_predict_copes_with_next_months_file(claims, config, imbx):
    config(
        {"name": "blind", "method": "knn", "params": {"k": 90}}, "gamma-knn", datasets="claims.csv"
    )
    assert (
        "Best by cross-validation: gamma-knn, with f1 0."
        in imbx("fit", "x.yaml", "--model", "m").stdout
    )
    usual = read(imbx("predict", "m", "claims.csv").stdout)

    later = claims[claims.columns[::-1]].assign(extra=1)
    later.loc[0, ["kind", "b"]] = "unseen", np.nan
    later.to_csv("later.csv", index=False, sep=";", decimal=",")
    found = read(imbx("predict", "m", "later.csv", "--keep", "id").stdout)
    assert found.id.tolist() == ("'" + claims.id).tolist()
    pd.testing.assert_frame_equal(found[["prediction", "score"]][1:], usual[1:])
    assert 0 <= found.score[0] <= 1

    later.drop(columns="c").to_csv("later.csv", index=False)
    refused = imbx("predict", "m", "later.csv", status=2)
    assert "'c'" in refused.stderr
    assert not refused.stdout


def test_an_own_class_must_be_trusted_by_name(claims, config, imbx, imbx_process):
    fitted = imbx("fit", config("faulty.py:Steady", datasets="claims.csv"), "--model", "m")
    assert "--trust faulty.py:Steady" in fitted.stderr
    with Path("faulty.py").open("a") as source:
        source.write("Path('imported').touch()")
    assert "--trust faulty.py:Steady" in imbx_process("predict", "m", "claims.csv", status=2).stderr
    assert not Path("imported").exists()
    assert (
        len(read(imbx_process("predict", "m", "claims.csv", "--trust", "faulty.py:Steady").stdout))
        == 120
    )


def test_a_model_that_is_newer_damaged_or_no_model(claims, config, imbx):
    imbx("fit", config("knn", datasets="claims.csv"), "--model", "m", "--method", "kNN")
    Path("cut").write_bytes(Path("m").read_bytes()[:500])
    with zipfile.ZipFile("newer", "w") as archive:
        archive.writestr("imbx.json", json.dumps({"format": 2}))
    assert "upgrade imbx" in imbx("predict", "newer", "claims.csv", status=2).stderr
    for file in ("cut", "claims.csv"):
        assert "damaged or no imbx model" in imbx("predict", file, "claims.csv", status=2).stderr


def test_fit_overwrites_only_a_model(claims, config, imbx):
    before = Path("claims.csv").read_bytes()
    assert (
        "is no imbx model" in imbx("fit", config("knn"), "--model", "claims.csv", status=2).stderr
    )
    assert Path("claims.csv").read_bytes() == before
    for _ in range(2):
        imbx("fit", "x.yaml", "--model", "m")
