"""The report on one dataset, against naive sums and scikit-learn."""

import html
import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from imbalance_cli.results.store import read_record
from imbalance_cli.stats.alerts import Alerts


def run_and_report(imbx, **config):
    Path("x.yaml").write_text(json.dumps(config))
    imbx("run", "x.yaml", "--jobs", 1)
    return Path(imbx("report", "results/x").stdout.strip()).read_text(encoding="utf-8")


def headings(page):
    return re.findall("<h2>(.*)</h2>", page)


def test_savings_alerts_and_periods_are_the_sums_of_the_stored_rows(imbx):
    random, rows = np.random.default_rng(0), 3000
    risk = random.normal(size=rows)
    columns = {
        "when": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.uniform(0, 360, rows), "D"),
        "risk": risk,
        "amount": random.lognormal(5, 1, rows).round(2),
        "fraud": np.where(risk + random.normal(size=rows) > 2.3, "yes", "no"),
    }
    pd.DataFrame(columns).to_csv("pay.csv", index=False, date_format="%Y-%m-%d %H:%M")
    costs = {"missed": "amount", "alert": 20}
    page = run_and_report(
        imbx,
        dataset={"path": "pay.csv", "target": "fraud", "costs": costs, "budget": "15/month"},
        method="least-squares",
        metrics=["savings", "recall@100", "brier"],
        cv={"scheme": "time", "column": "when", "inner_folds": 2},
    )
    with np.load("results/x/scores.npz") as stored:
        names = "y", "decision", "probability", "time", "missed", "alert"
        tested = pd.DataFrame({name: stored[name] for name in names})
        tested["split"] = np.searchsorted(stored["ends"], tested.index, side="right")
    tested = tested.eval("worth = y * missed - alert\ngain = probability * missed - alert")
    raised = tested[tested.decision]
    assert f"and saved {raised.worth.sum():,.0f} in all" in page
    assert f"It caught {raised.y.sum()} of the {tested.y.sum()} positives" in page
    assert f"added up to {tested.probability.sum():,.0f} positives" in page
    wanted = ["Operating points", "Savings against alerts", "Calibration", "By period", "Metrics"]
    assert headings(page)[:5] == wanted and "recall@100" in page and "Brier score" in page

    alerts = Alerts.of(read_record(Path("results/x"), True), "pay", "least-squares")
    months = pd.to_datetime(raised.time, unit="D").dt.to_period("M")
    found = [tally.savings for tally in alerts.by_period().values() if tally.alerts]
    assert found == pytest.approx(raised.groupby(months).worth.sum().tolist())
    assert alerts.periods == pytest.approx(10, abs=0.5)
    top = tested[tested.groupby("split").gain.rank(ascending=False) <= 50]
    tally = alerts.at_the_top(np.array([0.1]))
    assert [*tally.caught, *tally.savings] == pytest.approx([top.y.sum(), top.worth.sum()])


def test_sections_that_do_not_apply_are_left_out(imbx):
    page = run_and_report(imbx, dataset="wine", methods=["1-NN", "5-NN"], cv={"repeats": 2})
    assert "On 178 rows of wine" in page and "of the 59 positives" in page
    assert headings(page)[:3] == [
        "Operating points",
        "Positives caught against alerts",
        "The methods",
    ]
    assert not re.search(
        "[Ss]avings|Calibration|By period|Left out|γ", re.sub("base64,[^>]*", "", page)
    )
    Path("results/x/scores.npz").unlink()
    imbx("report", "results/x")
    assert "its own rule" in Path("results/x/report/index.html").read_text(encoding="utf-8")


def test_each_class_and_the_confusion_matrix_are_scikit_learns(imbx):
    dataset = {"name": "glass", "multiclass": True}
    page = run_and_report(imbx, dataset=dataset, methods=["1-NN", "5-NN"])
    record = read_record(Path("results/x"), with_scores=True)
    splits = [(fold.scores.y, fold.scores.decision) for fold in record.cells["glass", "1-NN"]]
    rates = np.mean([precision_recall_fscore_support(*s, zero_division=0)[:3] for s in splits], 0)
    shown = imbx("table", "results/x", "--show", "classes", "--format", "csv").stdout
    found = pd.read_csv(io.StringIO(shown)).query("method == '1-NN'")
    assert found[["precision", "recall", "f1"]].to_numpy() == pytest.approx(rates.T, abs=5e-4)
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())
    for row in sum(confusion_matrix(*split) for split in splits):
        assert " ".join(map(str, row)) in text
    compared = json.loads(imbx("compare", "results/x", "--format", "json").stdout)
    assert compared["test"] == "corrected-t"
    assert compared["means"]["1-NN"] == pytest.approx(rates[2].mean())


def test_a_new_report_removes_its_old_files_and_no_others(imbx, results):
    folder = results("ab", "xy")
    (folder / "scores.npz").unlink()
    imbx("report", folder, "--out", "site")
    Path("site/table-mine.tex").write_text("mine")
    imbx("report", folder, "--out", "site", "--methods", "x")
    assert Path("site/table-mine.tex").exists() and not list(Path("site").glob("*.pdf"))
