import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import imbalance_cli
from imbalance_cli.decisions.budget import Budget
from imbalance_cli.errors import InputError
from imbalance_cli.model.alert_cap import AlertCap

COSTS = {"costs": {"missed": "amount", "alert": 5}}
BY_TIME = {"scheme": "time", "column": "when", "folds": 2, "inner_folds": 2}


@pytest.fixture
def later(payments):
    return payments(1500, seed=1)[0]


@pytest.fixture
def budgeted(fitted, payments):
    dataset = COSTS | {"budget": "10/month"}
    fitted(payments(2000)[0], dataset=dataset, cv=BY_TIME, metrics=["savings", "brier"])


def test_next_months_file_may_be_laid_out_differently(fitted, predict, payments, later, imbx):
    fitted(payments(1000)[0])
    usual = predict(later)
    assert list(usual) == ["prediction", "score", "probability"]
    moved = later[later.columns[::-1]].assign(extra=1, id="=" + later.id).drop(columns="fraud")
    moved.loc[0, ["channel", "speed"]] = "unseen", np.nan
    found = predict(moved, "--keep", "id")
    assert found.id.tolist() == ("'" + moved.id).tolist()
    pd.testing.assert_frame_equal(found.iloc[1:, 1:], usual[1:])
    assert "'noise'" in predict(later.drop(columns="noise"), status=2)
    assert "rename" in predict(later.assign(probability=1), "--keep", "probability", status=2)

    later.to_csv("commas.csv", index=False, sep=";", decimal=",")
    stated = imbx("predict", "m", "commas.csv", "--read", "decimal=,").stdout
    assert stated == imbx("predict", "m", later.to_csv("n.csv", index=False) or "n.csv").stdout


def test_the_budget_goes_to_the_highest_gains_of_each_month(budgeted, predict, later):
    later = later.sample(frac=1, random_state=0, ignore_index=True)
    found = predict(later)
    assert found.expected_gain.tolist() == pytest.approx(found.probability * later.amount - 5)
    ranks = found.expected_gain.groupby(later.when.dt.month).rank(ascending=False)
    assert (found.expected_gain > 0).sum() > 40
    assert (found.prediction == "yes").tolist() == (
        (ranks <= 10) & (found.expected_gain > 0)
    ).tolist()


def test_top_and_threshold_replace_the_decision_and_its_budget(budgeted, predict, later):
    top = predict(later, "--top", 70)
    assert {*top.index[top.prediction == "yes"]} == {*top.expected_gain.nlargest(70).index}
    over = predict(later, "--threshold", 0.02)
    assert (over.prediction == "yes").tolist() == (over.probability >= 0.02).tolist()
    both = predict(later, "--threshold", 0.3, "--top", 5)
    best = both.expected_gain[both.probability >= 0.3].nlargest(5)
    assert {*both.index[both.prediction == "yes"]} == {*best.index}
    assert "--threshold" in predict(later, "--threshold", "nan", status=2)


def test_a_column_that_only_the_decision_needs(fitted, predict, payments, later):
    frame = payments(1000)[0]
    frame.insert(1, "loss", frame.amount * 2)
    dataset = {"costs": {"missed": "loss", "alert": 5}, "drop": ["loss"]}
    fitted(frame, dataset=dataset, metrics=["savings"])
    assert "'loss'" in predict(later, status=2)
    over = predict(later, "--threshold", 0.1)
    assert (over.prediction == "yes").tolist() == (over.probability >= 0.1).tolist()
    predict(later.assign(loss=later.amount * 200))
    assert "column 'loss' has drifted" in predict.stderr
    fitted(frame, dataset=dataset)
    assert predict(later).expected_gain.isna().all()


@pytest.mark.parametrize("cap", ["7/week", "3/day", "40/month", "4%", 25])
def test_a_cap_holds_for_the_whole_file_however_it_is_cut(cap):
    random = np.random.default_rng(0)
    wanted, priority = random.random(900) < 0.6, random.integers(0, 30, 900) * 1.0
    time = 20_000.0 + random.integers(0, 90, 900)
    budget, top = (None, cap) if isinstance(cap, int) else (Budget.parse(cap), None)
    found = []
    for chunks in (1, 2, 7, 300):
        alert_cap, running = AlertCap(budget, top), set()
        for part in np.array_split(np.arange(900), chunks):
            running |= {*part[alert_cap.add(wanted[part], priority[part], time[part])]}
        found.append(alert_cap.alerts().tolist())
        assert running >= {*found[-1]}
    assert found[1:] == found[:-1]

    period = {"7/week": "W", "3/day": "D", "40/month": "M"}.get(cap)
    frame = pd.DataFrame({"priority": priority, "period": 0})
    if period:
        frame["period"] = pd.to_datetime(time, unit="D").to_period(period)
    places = top or int(budget.amount * (1 if period else 900))
    for name, rows in frame[wanted].groupby("period"):
        taken = frame.loc[found[0]].query("period == @name").priority
        assert sorted(taken) == sorted(rows.priority.nlargest(places)), name


