"""The stored record: its schema, its refusal of damage, and joining several."""

import io
import json
import random
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from imbalance_cli.cli import main
from imbalance_cli.results import manifest
from imbalance_cli.results.store import read_record

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1/results/stored"
METRICS = "f1,average-precision,accuracy"


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def folder(request, results, tmp_path):
    if request.param == 1:
        return shutil.copytree(FORMAT_1, tmp_path / "stored")
    return results("ab", "xy", metrics=("f1", "average-precision"))


def figures(imbx, *arguments, **options):
    return imbx("table", *arguments, "--format", "csv", **options)


def test_the_keys_of_experiment_json_never_change():
    kinds = [
        "Manifest",
        "DatasetInfo",
        "MethodInfo",
        "Variant",
        "OwnMetricInfo",
        "Protocol",
        "Splitting",
    ]
    keys = [[f.encode_name for f in msgspec.structs.fields(getattr(manifest, k))] for k in kinds]
    assert list(map(" ".join, keys)) == [
        "format owners config datasets methods versions own_metrics",
        "name rows features positives positive splits sha256 notices target source variant "
        "classes splits_sha256 training_rows given_splits dated costs budget",
        "name method params tune strategy classifier sweep input code",
        "of parameter value",
        "lower_is_better code",
        "name metrics preprocess cv",
        "scheme folds repeats inner_folds seed column gap test_share",
    ]


def test_files_saved_again_with_crlf_and_a_bom_still_open(imbx, folder):
    expected = figures(imbx, folder, "--metric", METRICS).stdout
    for path in [*folder.glob("*.csv"), folder / "experiment.json"]:
        path.write_text(path.read_text("utf-8") + "\n", encoding="utf-8-sig", newline="\r\n")
    assert figures(imbx, folder, "--metric", METRICS).stdout == expected
    assert read_record(folder, with_scores=True).has_scores


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda folds: pd.concat([folds, folds[:1]]), "stands twice"),
        (lambda folds: folds.assign(tp=-50), "negative"),
        (lambda folds: folds.assign(method="other"), "has no 'other'"),
        (lambda folds: folds.assign(f1=0.99), "f1 contradicts its counts"),
        (lambda folds: folds.assign(tn=folds.tn - 1), "do not add up"),
        (lambda folds: folds.assign(fold=range(len(folds))), "only 5 splits"),
        (lambda folds: folds.assign(tp=10**30), "more rows than"),
        (lambda folds: folds.assign(params="[]"), "unreadable"),
        (lambda folds: folds.drop(columns="fp"), "its columns should be"),
    ],
)
def test_rows_that_cannot_be_right_are_refused(imbx, folder, change, message):
    change(pd.read_csv(folder / "folds.csv")).to_csv(folder / "folds.csv", index=False)
    for command in ("table", "compare", "report"):
        error = imbx(command, folder, status=2).stderr
        assert "folds.csv" in error and message in error


def damaged(content, draw):
    at, lines = draw.randrange(len(content)), content.splitlines(keepends=True)
    digit = draw.choice([i for i, byte in enumerate(content) if chr(byte).isdigit()])
    line = draw.randrange(len(lines))
    return draw.choice(
        [
            content[:at],
            content[:at] + bytes([draw.randrange(256)]) + content[at + 1 :],
            content[:digit] + str(draw.randrange(10)).encode() + content[digit + 1 :],
            b"".join(lines[:line] + lines[line + 1 :]),
            b"".join(lines[: line + 1] + lines[line:]),
        ]
    )


@pytest.mark.parametrize("name", ["folds.csv", "experiment.json", "times.csv", "scores.npz"])
def test_any_damage_gives_a_refusal_or_the_same_figures(results, name):
    def run():
        arguments = ["table", str(folder), "--format", "csv", "--metric", f"{METRICS},fit-time"]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    folder = results("ab", "xy", metrics=("f1", "average-precision"))
    expected, content, draw = run().stdout, (folder / name).read_bytes(), random.Random(0)
    scores, noticed = read_record(folder, with_scores=True).folds[0].scores, 0
    for _ in range(150):
        (folder / name).write_bytes(damaged(content, draw))
        if (result := run()).exit_code:
            assert result.exit_code == 2 and name in result.stderr
            noticed += 1
        else:
            assert result.stdout == expected
            found = read_record(folder, with_scores=True).folds[0].scores
            assert found is None or np.array_equal(found.scores, scores.scores)
            noticed += found is None
    assert noticed > 90


