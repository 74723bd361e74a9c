"""The published table, and a slice of every committed record, computed afresh."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

ROOT = Path(__file__).parent.parent
PUBLISHED = ROOT / "configs/published"
# The datasets to rerun, and how far a cell's mean may move: rounding differs between processors,
# which iterative solvers amplify, and scikit-learn's order among tied neighbours changes a sample.
SLICES = {
    "minimal": (["yeast6"], 0),
    "smote": (["wine", "autompg"], 0),
    "samplers": (["wine"], 0),
    "iris": (["iris"], 0.01),
    "svm": (["glass"], 0.01),
    "f-measure": (["glass", "wine"], 0.01),
    "paper-full": (["wine"], 0.03),
    "to-smote": (["wine"], 0.01),
    "multiclass": ([{"name": "iris", "multiclass": True}], 0.03),
    "best": (["wine"], 0.03),
}


def test_the_published_table_is_reproduced_and_a_wrong_number_is_caught(imbx):
    imbx("run", ROOT / "configs/paper.yaml", "--fresh")
    assert (
        Path("results/paper/folds.csv").read_text()
        == (ROOT / "results/paper/folds.csv").read_text()
    )
    imbx("verify", "results/paper", PUBLISHED / "paper.csv")
    wrong = (PUBLISHED / "paper.csv").read_text().replace("yeast6,γkNN,0.553", "yeast6,γkNN,0.557")
    Path("wrong.csv").write_text(wrong)
    imbx("verify", "results/paper", "wrong.csv", status=1)


def test_the_committed_full_table_matches_the_published_one(imbx):
    imbx("verify", ROOT / "results/paper-full", PUBLISHED / "paper-full.csv")


def test_every_config_has_a_slice():
    assert {path.stem for path in ROOT.glob("configs/*.yaml")} == {"paper", *SLICES}


@pytest.mark.parametrize("name", SLICES)
def test_a_slice_matches_its_record(imbx, name):
    datasets, tolerance = SLICES[name]
    config = yaml.safe_load((ROOT / f"configs/{name}.yaml").read_bytes())
    Path("x.yaml").write_text(
        yaml.safe_dump(config | {"dataset": None, "datasets": datasets, "name": "x"})
    )
    imbx("run", "x.yaml")
    found, recorded = (
        pd.read_csv(folder / "folds.csv").groupby(["dataset", "method"]).f1.mean()
        for folder in (Path("results/x"), ROOT / "results" / name)
    )
    assert found.to_dict() == pytest.approx(recorded[found.index].to_dict(), abs=tolerance + 1e-12)


def test_auto_keeps_to_its_record_where_plain_gamma_knn_would_not(imbx):
    datasets, tolerance = ["glass", "autompg", "hayes", "libras"], 0.02
    config = yaml.safe_load((ROOT / "configs/best.yaml").read_bytes())
    methods = [config["methods"][0], "auto"]
    Path("x.yaml").write_text(yaml.safe_dump(config | {"datasets": datasets, "methods": methods}))
    imbx("run", "x.yaml")
    found = pd.read_csv("results/x/folds.csv").groupby("method").f1.mean()
    record = pd.read_csv(ROOT / "results/best/folds.csv")
    recorded = record[record.dataset.isin(datasets) & (record.method == "auto")].f1.mean()
    assert found["auto"] == pytest.approx(recorded, abs=tolerance)
    assert found["γkNN"] < recorded - 2 * tolerance
