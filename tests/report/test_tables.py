import io
import json
import re
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from imbalance_cli.metrics import F1
from imbalance_cli.report.layout import means_tabular
from imbalance_cli.report.terminal import terminal_table
from imbalance_cli.report.text import width
from imbalance_cli.results.record import CAPPED
from imbalance_cli.results.store import read_record
from imbalance_cli.results.summary import Cell, MeanTable, summarise


def long_form(imbx, *arguments):
    return pd.read_csv(io.StringIO(imbx("table", *arguments, "--format", "csv").stdout))


def test_csv_agrees_with_pandas_on_a_metric_that_was_not_run(imbx, results):
    folder = results(["a", "b"], ["x", "y"])
    folds = pd.read_csv(folder / "folds.csv").eval("recall = tp / (tp + fn)")
    expected = folds.groupby(["dataset", "method"]).recall.agg(["mean", "std", "size"])
    table = long_form(imbx, folder, "--metric", "recall")
    assert ",".join(table) == "experiment,dataset,method,metric,mean,std,n"
    assert table[["mean", "std", "n"]].to_numpy() == pytest.approx(expected.to_numpy())


def test_failed_and_unfinished_cells_are_shown_and_never_averaged(imbx, results):
    folder = results("abcd", "xy", failed=[("a", "x")], unfinished=[("b", "y")])
    text = imbx("table", folder).stdout
    assert re.search(r"^a +failed ", text, re.M) and re.search(r"^b .* unfinished$", text, re.M)
    assert "the 2 of 4 datasets" in text
    x, y = (
        long_form(imbx, folder)
        .query("dataset > 'b'")
        .groupby("method")[["mean", "std"]]
        .mean()
        .values
    )
    shown = [f"{x[0]:.3f}", f"({x[1]:.3f})", f"{y[0]:.3f}", f"({y[1]:.3f})*"]
    assert re.search("^MEAN (.*)", text, re.M)[1].split() == shown
    first = json.loads(imbx("table", folder, "--format", "json").stdout)[0]
    assert (first["mean"], first["n"], first["status"]) == (None, 4, "failed")


def test_no_mean_without_a_complete_dataset(imbx, results):
    folder = results("a", "xy", failed=[("a", "x")])
    for format in ("text", "markdown", "latex"):
        assert "No MEAN" in imbx("table", folder, "--format", format).stdout


def test_cells_that_read_the_same_are_marked_the_same():
    row = [Cell(0.5), Cell(0.9001), Cell(0.8999), Cell(status="failed"), Cell(0.7)]
    [line] = means_tabular([MeanTable("t", "f1", list("abcde"), {"d": row})]).body
    assert [entry.place for entry in line[1:]] == [0, 1, 1, 0, 2]


def test_a_folder_of_experiments_skips_those_without_the_metric(imbx, results):
    results("a", "x", name="one")
    two = results("a", "x", name="two", metrics=("f1", "roc-auc"))
    assert list(long_form(imbx, two.parent).experiment) == ["one", "two"]
    assert "has no brier" in imbx("table", two.parent, "--metric", "brier", status=2).stderr

    shown = imbx("table", two.parent, "--metric", "roc-auc")
    assert "two: roc-auc" in shown.stdout and "one" not in shown.stdout
    assert re.match(r"Skipped .*one", shown.stderr)


def test_awkward_names_stay_text(imbx, results, awkward):
    folder = results(awkward, awkward[:3])
    markdown = imbx("table", folder, "--format", "markdown").stdout
    tokens = MarkdownIt().enable("table").parse(markdown)
    cells = [token.children for token in tokens if token.type == "inline"]
    plain = [parts[0].content for parts in cells if [part.type for part in parts] == ["text"]]
    assert set(awkward) <= set(plain)
    assert "'=1+1" in set(long_form(imbx, folder).dataset)


def test_text_has_no_control_codes_and_loads_nothing_heavy(results):
    folder = results(["red\x1b[31m\nline"], "xy")
    program = (
        "import sys; from imbalance_cli.cli import main;"
        f"main(['table', {str(folder)!r}], standalone_mode=False);"
        "print({'pandas', 'scipy', 'matplotlib', 'rich', 'sklearn'} & set(sys.modules))"
    )
    text = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "red [31m line" in text and text.endswith("set()\n")


@pytest.mark.parametrize("methods", [1, 4, 7, 20])
@pytest.mark.parametrize("name", ["SMOTE+γkNN", "日本語" * 30])
def test_any_table_fits_a_terminal_with_every_number_whole(monkeypatch, methods, name):
    monkeypatch.setenv("COLUMNS", "80")
    row = [Cell(0.1 + i / 100, 0.5 + i / 100, 5) for i in range(methods)]
    table = MeanTable("t", "f1", [f"{name}{i}" for i in range(methods)], {name: row})
    text = terminal_table(means_tabular([table]), "t")
    assert max(map(width, re.sub(r"\x1b\[[\d;]*m", "", text).splitlines())) <= 80
    for cell in row:
        assert text.count(f"{cell.mean:.3f}") == text.count(f"({cell.std:.3f})") == 2


def test_a_capped_fit_is_marked_unless_it_was_only_in_tuning(results):
    record = read_record(results("a", "xyz"))
    notes = {"x": f"few rows; {CAPPED}", "y": f"in tuning, {CAPPED}", "z": ""}
    folds = [replace(fold, notes=notes[fold.method]) for fold in record.folds]
    tabular = means_tabular([summarise(replace(record, folds=folds), F1)])
    assert [entry.marks for entry in tabular.body[0][1:]] == ["†", "", ""]
    assert tabular.notes[0].startswith("† A fit stopped")
