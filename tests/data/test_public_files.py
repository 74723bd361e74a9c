"""Real files, unchanged. They are not in the repository, so these tests may be skipped."""

import csv
import io
import json
from pathlib import Path

import pytest

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.load import load_datasets

# files, target, positive, rows, features, positives
FILES = {
    "hayes": ("uci/hayes-roth.data", "6", "3", 132, 4, 30),
    "pageblocks": ("uci/page-blocks.data", "11", "2 3 4 5", 5473, 10, 560),
    "segmentation": ("uci/segmentation.data uci/segmentation.test", "1", "WINDOW", 2310, 19, 330),
    "autompg": ("uci/auto-mpg.data", "8", "2 3", 398, 7, 149),
    "abalone": ("wild/abalone9-18.dat", None, "", 731, 8, 42),
    "ecoli-7": ("wild/ecoli-0-1-3-7_vs_2-6.dat", None, "", 281, 7, 7),
    "ecoli-143": ("wild/ecoli-0_vs_1.dat", None, "positive", 220, 7, 143),
    "wisconsin": ("wild/wisconsin.dat", None, "", 699, 9, 241),
    "wisconsin-fold": ("wild/wisconsin-10dobscv-1tra.dat", None, "", 628, 9, 216),
    "sick": ("wild/sick.arff", None, "", 3772, 27, 231),
    "medical": ("wild/medical.arff", "Class-4-753_0", "", 978, 1449, 266),
    "telco": ("wild/telco-churn.csv", None, "", 7043, 19, 1869),
    "bank": ("wild/bank-additional.csv", None, "", 4119, 20, 451),
    "a1a": ("wild/a1a", None, "", 1605, 119, 395),
}


def entry(name, shared):
    files, target, positive, *_ = FILES[name]
    return {
        "name": name,
        "path": [str(shared / "files" / file) for file in files.split()],
        "positive": positive.split(),
        "drop": [str(i) for i in range(1450, 1495) if i != 1454 and name == "medical"],
    } | ({"target": target} if target else {})


@pytest.mark.parametrize("name", FILES)
def test_reads_with_the_listed_rows_and_positives(name, shared):
    (data,) = load_datasets(DatasetSpec(**entry(name, shared)), Path(), CV())
    assert (*data.rows.X.shape, data.rows.is_positive.sum()) == FILES[name][3:]


def means(imbx, **config):
    Path("files.yaml").write_text(json.dumps(config))
    imbx("run", "files.yaml", "--jobs", 1)
    table = csv.DictReader(io.StringIO(imbx("table", "results", "--format", "csv").stdout))
    return {(row["dataset"], row["method"]): float(row["mean"]) for row in table}


def test_every_file_runs(shared, imbx):
    datasets = [entry(name, shared) for name in FILES]
    found = means(imbx, datasets=datasets, method="3-NN", cv={"folds": 2})
    assert len(found) == len(FILES) and all(0 < mean <= 1 for mean in found.values())


def test_the_uci_originals_give_the_published_cells(shared, imbx):
    found = means(
        imbx,
        datasets=[entry(name, shared) for name in ("hayes", "pageblocks", "segmentation")],
        methods=["3-NN", "DUP-kNN", "wkNN", "cwkNN", "γkNN"],
        preprocess="unit-norm",
        cv={"scheme": "viola2019"},
    )
    del found["hayes", "DUP-kNN"]  # decided by ties
    rows = csv.DictReader((shared / "viola2019.csv").read_text(encoding="utf-8").splitlines())
    published = {(row["dataset"], row["method"]): float(row["mean"]) for row in rows}
    assert len(found) == 14
    assert found == pytest.approx({cell: published[cell] for cell in found}, abs=0.002)
