"""What a paper needs: controls, groups, Bayesian tests, summary rows, and trends."""

import io
import json
import re
from itertools import permutations, product
from pathlib import Path

import baycomp
import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from imbalance_cli.metrics import F1
from imbalance_cli.results.manifest import Variant
from imbalance_cli.results.store import read_record
from imbalance_cli.results.summary import summarise
from imbalance_cli.stats import significance, trends

DATASETS = [f"d{i}" for i in range(14)]
CROSSED = [
    (f"{strategy}+{classifier}".lstrip("+"), {"strategy": strategy, "classifier": classifier})
    for classifier in ("knn", "tree")
    for strategy in ("", "smote", "ours")
]


@pytest.fixture
def compare(imbx):
    return lambda *arguments: json.loads(imbx("compare", *arguments, "--format", "json").stdout)


def means_of(folder, metric="f1"):
    folds = pd.read_csv(folder / "folds.csv")
    return folds.pivot_table(metric, "dataset", "method", sort=False)


def test_tests_against_a_control_are_scipys_with_holm_over_them_alone(compare, results):
    folder = results(DATASETS, "vwxyz", step=0.12)
    means, found = means_of(folder), compare(folder, "--control", "Z")
    raw = scikit_posthocs.posthoc_wilcoxon(means.to_numpy().T, zero_method="zsplit")
    assert {(pair["a"], pair["b"]) for pair in found["pairs"]} == set(product("z", "vwxy"))
    least = 0
    for place, pair in enumerate(sorted(found["pairs"], key=lambda pair: pair["p"])):
        assert pair["p"] == pytest.approx(stats.wilcoxon(means.z, means[pair["b"]]).pvalue)
        assert pair["p"] == pytest.approx(raw.iloc[4, "vwxy".index(pair["b"])])
        least = min(1, max(least, (4 - place) * pair["p"]))
        assert pair["p_holm"] == pytest.approx(least)
    assert "z is significantly better than" in found["conclusion"]


@pytest.mark.parametrize("rope", [0, 0.01, 0.05])
def test_the_bayesian_tests_are_baycomps(compare, results, rope):
    folder = results(DATASETS, "xy", step=0.1)
    means, options = means_of(folder), ("--test", "bayes", "--rope", rope, "--control", "x")
    keys = ["p_a_better", *["p_rope"] * bool(rope), "p_b_better"]
    [pair] = compare(folder, *options)["pairs"]
    x, y = means.to_numpy().T.copy()
    expected = baycomp.SignedRankTest.probs(x, y, rope, nsamples=20_000, random_state=0)
    assert [pair[key] for key in keys] == pytest.approx(expected, abs=0.015)

    splits = pd.read_csv(folder / "folds.csv").query("dataset == 'd3'")
    x, y = splits.pivot(index="method", columns="fold", values="f1").to_numpy()
    [pair] = compare(folder, "--dataset", "d3", *options)["pairs"]
    assert [pair[key] for key in keys] == pytest.approx(baycomp.two_on_single(x, y, rope))


@pytest.mark.parametrize("shape", [(2, 3), (3, 3), (4, 3), (2, 4), (6, 2)])
def test_friedmans_p_is_exact_on_tiny_samples(shape):
    def spread(rows):
        return np.square(np.sum(rows, axis=0)).sum()

    values = np.random.default_rng(sum(shape)).integers(0, 5, shape) * 1.0
    ranks = stats.rankdata(values, axis=1)
    every = [spread(rows) for rows in product(*map(permutations, ranks))]
    assert significance.friedman(values).p == pytest.approx(np.mean(every >= spread(ranks)))


@pytest.mark.parametrize(("datasets", "expected"), [(2, 1 / 6), (9, 1 / 6**8)])
def test_datasets_that_agree_give_the_chance_of_that(datasets, expected):
    assert significance.friedman(np.tile([1.0, 2, 3], (datasets, 1))).p == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "best"), [("brier", "y"), ("fit-time", "x"), ("f1", "y")])
def test_lower_is_better_where_it_should_be(imbx, compare, results, metric, best):
    folder = results(DATASETS, "xy", metrics=("f1", "brier"))
    Path("means.csv").write_text(
        imbx("table", folder, "--metric", metric, "--format", "csv").stdout
    )
    for source, test in product((folder, "means.csv"), ("wilcoxon", "bayes")):
        found = compare(source, "--metric", metric, "--test", test)
        [pair] = found["pairs"]
        assert (found["ranks"][best], pair["a"], pair["wins"], pair["better"]) == (
            1,
            best,
            14,
            best,
        )
    mean = re.search(
        "^MEAN (.*)", imbx("table", folder, "--metric", metric, "--no-std").stdout, re.M
    )
    assert mean[1].split()["xy".index(best)].endswith("*")


def test_tasks_of_one_table_count_once_and_its_majority_not_at_all(imbx, compare, results):
    tasks = [(f"{table}:{task}", {"source": table}) for table in "abc" for task in "123"]
    folder = results(
        [*tasks, ("a:none", {"source": "a", "positives": 400})], "xyz", step=0.1, scheme="holdout"
    )
    means, found = means_of(folder).drop("a:none"), compare(folder)
    by_table = means.groupby(lambda name: name[0]).mean()
    assert found["datasets"] == ["a", "b", "c"] and "a:none" in found["left_out"][0]
    assert found["ranks"] == pytest.approx(by_table.rank(axis=1, ascending=False).mean().to_dict())
    text = imbx("table", folder).stdout
    assert f"MEAN     {means.x.mean():.3f}" in text and "MEAN leaves out a:none" in text
    assert "come from one table" in compare(folder, "--datasets", "b")["conclusion"]


