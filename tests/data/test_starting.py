"""`imbx init` and `imbx check`."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML


def noise(rows=120, positives=20, **more):
    """Rows sorted by their label, with two features of pure noise and any further columns."""
    X = np.random.default_rng(0).normal(size=(2, rows)).round(4)
    labels = ["yes"] * positives + ["no"] * (rows - positives)
    return [["a", "b", *more, "label"], *zip(*X, *more.values(), labels, strict=True)]


@pytest.fixture
def start(imbx):
    """Saves the config that `init` prints, with one quick method, and gives it as data."""

    def start(*arguments):
        printed = imbx("init", *arguments).stdout
        quick = re.sub(r"(?m)^  - (gamma-knn|threshold\+logistic|auto) .*\n", "", printed)
        Path("first.yaml").write_text(quick, encoding="utf-8")
        return YAML(typ="base").load(quick)

    return start


def test_the_config_runs_unchanged(imbx, save):
    save(noise(60, 12))
    Path("first.yaml").write_text(imbx("init", "data.csv").stdout, encoding="utf-8")
    assert "auto" in imbx("run", "first.yaml", "--jobs", 1).stdout


def test_check_tells_how_the_sample_was_read(imbx, start, examples):
    start(examples / "claims.csv", "--target", "fraud")
    told = " ".join(imbx("check", "first.yaml").stdout.split())
    for fact in (
        "1,192 rows, 8 features",
        "79 (6.6%) are 'yes'",
        "8 rows without a label",
        "positives per test fold: 9, 18, 14, 12, 13",
        "filed date 2025-01-01 to 2025-12-31; day-first → weekday (7 columns)",
        "customer_age number 73 missing → its value, a 0/1 column for gaps",
        "A method gets 25 columns",
        "positives by month: 2025-01",
        "police_report boolean",
        "claim_id left out an id",
        "1 dataset, 1 method, 5 time splits",
    ):
        assert fact in told
    assert "gives away" not in told and not Path("results").exists()


def test_a_row_number_does_not_lift_noise(imbx, start, save):
    save(noise(row=range(120)))
    start("data.csv")
    imbx("run", "first.yaml")
    folds = csv.DictReader(Path("results/first/folds.csv").read_text().splitlines())
    assert np.mean([float(fold["f1"]) for fold in folds]) < 0.25


@pytest.mark.parametrize(("positives", "folds"), [(2, "2"), (7, "3"), (10, "5")])
def test_few_positives_get_fewer_folds(positives, folds, imbx, start, save):
    save(noise(positives=positives))
    assert start("data.csv")["cv"]["folds"] == folds
    imbx("check", "first.yaml")


def test_one_positive_is_refused(imbx, save):
    assert "only 1 row" in imbx("init", save(noise(positives=1)), status=2).stderr


def test_repeated_rows_get_the_group_scheme(imbx, start, save):
    save(noise() + noise()[1:])
    assert start("data.csv")["cv"] == {"scheme": "group", "folds": "5"}
    assert "twin" not in imbx("check", "first.yaml").stdout
    Path("plain.yaml").write_text("dataset: data.csv\nmethod: 3-NN\n")
    for command in ("check", "run"):
        assert re.search(r"\d+ of 240 test rows have a twin", imbx(command, "plain.yaml").output)


def test_an_id_that_repeats_gets_the_group_scheme(imbx, start, save):
    save(noise(patient_id=[i // 3 for i in range(120)]))
    assert start("data.csv")["cv"] == {"scheme": "group", "column": "patient_id", "folds": "5"}
    assert "splits the rows" in imbx("check", "first.yaml").stdout
    Path("plain.yaml").write_text("dataset: data.csv\nmethod: 3-NN\n")
    notices = imbx("run", "plain.yaml").stderr
    assert "left out 'patient_id': an id that repeats" in notices
    assert re.search(r"1\d\d of 120 test rows have a twin in training \(the same 'patient", notices)


@pytest.mark.parametrize(
    "leak",
    [
        [-5.5 - i for i in range(20)] + [i + 0.5 for i in range(100)],
        [i + 0.5 for i in range(20)] + [""] * 100,
        ["held"] * 20 + ["paid", "closed"] * 50,
    ],
    ids=["number", "missing", "category"],
)
def test_a_feature_that_gives_away_the_label(leak, imbx, start, save):
    save(noise(leak=leak))
    start("data.csv")
    assert re.findall(r"'(\w+)' alone gives away", imbx("check", "first.yaml").stdout) == ["leak"]


@pytest.mark.parametrize(
    "name", ["no", "a: b #c", "[x]", "it's", "=1+1", "<script>", "010", "é&_%"]
)
def test_awkward_names_survive(name, imbx, start, save):
    rows = [[a, b, name if label == "yes" else "z"] for a, b, label in noise()[1:]]
    file = f"{name}.csv".replace(":", "").replace("<", "").replace(">", "")  # as Windows allows
    save([["a", "b", name], *rows], file)
    (dataset,) = start(file, "--target", "3", "--read", "header=true")["datasets"]
    assert [dataset[key] for key in ("path", "target", "positive")] == [file, name, name]
    assert "20 (16.7%)" in imbx("check", "first.yaml").stdout


def test_among_several_labels_a_stray_one_is_passed_over(start, save):
    save([*noise(), [1, 2, "yse"]])
    assert start("data.csv")["datasets"][0]["positive"] == "yes"


def test_a_label_called_positive_is_proposed_even_if_common(start, save):
    save([[a, b, {"yes": "negative", "no": "positive"}.get(c, c)] for a, b, c in noise()])
    assert start("data.csv")["datasets"][0]["positive"] == "positive"


def test_an_ambiguous_file_can_be_settled(imbx, start, save):
    save(noise(day=["01/02/2024", "03/04/2024"] * 60))
    assert "`--read dates=day-first`" in imbx("init", "data.csv", status=2).stderr
    config = start("data.csv", "--read", "dates=day-first", "--drop", "b")
    assert config["datasets"][0]["read"] == {"dates": "day-first"}
    told = imbx("check", "first.yaml").stdout
    assert "2024-02-01 to 2024-04-03" in told and "under `drop:`" in told


def several(**sizes):
    labels = [label for label, size in sizes.items() for _ in range(size)]
    return [["a", "label"], *([i * i % 101 + i / 999, label] for i, label in enumerate(labels))]


def test_the_rare_kinds_are_positive_together(start, save):
    save(several(none=100, card=12, cheque=5))
    assert start("data.csv")["datasets"][0]["positive"] == ["card", "cheque"]


def test_multiclass_is_proposed_or_asked_for(imbx, start, save):
    save(several(oak=40, elm=25, ash=12))
    assert start("data.csv")["datasets"][0]["multiclass"] == "true"
    assert "12 (15.6%) are 'ash'" in imbx("check", "first.yaml").stdout
    save(several(none=100, card=12, cheque=10))
    assert start("data.csv", "--multiclass")["datasets"][0]["multiclass"] == "true"


def test_late_labels_are_noticed_and_returning_customers_draw_no_advice(imbx, start, save):
    days = np.datetime64("2024-01-01") + np.arange(600) // 2
    rows = [[day, f"C{i % 41}", i % 13, i % 5 == 0 and i < 520] for i, day in enumerate(days)]
    save([["paid", "customer_id", "a", "fraud"], *rows])
    assert start("data.csv")["cv"] == {"scheme": "time", "column": "paid", "folds": "5"}
    told = imbx("check", "first.yaml").stdout
    assert "positives by month: 2024-01 21.0%" in told and "thin out at the end" in told
    assert "group" not in told


def test_a_birth_is_not_the_time_of_the_event(start, save):
    days = np.datetime64("2001-01-01") + np.random.default_rng(0).integers(0, 900, 120)
    save(noise(born=days))
    assert start("data.csv")["cv"]["scheme"] == "stratified"


def test_check_tells_of_costs_spellings_and_codes(imbx, save):
    save(noise(grade=["a", "A", "a", "b"] * 30, shop_id=[703, 15, 88] * 40))
    Path("c.yaml").write_text(
        "dataset: {path: data.csv, costs: {missed: 100, alert: 5}, budget: 2%}\nmethod: 3-NN\n"
    )
    told = " ".join(imbx("check", "c.yaml").stdout.split())
    for fact in (
        "costs: 100 for a missed positive (2,000.00 for them all), 5 an alert",
        "budget of alerts: 2%",
        "merged as one value in 'grade': 'a' = 'A'",
        "shop_id number if these are codes",
        "A method gets 5 columns",
    ):
        assert fact in told


@pytest.mark.parametrize(("name", "per_second"), [("created", 1), ("ts", 1000)])
def test_unix_time_is_the_time_of_the_event(name, per_second, start, save):
    seconds = np.random.default_rng(0).integers(1_700_000_000, 1_710_000_000, 200)
    rows = [[at * per_second, i % 7 + i / 1000, int(i % 4 == 0)] for i, at in enumerate(seconds)]
    save([[name, "x", "y"], *rows])
    assert start("data.csv")["cv"] == {"scheme": "time", "column": name, "folds": "5"}


def test_a_time_with_a_blank_is_pointed_out(imbx, start, save):
    days = [*np.datetime64("2024-01-01") + np.random.default_rng(0).integers(0, 300, 119), ""]
    save(noise(paid=days))
    assert start("data.csv")["cv"]["scheme"] == "stratified"
    said = " ".join(Path("first.yaml").read_text("utf-8").replace("#", "").split())
    assert "later rows would be fairer, but 'paid' is blank in 1 row" in said
    assert "positives by month" in imbx("check", "first.yaml").stdout
