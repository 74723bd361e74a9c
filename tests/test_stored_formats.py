"""Results and models that an earlier release wrote. The fixtures are never regenerated."""

import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn

from imbalance_cli.model.file.saving import CONTENT
from imbalance_cli.results.store import read_record
from imbalance_cli.stored import STORED

FIXTURES = Path(__file__).parent / "fixtures"
FORMAT_1 = FIXTURES / "format-1"
SCIKIT_LEARN = tuple(map(int, sklearn.__version__.split(".")[:2]))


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
    if model.stem in ("forest", "boosting", "table") and SCIKIT_LEARN < (1, 9):
        pytest.skip("scikit-learn cannot load what a later version of it saved")
    trust = ["--trust", "functools.partial", "--trust", "sklearn.utils.validation.check_array"]
    options = trust * (model.stem == "table")
    printed = imbx("predict", model, model.with_name("new.csv"), *options).stdout
    expected = pd.read_csv(model.with_suffix(".csv"))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), expected, rtol=1e-6)


def test_the_tags_and_keys_of_format_2():
    """To change one is to start format 3, with a migration. A new tag needs a fixture."""
    pinned = json.loads((FIXTURES / "format-2/tags.json").read_text())
    assert {tag: list(entry.fields) for tag, entry in STORED.items()} == pinned
    trees = [zipfile.Path(path, CONTENT).read_text() for path in FIXTURES.glob("format-2/*/*.imbx")]
    assert set(re.findall(r'"\$tag": "(.+?)"', "".join(trees))) == set(pinned)
    assert "imbalance_cli" not in "".join(trees)


def test_a_model_of_format_2_still_explains_itself(imbx):
    files = FIXTURES / "format-2/orders/savings.imbx", FIXTURES / "format-2/orders/new.csv"
    assert "amount = " in imbx("predict", *files, "--reasons", 3).stdout
    assert "savings per 1,000 rows" in imbx("evaluate", *files).stdout
    assert "6/month" in imbx("inspect", files[0]).stdout


def test_a_model_of_format_1_says_what_it_cannot_do(imbx):
    files = FORMAT_1 / "orders/auto.imbx", FORMAT_1 / "orders/new.csv"
    for option in (["--reasons", 1], ["--threshold", 0.5], ["--strict"]):
        assert "run `imbx fit` again" in imbx("predict", *files, *option, status=2).stderr
    top = pd.read_csv(io.StringIO(imbx("predict", *files, "--top", 3).stdout))
    assert {*top.index[top.prediction != "paid"]} == {*top.score.nlargest(3).index}
    positives = (pd.read_csv(files[1], sep=";").outcome != "paid").sum()
    assert f"of the {positives} positives" in imbx("evaluate", *files).stdout
    assert "discount" in imbx("inspect", files[0]).stdout
