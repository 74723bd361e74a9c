import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from imbalance_cli.resources import CONFIGS

MEANS = "dataset,method,mean\na,é,0.5\na,y,0.75\nb,é,0.25\nb,y,0.5\nc,é,0.1\nc,y,0.2\n"


@pytest.fixture
def compare(imbx):
    def run(source, *options):
        if not isinstance(source, Path):
            Path("means.csv").write_bytes(source.encode() if isinstance(source, str) else source)
            source = "means.csv"
        return json.loads(imbx("compare", source, "--format", "json", *options).stdout)

    return run


def test_the_published_table_without_its_mean_row(compare):
    path = CONFIGS / "published" / "paper-full.csv"
    means = pd.read_csv(path).pivot(index="dataset", columns="method", values="mean").drop("MEAN")
    found = compare(path)
    assert found["ranks"] == pytest.approx(means.rank(axis=1, ascending=False).mean().to_dict())
    for pair in found["pairs"]:
        gaps = (means[pair["a"]] - means[pair["b"]]).round(3)
        assert pair["p"] == pytest.approx(stats.wilcoxon(gaps, zero_method="zsplit").pvalue)
        assert (pair["wins"], pair["losses"]) == ((gaps > 0).sum(), (gaps < 0).sum())


def test_two_methods_in_perfect_agreement_on_too_few_datasets(compare):
    found = compare(MEANS)
    assert found["ranks"] == {"y": 1, "é": 2}
    assert found["friedman"]["statistic"] is None
    assert [(p["a"], p["b"], p["p"], p["p_holm"]) for p in found["pairs"]] == [
        ("y", "é", 0.25, 0.25)
    ]
    assert "too few" in found["conclusion"]


def test_identical_columns(compare):
    found = compare("dataset,method,mean\na,x,0.5\na,y,0.5\nb,x,0.25\nb,y,0.25\n")
    assert (found["friedman"]["p"], found["pairs"][0]["p"]) == (1, 1)
    assert "identical" in found["conclusion"]


def test_one_dataset_without_splits_has_no_test(compare):
    found = compare(MEANS, "--dataset", "a")
    assert found["friedman"] is None and found["pairs"][0]["p"] is None
    assert found["conclusion"].startswith("Nothing can be concluded")


@pytest.mark.parametrize(
    ("scheme", "ratio"),
    [("stratified", 100 / 400), ("time", 83 / np.mean([85, 168, 251, 334, 417]))],
)
def test_one_dataset_gets_the_corrected_t_test(compare, results, scheme, ratio):
    folder = results("ab", "xy", scheme=scheme)
    folds = pd.read_csv(folder / "folds.csv").query("dataset == 'b'")
    t = stats.ttest_rel(
        *folds.pivot(index="fold", columns="method", values="f1").T.values
    ).statistic
    found = compare(folder, "--dataset", "b")
    assert found["test"] == "corrected-t"
    assert found["pairs"][0]["p"] == pytest.approx(
        2 * stats.t.sf(abs(t) / np.sqrt(1 + 5 * ratio), 4)
    )


def test_failed_cells_are_left_out_and_named(compare, results):
    failed = [*((dataset, "z") for dataset in "abcdefgh"), ("a", "x")]
    found = compare(results("abcdefgh", "xyz", failed=failed))
    assert found["datasets"] == list("bcdefgh") and list(found["ranks"]) == ["y", "x"]
    assert [note[-4:] for note in found["left_out"]] == [": z.", ": a."]
    assert "y ranks first and is significantly better than x" in found["conclusion"]


def test_a_table_saved_as_csv_compares_as_its_results_do(imbx, compare, results, awkward):
    folder = results(awkward, awkward[2:6], failed=[(awkward[0], awkward[2])])
    assert compare(imbx("table", folder, "--format", "csv").stdout) == compare(folder)
    results("ab", "xy", name="other")
    both = compare(imbx("table", folder.parent, "--format", "csv").stdout)
    assert [found["experiment"] for found in both] == ["other", "trial"]


@pytest.mark.parametrize(
    "saved",
    [
        MEANS.encode("utf-8-sig"),
        MEANS.encode("utf-16"),
        MEANS.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
        MEANS.replace(",", "\t"),
        "My results\n\n" + MEANS.replace("dataset,method,mean", "Dataset, Method ,MEAN") + ",,\n",
        MEANS.replace("0.75", "75%").replace("c,y", "c,Y ") + "Mean,y,0.4\n",
    ],
)
def test_files_as_people_save_them(compare, saved):
    assert compare(saved) == compare(MEANS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MEANS.replace("mean", "f1"), "no column 'mean'"),
        (MEANS.replace("0.25", "0.2x5"), "line 4, column 'mean': '0.2x5' is not a number"),
        (MEANS.replace("0.25", "inf"), "line 4, column 'mean'"),
        (MEANS + "a,y,0.1\n", "line 8: 'y' on 'a' stands twice"),
        (MEANS + ",y,0.1\n", "line 8: the dataset or the method is blank"),
        ("dataset,method,mean\n", "no rows"),
    ],
)
def test_bad_files_are_refused_with_the_place(imbx, text, message):
    Path("bad.csv").write_text(text, encoding="utf-8")
    error = imbx("compare", "bad.csv", status=2).stderr
    assert "bad.csv" in error and message in error
