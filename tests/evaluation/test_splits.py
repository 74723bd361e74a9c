import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.model_selection import (
    RepeatedStratifiedKFold,
    StratifiedKFold,
    StratifiedShuffleSplit,
    TimeSeriesSplit,
)

from imbalance_cli.config.schema import CV
from imbalance_cli.errors import InputError
from imbalance_cli.rows import Rows
from imbalance_cli.splits.folds import groups_of_identical_rows
from imbalance_cli.splits.schemes import inner_splits, outer_splits
from imbalance_cli.splits.variants import with_imbalance, with_label_noise

SEEDS = st.integers(0, 2**32 - 1)


def listed(parts):
    return [(train.tolist(), test.tolist()) for train, test in parts]


def labelled(y, **more):
    return Rows(np.empty((len(y), 0)), y, classes=tuple("abcde"[: max(y) + 1]), **more)


def all_parts(rows, cv):
    """Outer and inner (training rows, test rows)."""
    for split in outer_splits(rows, cv):
        yield split.train, split.test
        for train, test in inner_splits(rows.take(split.train), cv, split.inner_seed):
            yield split.train[train], split.train[test]


@given(SEEDS, st.integers(2, 7), st.integers(1, 3), st.integers(14, 80))
def test_stratified_splits_are_scikit_learns(seed, folds, repeats, positives):
    y = np.random.default_rng(seed).permutation(97) < positives
    cv = CV(folds=folds, repeats=repeats, inner_folds=3, seed=seed)
    splits = outer_splits(labelled(y), cv)
    oracle = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    assert listed((s.train, s.test) for s in splits) == listed(oracle.split(y, y))
    inner = y[splits[-1].train]
    oracle = StratifiedKFold(3, shuffle=True, random_state=seed)
    assert listed(inner_splits(labelled(inner), cv, seed)) == listed(oracle.split(inner, inner))


@given(SEEDS)
def test_no_group_is_on_both_sides(seed):
    random = np.random.default_rng(seed)
    groups, y = random.integers(0, 40, 300).astype(float), random.random(300) < 0.15
    parts = list(all_parts(labelled(y, group=groups), CV("group", seed=seed)))
    assert len(parts) == 5 * 6
    for train, test in parts:
        assert not {*groups[train]} & {*groups[test]}
        assert y[test].any()


@given(SEEDS)
def test_time_always_tests_on_later_rows(seed):
    random = np.random.default_rng(seed)
    times, y = random.integers(0, 60, 400).astype(float), random.random(400) < 0.3
    for train, test in all_parts(labelled(y, time=times), CV("time")):
        assert times[train].max() < times[test].min()


def test_distinct_times_split_as_in_scikit_learn():
    y = np.arange(103) % 3 == 0
    splits = outer_splits(labelled(y, time=np.arange(103.0)), CV("time"))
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
        outer_splits(labelled(np.arange(100) < 7), CV(folds=10))


@given(SEEDS, st.integers(2, 6))
def test_several_classes_split_as_in_scikit_learn(seed, folds):
    y = np.random.default_rng(seed).permutation(np.repeat(range(4), [41, 7, 19, 12]))
    splits = outer_splits(labelled(y), CV(folds=folds, seed=seed))
    oracle = StratifiedKFold(folds, shuffle=True, random_state=seed)
    assert listed((s.train, s.test) for s in splits) == listed(oracle.split(y, y))


def test_a_class_too_small_for_the_folds_is_named():
    with pytest.raises(InputError, match=r"the class 'c' \(3 rows\); set cv\.folds to 3.*merge"):
        outer_splits(labelled(np.repeat(range(3), [50, 20, 3])), CV())


def test_holdout_is_scikit_learns():
    y = np.arange(90) % 5 == 0
    splits = outer_splits(labelled(y), CV("holdout", repeats=4, test_share=0.3, seed=2))
    oracle = StratifiedShuffleSplit(4, test_size=0.3, random_state=2).split(y, y)
    assert [s.test.tolist() for s in splits] == [sorted(test) for _, test in oracle]
    with pytest.raises(InputError, match="test share"):
        outer_splits(labelled(y), CV("holdout", test_share=0.01))


@pytest.mark.parametrize(("gap", "days"), [("5d", 5), ("48h", 2), ("9w", 63)])
def test_a_gap_lies_between_training_and_test_rows(gap, days):
    times, y = np.arange(1460) / 4, np.arange(1460) % 5 == 0
    cv = CV("time", gap=gap)
    assert len(outer_splits(labelled(y, time=times), cv)) == 5
    for split in outer_splits(labelled(y, time=times), cv):
        assert days < times[split.test].min() - times[split.train].max() <= days + 0.25
    last = labelled(y, time=times)
    assert all(times[b].min() - times[a].max() > days for a, b in inner_splits(last, cv, 0))


def test_a_giant_group_does_not_fill_its_fold_alone():
    groups, y = np.append(np.zeros(400), np.arange(1.0, 1001)), np.arange(1400) >= 1300
    for split in outer_splits(labelled(y, group=groups), CV("group")):
        assert 175 <= np.count_nonzero(groups[split.test] * ~y[split.test]) <= 185


@pytest.mark.parametrize("ratio", [2, 4, 20])
def test_imbalance_thins_only_the_training_rows(ratio):
    rows = labelled(np.arange(1000) % 5 == 0)
    split = outer_splits(rows, CV())[0]
    thinned = with_imbalance(rows, split, ratio)
    negatives, positives = rows.take(thinned.train).class_sizes
    assert negatives / positives == ratio
    assert negatives == 640 or positives == 160
    assert thinned.test is split.test


def test_label_noise_changes_that_share_of_each_class():
    rows = labelled(np.arange(1000) % 5 == 0)
    split = with_label_noise(rows, outer_splits(rows, CV())[0], 0.1)
    true = rows.y[split.train]
    assert np.bincount(true[true != split.train_labels]).tolist() == [64, 16]
