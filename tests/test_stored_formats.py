"""Results and models that an earlier release wrote. The fixtures are never regenerated."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from imbalance_cli.results.store import read_record

FIXTURES = Path(__file__).parent / "fixtures"
STORED = FIXTURES / "format-1"


@pytest.mark.parametrize(
    "folder",
    sorted(FIXTURES.glob("**/results/*")),
    ids=lambda path: str(path.relative_to(FIXTURES)),
)
def test_results_open_whole(imbx, folder):
    table = pd.read_csv(io.StringIO(imbx("table", folder, "--format", "csv").stdout))
    folds = pd.read_csv(folder / "folds.csv").groupby("method", sort=False)
    assert table["mean"].tolist() == pytest.approx(folds[table.metric[0]].mean().tolist())
    record = read_record(folder, with_scores=True)
    assert [len(fold.scores.y) for fold in record.folds] == [
        np.sum(fold.counts or fold.confusion) for fold in record.folds
    ]


@pytest.mark.parametrize(
    "model", sorted(FIXTURES.rglob("*.imbx")), ids=lambda path: str(path.relative_to(FIXTURES))
)
def test_models_predict_what_they_did(imbx, model):
    expected = pd.read_csv(model.with_suffix(".csv"))
    options = ["--reasons", 1] * ("reason_1" in expected)
    printed = imbx("predict", model, model.with_name("new.csv"), *options).stdout
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), expected, rtol=1e-6)


def test_a_model_of_format_1_says_what_it_cannot_do(imbx):
    files = STORED / "orders/auto.imbx", STORED / "orders/new.csv"
    for option in (["--reasons", 1], ["--threshold", 0.5], ["--strict"]):
        assert "run `imbx fit` again" in imbx("predict", *files, *option, status=2).stderr
    top = pd.read_csv(io.StringIO(imbx("predict", *files, "--top", 3).stdout))
    assert {*top.index[top.prediction != "paid"]} == {*top.score.nlargest(3).index}
    positives = (pd.read_csv(files[1], sep=";").outcome != "paid").sum()
    assert f"of the {positives} positives" in imbx("evaluate", *files).stdout
    assert "discount" in imbx("inspect", files[0]).stdout
