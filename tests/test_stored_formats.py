"""Results and models that an earlier release wrote. The fixtures are never regenerated."""

import io
from pathlib import Path

import pandas as pd
import pytest

from imbalance_cli.results.store import read_record

STORED = Path(__file__).parent / "fixtures/format-1"


def test_results_open_whole(imbx):
    table = pd.read_csv(io.StringIO(imbx("table", STORED / "results", "--format", "csv").stdout))
    folds = pd.read_csv(STORED / "results/stored/folds.csv")
    assert table["mean"].tolist() == pytest.approx(
        folds.groupby("method", sort=False).f1.mean().tolist()
    )
    record = read_record(STORED / "results/stored", with_scores=True)
    assert [len(fold.scores.y) for fold in record.folds] == [
        sum(fold.counts) for fold in record.folds
    ]


@pytest.mark.parametrize("model", sorted(STORED.glob("*.imbx")), ids=lambda path: path.stem)
def test_models_predict_what_they_did(imbx, model):
    found = pd.read_csv(io.StringIO(imbx("predict", model, STORED / "new.csv").stdout))
    pd.testing.assert_frame_equal(found, pd.read_csv(model.with_suffix(".csv")), rtol=1e-6)
