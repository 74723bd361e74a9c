import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import f1_score

from imbalance_cli.config.schema import CV, MethodSpec
from imbalance_cli.decisions.budget import Budget, periods_of
from imbalance_cli.decisions.calibration import Calibration
from imbalance_cli.decisions.cuts import best_factors
from imbalance_cli.errors import InputError
from imbalance_cli.evaluation.nested import evaluate
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.metrics import F1, find_metric
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import outer_splits

SEEDS = st.integers(0, 2**32 - 1)
SCALES = {
    "log-odds": lambda z: z,
    "a chance": expit,
    "an overrated chance": lambda z: expit(z / 2 + 2),
    "far from 0": lambda z: 1e9 + 1e3 * z,
    "with outliers": lambda z: np.where(z > 2, 1e12 * z, z),
}


def bare(y, **more):
    return Rows(np.empty((len(y), 0)), y, **more)


@pytest.mark.parametrize("scale", SCALES)
def test_calibration_finds_the_true_chances_and_keeps_the_order(scale):
    random = np.random.default_rng(0)
    log_odds = np.sort(random.normal(-4, 2, 20_000))
    scores, chances = SCALES[scale](log_odds), expit(log_odds)
    found = Calibration.fit(bare(random.random(20_000) < chances), scores)(scores)
    assert (np.diff(found) > 0).all()
    assert found.mean() == pytest.approx(chances.mean(), rel=0.06)
    assert np.abs(found - chances).mean() < 0.006


@settings(max_examples=25)
@given(SEEDS, st.integers(1, 4))
def test_calibration_never_reverses_even_useless_scores(seed, values):
    random = np.random.default_rng(seed)
    y, scores = np.arange(50) < random.integers(1, 50), random.integers(0, values, 50) / 3
    calibration = Calibration.fit(bare(y), scores)
    assert (np.diff(calibration(np.linspace(-1, 2, 50))) >= 0).all()
    assert calibration(scores).mean() == pytest.approx(y.mean(), abs=0.04)


@given(st.lists(st.floats(-20_000, 40_000), min_size=1))
def test_periods_are_those_of_pandas(days):
    dates = pd.to_datetime(np.floor(days).astype(int), unit="D")
    for period, code in {"day": "D", "week": "W", "month": "M"}.items():
        found = pd.to_datetime(periods_of(np.array(days), period), unit="D")
        assert list(found) == list(dates.to_period(code).start_time)


@given(SEEDS, st.integers(1, 9))
def test_a_budget_keeps_the_best_alerts_of_each_month(seed, most):
    random = np.random.default_rng(seed)
    days, priority, alerts = random.random(90) * 120, random.random(90), random.random(90) < 0.4
    table = pd.DataFrame({"month": pd.to_datetime(days, unit="D").month, "priority": priority})
    best = table[alerts].sort_values("priority").groupby("month").tail(most)
    kept = Budget(most, "month").keep(bare(alerts, time=days), alerts, priority)
    assert np.flatnonzero(kept).tolist() == sorted(best.index)


def test_a_share_of_tied_rows_is_not_drawn_by_their_place_in_the_file():
    y = np.arange(1000) < 100
    kept = Budget.parse("10 %").keep(bare(y), np.ones(1000, bool), np.ones(1000))
    assert kept.sum() == 100
    assert y[kept].sum() < 25


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("100/month", "100/month"), ("1,500 per Week", "1500/week"), (".5%", "0.5%")],
)
def test_a_budget_as_it_is_typed(typed, meant):
    assert str(Budget.parse(typed)) == meant


@pytest.mark.parametrize("typed", ["100", "0/day", "1,5/day", "100/year", "0%", "120%", "-1%"])
def test_a_budget_that_is_unclear_is_refused(typed):
    with pytest.raises(InputError, match="100/month"):
        Budget.parse(typed)


@pytest.mark.parametrize("name", ["logistic", "gamma-knn", "threshold+svm-linear"])
@pytest.mark.parametrize("metric", ["savings", "f1"])
def test_no_month_passes_its_budget_and_savings_alert_by_gain(blobs, name, metric):
    X, y = blobs(rows=1200, positives=200)
    missed, days = np.exp(4 + X[:, 2] / 3), np.arange(1200) / 5
    rows = Rows(X, y, time=days, missed=missed, alert=np.full(1200, 20.0))
    problem = Problem(rows, ("standard",), CV("time"), find_metric(metric), Budget(8, "month"))
    alerts = np.zeros(1200, int)
    for split in outer_splits(rows, problem.cv):
        (outcome,) = evaluate(problem, split, [resolve(MethodSpec(name), problem.metric)])
        _, alerts[split.test], chances = outcome.decisions
        if metric == "savings":
            gains = pd.Series(chances * missed[split.test] - 20)
            for _, month in gains.groupby(periods_of(days[split.test], "month")):
                raised = alerts[split.test][month.index] == 1
                assert (month[raised] > month[~raised].to_numpy().max(initial=0)).all()
    by_month = pd.Series(alerts).groupby(pd.to_datetime(days, unit="D").month).sum()
    assert by_month.max() == 8


def test_factors_undo_a_bias_against_the_rare_classes():
    random, y = np.random.default_rng(0), np.repeat(range(3), [300, 30, 15])
    scores = np.exp(random.normal(size=(345, 3)) / 4 + 2 * np.eye(3)[y]) * [1, 0.05, 0.1]
    factors, merit = best_factors(F1, bare(y, classes=tuple("abc")), scores)
    assert f1_score(y, scores.argmax(axis=1), average="macro") < 0.6
    assert f1_score(y, (scores * factors).argmax(axis=1), average="macro") == merit == 1