@pytest.mark.parametrize("name", ["folds.csv", "experiment.json"])
def test_damage_to_format_1_never_crashes(tmp_path, name):
    folder, draw = shutil.copytree(FORMAT_1, tmp_path / "stored"), random.Random(1)
    content = (folder / name).read_bytes()
    for _ in range(150):
        (folder / name).write_bytes(damaged(content, draw))
        result = CliRunner().invoke(main, ["compare", str(folder)], catch_exceptions=False)
        assert result.exit_code in (0, 2)


def test_format_1_learns_its_tables_and_classifiers(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "stored")
    for path in (folder / "folds.csv", folder / "experiment.json"):
        head, _, tail = path.read_text("utf-8").rpartition('"name": "claims"')
        renamed = (
            f'{head}"name": "claims:yes"{tail}' if head else tail.replace("claims", "claims:yes")
        )
        path.write_text(renamed, "utf-8")
    record = read_record(folder)
    assert record.datasets["claims:yes"].table == "claims"
    method = record.methods["threshold+logistic"]
    assert (method.strategy, method.classifier) == ("threshold", "logistic")


def test_scores_of_two_and_of_several_classes_share_a_file(imbx):
    datasets = ["wine", {"name": "glass", "multiclass": True}]
    Path("x.yaml").write_text(json.dumps({"datasets": datasets, "method": "3-NN"}))
    imbx("run", "x.yaml", "--jobs", 1)
    record = read_record(Path("results/x"), with_scores=True)
    for fold in record.folds:
        y, decision, classes = fold.scores.y, fold.scores.decision, len(fold.matrix)
        counted = np.bincount(y * classes + decision, minlength=classes**2)
        assert counted.tolist() == fold.matrix.ravel().tolist()
        assert fold.scores.scores.shape == ((len(y), 6) if fold.confusion else (len(y),))
        assert not np.isnan(fold.scores.scores).any()


def test_merged_results_are_the_columns_of_both(imbx, results):
    one, two = results("abc", "xy", name="one"), results("ab", "xz", name="two", step=2)
    merged = imbx("table", one, two, "--format", "csv")
    table = pd.read_csv(io.StringIO(merged.stdout)).set_index(["dataset", "method"])["mean"]
    for folder in (one, two):
        alone = pd.read_csv(io.StringIO(figures(imbx, folder).stdout))
        assert (
            table[[*zip(alone.dataset, alone.method, strict=True)]].tolist()
            == alone["mean"].tolist()
        )
    assert len(table) == 9 and np.isnan(table["c", "z"])


def test_two_methods_of_one_name_stay_apart(imbx, results):
    one, two = results("a", "xy", name="one"), results("a", "xy", name="two", step=2)
    merged = figures(imbx, one, two)
    assert list(pd.read_csv(io.StringIO(merged.stdout)).method) == ["x", "y", "y (two)"]
    assert "y differs in two" in merged.stderr


def test_results_with_other_splits_are_not_merged(imbx, results):
    def split_by(name, *seeds):
        datasets = [(d, {"splits_sha256": seed}) for d, seed in zip("ab", seeds, strict=True)]
        return results(datasets, [name], name=name)

    one = split_by("one", "0", "0")
    assert "splits of a, b differ" in figures(imbx, one, split_by("two", "1", "1"), status=2).stderr
    partly = figures(imbx, one, split_by("three", "0", "1"))
    assert "splits of b differ" in partly.stderr and ",b," not in partly.stdout
    by_time = results("a", "y", name="time", scheme="time")
    assert "differ" in figures(imbx, results("a", "x"), by_time, status=2).stderr


def test_a_metric_whose_code_differs_is_not_merged(imbx, tmp_path):
    for name, factor in (("one", 1), ("two", 1), ("three", 2)):
        (tmp_path / "own.py").write_text(f"def hits(y, said): return {factor} * (y * said).sum()")
        config = tmp_path / f"{name}.yaml"
        config.write_text(f"dataset: wine\nmethod: {factor}-NN\nmetrics: [f1, 'own.py:hits']")
        imbx("run", config, "--out", tmp_path)
    imbx("table", tmp_path / "one", tmp_path / "two", "--metric", "own.py:hits")
    told = imbx("table", tmp_path / "one", tmp_path / "three", "--metric", "own.py:hits", status=2)
    assert "The code of own.py:hits differs" in told.stderr