def test_one_table_and_one_ranking_for_each_classifier(imbx, compare, results):
    folder = results(DATASETS, CROSSED, step=0.2)
    both = compare(folder, "--by", "classifier", "--control", "ours")
    for found, classifier in zip(both, ("knn", "tree"), strict=True):
        alone = compare(folder, "--methods", f"*{classifier}", "--control", f"ours+{classifier}")
        assert found == alone | {"group": classifier} and len(found["ranks"]) == 3
    assert both == compare(folder, "--by", "classifier", "--control", "ours+knn")
    latex = imbx("table", folder, "--by", "classifier", "--format", "latex").stdout
    assert len(set(re.findall(r"\\label\{(.*)\}", latex))) == 2


def test_patterns_pick_methods_and_datasets(imbx, results):
    folder = results(["yeast3", "yeast6", "a,b [1]"], CROSSED)

    def shown(*options):
        table = pd.read_csv(io.StringIO(imbx("table", folder, "--format", "csv", *options).stdout))
        return [*table.dataset.unique(), *table.method.unique()]

    assert shown("--datasets", "YEAST*", "--methods", "tree, smote*") == [
        *("yeast3", "yeast6", "smote+knn", "tree", "smote+tree")
    ]
    assert shown("--datasets", "a,b [1]", "--methods", "tree", "--control", "knn") == [
        *("a,b [1]", "knn", "tree")
    ]
    assert "did you mean 'tree'" in imbx("table", folder, "--methods", "tre", status=2).stderr
    assert "names 2 methods" in imbx("compare", folder, "--control", "ours*", status=2).stderr
    assert "--test bayes" in imbx("compare", folder, "--rope", "0.1", status=2).stderr


def test_summary_rows_and_marks_are_those_of_compare(imbx, compare, results):
    folder = results(DATASETS, "xyz")
    text = imbx("table", folder, "--control", "y", "--no-std").stdout
    rows = {name: cells for name, *cells in (re.split("  +", row) for row in text.splitlines())}
    ranks = means_of(folder).rank(axis=1, ascending=False).mean()
    assert [float(cell.strip("*")) for cell in rows["Mean rank"]] == list(ranks.round(2))
    assert rows["Win/tie/loss"] == ["14/0/0", "-", "0/0/14"]
    assert [cell[-1] for cell in rows["MEAN"][::2]] == ["•", "◦"]
    marked = 0
    for dataset in DATASETS:
        for pair in compare(folder, "--dataset", dataset, "--control", "y")["pairs"]:
            cell = rows[dataset]["xyz".index(pair["b"])]
            assert ("•" in cell, "◦" in cell) == (
                pair["better"] == "y",
                pair["better"] == pair["b"],
            )
            marked += bool(pair["better"])
    assert 0 < marked < 28


def test_many_pairs_become_a_matrix(imbx, compare, results):
    folder = results(DATASETS, "abcdefgh", step=0.3)
    found, text = compare(folder), imbx("compare", folder).stdout
    rows = re.findall(r"^\d\. .*", text, re.M)
    assert len(rows) == 8 and len(found["pairs"]) == 28
    assert "".join(rows).count("*") == sum(bool(pair["better"]) for pair in found["pairs"]) > 0


def test_the_table_of_datasets_has_their_imbalance_ratios(imbx, results):
    variants = [(f"a ({r})", {"variant": Variant("a", "imbalance", r)}) for r in (10, 20)]
    shown = imbx("table", results([*variants, "b"], "x"), "--show", "datasets", "--format", "csv")
    assert shown.stdout.splitlines()[1:] == [f"{name},yes,500,3,100,20.0,4.00" for name in "ab"]


def test_sweeps_and_variants_become_curves(imbx, results):
    sweep = [(f"m{k}", {"sweep": Variant("m", "k", k)}) for k in (1, 10, 100)]
    words = [(f"w{kind}", {"sweep": Variant("w", "kind", kind)}) for kind in ("a", None)]
    noisy = [(f"{d}{n}", {"variant": Variant(d, "label_noise", n)}) for d in "ab" for n in (0, 0.1)]
    folder = results(noisy, [*sweep, *words, "fixed"])
    record, means = read_record(folder), means_of(folder)
    table = summarise(record, F1)
    mean, _ = trends.mean_trend(trends.sensitivity(record, table)["k"])
    assert dict(mean["m"]) == pytest.approx({k: means[f"m{k}"].mean() for k in (1, 10, 100)})
    line = trends.robustness(record, table)["label_noise"]["b"]["fixed"]
    assert dict(line) == pytest.approx({n: means.fixed[f"b{n}"] for n in (0, 0.1)})
    (folder / "scores.npz").unlink()
    imbx("report", folder)
    drawn = {path.stem for path in folder.glob("report/*.pdf")}
    assert {"sensitivity-k", "sensitivity-kind", "robustness-label-noise"} <= drawn
