"""What typed columns give a method, and what they must not, through the command line."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from imbalance_cli.column import Column
from imbalance_cli.config.schema import CV, MethodSpec
from imbalance_cli.evaluation.nested import evaluate
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import outer_splits

METHODS = ["gamma-knn", "threshold+logistic", "tree", "auto"]
SCHEMES = [{"scheme": "stratified"}, {"scheme": "group", "column": "shop"}]
SCHEMES += [{"scheme": "time", "column": "at"}]


def table(rows):
    random = np.random.default_rng(0)
    at = pd.Timestamp("2031-01-01") + pd.to_timedelta(random.integers(0, 10**6, rows), unit="min")
    return pd.DataFrame(
        {
            "at": at,
            "shop": [f"shop {i}" for i in random.integers(0, 80, rows)],
            "size": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows)),
        }
    )


@pytest.mark.parametrize(
    "cause",
    [
        lambda t: t["at"].dt.hour.isin([2, 15]),
        lambda t: t["at"].dt.day_of_week == 2,
        lambda t: t["size"].isna(),
        lambda t: t.shop.str.endswith("7"),
    ],
    ids=["hour", "weekday", "gap", "shop"],
)
def test_a_linear_model_finds_the_cause(experiment, cause):
    rows = table(1500)
    rows.assign(label=cause(rows)).to_csv("data.csv", index=False)
    assert experiment(method="logistic", metric="roc-auc")["roc-auc"].mean() > 0.99


@pytest.mark.parametrize("cv", SCHEMES, ids=lambda cv: cv["scheme"])
def test_a_category_of_pure_noise_lifts_no_method(experiment, cv):
    rows, random = table(6000), np.random.default_rng(1)
    rows["code"], rows["label"] = random.integers(0, 5000, 6000), random.random(6000) < 0.2
    rows.to_csv("data.csv", index=False)
    dataset = {"path": "data.csv", "categorical": ["code"]}
    folds = experiment(dataset=dataset, methods=METHODS, metric="roc-auc", cv=cv | {"folds": 2})
    assert folds.groupby("method")["roc-auc"].mean().max() < 0.54  # 3.5 standard errors


@pytest.mark.parametrize("scheme", ["stratified", "group", "time"])
def test_the_test_rows_labels_change_none_of_their_scores(scheme):
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(0, 60, 400), random.normal(size=400)])
    columns = Column("code", "category", tuple(map(str, range(60)))), Column("size")
    keys = {} if scheme == "stratified" else {scheme: random.integers(0, 50, 400) * 1.0}
    rows = Rows(X, random.random(400) < 0.3, columns, **keys)
    problem = Problem(rows, ("standard",), CV(scheme, inner_folds=2), calibrate=True)
    split, y = outer_splits(rows, problem.cv)[-1], rows.y.copy()
    y[split.test] = 1 - y[split.test]
    methods = [resolve(MethodSpec(name)) for name in METHODS]
    before, after = (
        [np.array(outcome.decisions) for outcome in evaluate(each, split, methods)]
        for each in (problem, replace(problem, rows=replace(rows, y=y)))
    )
    np.testing.assert_array_equal(before, after)
