import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import TargetEncoder

from imbalance_cli.column import Column
from imbalance_cli.config.schema import CV
from imbalance_cli.preprocessing import fit_transform, transform
from imbalance_cli.preprocessing.calendar import calendar_part
from imbalance_cli.preprocessing.encoding import MOST_ONE_HOT, encode
from imbalance_cli.preprocessing.rates import PRIOR_ROWS
from imbalance_cli.rows import Rows

SEEDS = st.integers(0, 2**32 - 1)


def category(size):
    return Column("c", "category", tuple(map(str, range(size))))


def coded(seed, classes=2, **more):
    """400 rows of one category of 60 values."""
    random = np.random.default_rng(seed)
    X, y = random.integers(0, 60, (400, 1)).astype(float), random.integers(0, 7, 400) % classes
    return Rows(X, y, (category(70),), tuple("abc"[:classes]), **more)


@pytest.mark.parametrize("step", ["standard", "minmax"])
def test_one_hot_columns_stay_0_and_1(step):
    X = np.array([[0.0], [0], [2], [np.nan]])
    fitted, rows = fit_transform(Rows(X, columns=(category(3),)), [step])
    assert rows.tolist() == [[0, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert not transform(fitted, np.array([[1.0], [-1]])).any()  # not among the training rows


def test_a_number_with_gaps_gets_the_median_and_a_mark():
    X = np.array([[1.0, 5], [np.nan, 6], [3, 7], [9, 8]])
    fitted, rows = fit_transform(Rows(X), [])
    assert rows.tolist() == [[1, 5, 0], [3, 6, 1], [3, 7, 0], [9, 8, 0]]
    assert transform(fitted, np.full((1, 2), np.nan)).tolist() == [[3, 6.5, 1]]


@settings(max_examples=15)
@given(SEEDS, st.sampled_from([2, 3]))
def test_rates_are_those_of_scikit_learns_target_encoder(seed, classes):
    rows, new = coded(seed, classes), np.arange(-1.0, 70)[:, None]
    fitted, X = fit_transform(rows, [], seed=seed)
    oracle, expected = TargetEncoder(smooth=PRIOR_ROWS), np.empty_like(X[:, :-1])
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(rows.X, rows.y):
        expected[test] = oracle.fit(rows.X[train], rows.y[train]).transform(rows.X[test])
    np.testing.assert_allclose(X[:, :-1], expected)
    found = transform(fitted, new)
    np.testing.assert_allclose(found[:, :-1], oracle.fit(rows.X, rows.y).transform(new))
    np.testing.assert_allclose(found[:, -1], np.mean(new == rows.X.T, axis=1))


@settings(max_examples=15)
@given(SEEDS, st.sampled_from([0, 3]))
def test_under_time_a_rate_comes_from_earlier_rows(seed, gap):
    time = np.random.default_rng(seed).integers(0, 30, 400).astype(float)
    rows = coded(seed, time=time)
    _, X = fit_transform(rows, [], CV("time", gap=f"{gap}d"))
    known = (rows.X == rows.X.T) & (time < time[:, None] - gap)
    expected = (known @ rows.y + PRIOR_ROWS * rows.y.mean()) / (known.sum(axis=1) + PRIOR_ROWS)
    np.testing.assert_allclose(X[:, 0], expected)


def test_under_group_a_rate_comes_from_other_groups():
    codes = np.arange(600.0) // 6  # each value belongs to one group, and gives its label away
    rows = Rows(codes[:, None], codes % 4 == 0, (category(100),), group=codes)
    _, X = fit_transform(rows, [], CV("group"))
    assert X.tolist() == [[0.25, 0]] * 600


@pytest.mark.parametrize("values", [3, 25, 50, 5000])
def test_the_width_is_bounded(values):
    X = np.random.default_rng(0).integers(0, values, (500, 200)).astype(float)
    rows = Rows(X, np.arange(500) % 9 == 0, (category(values),) * 200)
    assert fit_transform(rows, [])[1].shape[1] <= MOST_ONE_HOT + 2 * 200


@given(st.lists(st.integers(-(10**9), 4 * 10**9).map(lambda s: s - s % 1800), min_size=1))
def test_calendar_parts_are_those_of_pandas(seconds):
    dates, days = pd.to_datetime(seconds, unit="s"), np.array(seconds) / 86_400
    found = [calendar_part(days, part).tolist() for part in ("hour", "weekday", "month")]
    assert found == [list(dates.hour), list(dates.day_of_week), list(dates.month - 1)]


@pytest.mark.parametrize(
    ("days", "calendar_only", "roles"),
    [
        (np.arange(99) / 3, False, {"value", "hour", "weekday", "month"}),
        (np.arange(99) / 3, True, {"hour", "weekday"}),
        (np.arange(99) * 5.1, True, {"hour", "weekday", "month"}),
        (np.arange(20.0), False, {"value", "weekday"}),
        (np.array([0, 7, np.nan]), False, {"value", "gap"}),
    ],
)
def test_a_date_gives_the_parts_that_vary(days, calendar_only, roles):
    rows = Rows(days[:, None], columns=(Column("at", "date", calendar_only=calendar_only),))
    assert {role for _, role in encode(rows, CV(), 0).origins} == roles