def test_rows_without_a_date_get_no_budget_of_their_own():
    alert_cap = AlertCap(Budget.parse("2/day"), None)
    alert_cap.add(
        np.ones(5, bool), np.array([9.0, 1, 2, 3, 8]), np.array([np.nan, 5, 6, 6, np.nan])
    )
    assert alert_cap.alerts().tolist() == [0, 1, 4]


@pytest.mark.parametrize("method", ["gamma-knn", "svm-rbf", "smote+logistic", "auto"])
def test_probabilities_match_the_rate_and_reasons_name_the_cause(fitted, predict, payments, method):
    fitted(payments(2500)[0].drop(columns="when"), method, "--no-estimate")
    later, causes = payments(5000, seed=1)
    found = predict(later, "--reasons", 2)
    assert found.probability.mean() == pytest.approx(later.attrs["rate"], rel=0.2)
    assert found.sort_values("score").probability.is_monotonic_increasing

    alerts = found.prediction == "yes"
    assert found.reason_1.notna().tolist() == alerts.tolist()
    named = found.reason_1[alerts].str.split(" = ", expand=True)
    right = [name in causes and causes.at[row, name] for row, name in named[0].items()]
    assert np.mean(right) >= 0.9
    for row, name, value in named[right].itertuples():
        assert value == str(later.at[row, name])


def test_reasons_find_a_cause_among_many_columns_and_when_two_would_each_do(fitted, predict):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(600, 70)).round(3)).add_prefix("c")
    frame.loc[:29, "c41"], frame.loc[30:59, "c69"] = 9, 9
    frame = frame.assign(label=(frame.index < 60) * 1).sample(frac=1, random_state=0)
    fitted(frame, "sklearn.tree.DecisionTreeClassifier", "--no-estimate")
    new = frame.query("label == 0")[:3].copy()
    new[["c41", "c69"]] = [[9, 0], [0, 9], [9, 9]]
    found = predict(new, "--reasons", 3).filter(like="reason").astype(object).fillna("")
    assert [sorted(row) for row in found.to_numpy()] == [
        ["", "", "c41 = 9"],
        ["", "", "c69 = 9"],
        ["", "c41 = 9", "c69 = 9"],
    ]


def test_a_gap_can_be_the_reason_and_a_name_stays_text(fitted, predict, payments):
    frame = payments(600)[0].rename(columns={"age": "=age"})
    fitted(frame.assign(fraud=frame["=age"].isna() * 1), "logistic", "--no-estimate")
    assert {*predict(frame, "--reasons", 1).reason_1.dropna()} == {"'=age is empty"}


def test_several_classes(fitted, predict, payments, imbx):
    def typed(frame, causes):
        return frame.assign(fraud=causes.idxmax(axis=1).where(causes.any(axis=1), "none"))

    fitted(typed(*payments(2000)), dataset={"multiclass": True}, metrics=["f1", "log-loss"])
    later = typed(*payments(1500, seed=1))
    found = predict(later, "--reasons", 1)
    chances = found.filter(like="probability_")
    assert sorted(chances) == [f"probability_{name}" for name in sorted({*later.fraud})]
    assert chances.sum(axis=1).tolist() == pytest.approx([1] * len(later))
    alerts = found[found.prediction != "none"]
    assert found.reason_1.count() == len(alerts) > 50
    assert (alerts.reason_1.str.split(" = ").str[0] == alerts.prediction).mean() > 0.9
    assert "two classes" in predict(later, "--top", 3, status=2)

    report = json.loads(imbx("evaluate", "m", "new.csv", "--format", "json").stdout)
    pair = later.fraud, found.prediction
    assert report["metrics"]["f1"]["value"] == pytest.approx(
        metrics.f1_score(*pair, average="macro")
    )
    assert report["confusion"] == metrics.confusion_matrix(*pair, labels=report["classes"]).tolist()
    assert "true \\ predicted" in imbx("evaluate", "m", "new.csv").stdout
    assert "'merchant'" in imbx("inspect", "m").stdout


