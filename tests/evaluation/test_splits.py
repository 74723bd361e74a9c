import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold, TimeSeriesSplit

from imbalance_cli.config.schema import CV
from imbalance_cli.errors import InputError
from imbalance_cli.splits.folds import groups_of_identical_rows
from imbalance_cli.splits.schemes import inner_splits, outer_splits

SEEDS = st.integers(0, 2**32 - 1)


def listed(parts):
    return [(train.tolist(), test.tolist()) for train, test in parts]


def all_parts(y, keys, cv):
    """Outer and inner (training rows, test rows)."""
    for split in outer_splits(y, keys, cv):
        yield split.train, split.test
        for train, test in inner_splits(y[split.train], keys[split.train], cv, split.inner_seed):
            yield split.train[train], split.train[test]


@given(SEEDS, st.integers(2, 7), st.integers(1, 3), st.integers(14, 80))
def test_stratified_splits_are_scikit_learns(seed, folds, repeats, positives):
    y = np.random.default_rng(seed).permutation(97) < positives
    cv = CV(folds=folds, repeats=repeats, inner_folds=3, seed=seed)
    splits = outer_splits(y, None, cv)
    oracle = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    assert listed((s.train, s.test) for s in splits) == listed(oracle.split(y, y))
    inner = y[splits[-1].train]
    oracle = StratifiedKFold(3, shuffle=True, random_state=seed)
    assert listed(inner_splits(inner, None, cv, seed)) == listed(oracle.split(inner, inner))


@given(SEEDS)
def test_no_group_is_on_both_sides(seed):
    random = np.random.default_rng(seed)
    groups, y = random.integers(0, 40, 300).astype(float), random.random(300) < 0.15
    parts = list(all_parts(y, groups, CV("group", seed=seed)))
    assert len(parts) == 5 * 6
    for train, test in parts:
        assert not {*groups[train]} & {*groups[test]}
        assert y[test].any()


@given(SEEDS)
def test_time_always_tests_on_later_rows(seed):
    random = np.random.default_rng(seed)
    times, y = random.integers(0, 60, 400).astype(float), random.random(400) < 0.3
    for train, test in all_parts(y, times, CV("time")):
        assert times[train].max() < times[test].min()


def test_distinct_times_split_as_in_scikit_learn():
    y = np.arange(103) % 3 == 0
    splits = outer_splits(y, np.arange(103.0), CV("time"))
    assert listed((s.train, s.test) for s in splits) == listed(TimeSeriesSplit(5).split(y))


@given(SEEDS)
def test_identical_rows_form_a_group(seed):
    X = np.random.default_rng(seed).choice([0.0, -0.0, 1, 2, -2, np.nan], (200, 3))
    expected = np.unique(np.nan_to_num(X, nan=9), axis=0, return_inverse=True)[1].ravel()
    found = groups_of_identical_rows(X)
    assume(len(set(expected)) > 1)
    np.testing.assert_array_equal(found[:, None] == found, expected[:, None] == expected)


def test_too_many_folds_are_refused_with_the_largest_number_that_works():
    with pytest.raises(InputError, match=r"set cv\.folds to 7"):
        outer_splits(np.arange(100) < 7, None, CV(folds=10))