def test_evaluate_rates_what_predict_prints(budgeted, predict, later, imbx):
    found = predict(later)
    alerts, y = found.prediction == "yes", later.fraud == "yes"
    report = json.loads(imbx("evaluate", "m", "new.csv", "--format", "json").stdout)
    assert {name: one["value"] for name, one in report["metrics"].items()} == pytest.approx(
        {
            "savings": later.amount[alerts & y].sum() - 5 * alerts.sum(),
            "brier": metrics.brier_score_loss(y, found.probability),
            "f1": metrics.f1_score(y, alerts),
            "precision": metrics.precision_score(y, alerts),
            "recall": metrics.recall_score(y, alerts),
        }
    )
    assert (report["rows"], report["alerts"]) == (1500, alerts.sum())
    assert report["metrics"]["savings"]["cross_validation"]["splits"] == 2
    assert "savings per 1,000 rows" in imbx("evaluate", "m", "new.csv").stdout

    later.assign(fraud=later.fraud.where(later.index >= 7)).to_csv("some.csv", index=False)
    assert "7 rows without a label" in imbx("evaluate", "m", "some.csv").stderr
    later.drop(columns="fraud").to_csv("none.csv", index=False)
    assert "fraud" in imbx("evaluate", "m", "none.csv", status=2).stderr


def test_inspect(budgeted, imbx):
    report = json.loads(imbx("inspect", "m", "--format", "json").stdout)
    assert {column["name"] for column in report["columns"][:3]} == {"speed", "device", "merchant"}
    said = imbx("inspect", "m").stdout
    for fact in ("logistic", "10/month", "2,000", "2025-01-01 to 2025-04-30", "savings", "numpy"):
        assert fact in said


def test_python_returns_what_the_command_prints(budgeted, predict, later):
    later.index += 100
    model = imbalance_cli.load("m")
    printed = predict(later, "--reasons", 2, "--keep", "id")
    for source, index in ((later, later.index), (Path("new.csv"), printed.index)):
        found = model.predict(source, reasons=2, keep="id")
        assert found.index.equals(index)
        found = found.reset_index(drop=True).filter(regex="^(?!reason)|_1")
        pd.testing.assert_frame_equal(found, printed.drop(columns="reason_2"), check_dtype=False)
    assert list(model.predict(later[:0])) == ["prediction", "score", "probability", "expected_gain"]
    with pytest.warns(imbalance_cli.DriftWarning, match="amount"):
        model.predict(later.assign(amount=later.amount * 100))


def test_python_gives_labels_that_compare_with_the_frames(fitted, payments):
    frame = payments(600)[0]
    for labels in (frame.fraud == "yes", (frame.fraud == "yes") * 2 - 1):
        fitted(frame.assign(fraud=labels), "logistic", "--no-estimate")
        assert (imbalance_cli.load("m").predict(frame).prediction == labels).mean() > 0.9


def test_unlabelled_rows_take_their_places_under_a_cap(fitted, payments, predict, later, imbx):
    fitted(payments(800)[0])
    settled = later.index % 2 == 0
    found = predict(later.assign(fraud=later.fraud.where(settled)), "--top", 20)
    report = json.loads(imbx("evaluate", "m", "new.csv", "--top", 20, "--format", "json").stdout)
    assert report["alerts"] == (found.prediction[settled] == "yes").sum() < 20
    assert report["positives"] == (later.fraud[settled] == "yes").sum()


def test_a_class_that_the_file_lacks_lowers_no_metric(fitted, imbx):
    frame = pd.DataFrame({"x": [0.5, 10.5, 20.5] * 20, "kind": ["a", "b", "c"] * 20})
    fitted(frame, dataset={"multiclass": True})
    frame[frame.kind != "c"].to_csv("new.csv", index=False)
    report = json.loads(imbx("evaluate", "m", "new.csv", "--format", "json").stdout)
    assert [report["metrics"][name]["value"] for name in ("f1", "recall")] == [1, 1]


def test_python_can_say_how_to_read(fitted, payments, later):
    fitted(payments(800)[0])
    model, typed = imbalance_cli.load("m"), later.assign(amount="61,250")[:1]
    expected = model.predict(later.assign(amount=61.25)[:1])
    pd.testing.assert_frame_equal(model.predict(typed, read={"decimal": ","}), expected)
    with pytest.raises(InputError, match="decimals"):
        model.predict(typed, read={"decimals": ","})
