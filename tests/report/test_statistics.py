from math import inf

import numpy as np
import pytest
import scikit_posthocs
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from imbalance_cli.report.conclusions import conclusion
from imbalance_cli.report.findings import render_comparisons
from imbalance_cli.results.summary import Cell, MeanTable
from imbalance_cli.stats import significance as statistics
from imbalance_cli.stats.comparison import compare


def tables(datasets, methods):
    """Eighths, which tie often and subtract exactly."""
    shapes = st.tuples(st.integers(*datasets), st.integers(*methods))
    return arrays(float, shapes, elements=st.integers(0, 8), fill=st.nothing()).map(lambda a: a / 8)


def as_table(values):
    rows = {
        f"d{i}": [Cell(status="failed") if np.isnan(value) else Cell(value) for value in row]
        for i, row in enumerate(values)
    }
    return MeanTable("t", "f1", [f"m{i}" for i in range(values.shape[1])], rows)


@given(tables((2, 20), (3, 6)))
def test_friedman_is_the_f_form_of_scipys(values):
    assume(np.ptp(stats.rankdata(values, axis=1), axis=0).any())
    (n, k), chi2 = values.shape, stats.friedmanchisquare(*values.T).statistic
    expected = (n - 1) * chi2 / (n * (k - 1) - chi2)
    found = statistics.friedman(values)
    assert found.statistic == pytest.approx(expected, abs=1e-9)
    if n > 5:
        assert found.p == pytest.approx(stats.f.sf(expected, k - 1, (k - 1) * (n - 1)), abs=2e-4)


def test_friedman_at_its_extremes():
    assert statistics.friedman(np.ones((4, 3)))[:2] == (0, 1)
    assert statistics.friedman(np.tile([1.0, 2, 3], (4, 1)))[:2] == (inf, 1 / 6**3)
    # With two methods χ² is the sign test's, (wins − losses)² / n = 1.8.
    two = np.array([[1.0, 0]] * 4 + [[0, 1]])
    assert statistics.friedman(two).statistic == pytest.approx(4 * 1.8 / (5 - 1.8))


@given(tables((2, 7), (2, 2)) | tables((14, 60), (2, 2)))
def test_wilcoxon_is_scipys(values):
    a, b = values.T
    expected = stats.wilcoxon(a, b, zero_method="zsplit").pvalue if (a != b).any() else 1
    assert statistics.wilcoxon(statistics.differences(a, b)) == pytest.approx(expected)


def test_differences_that_are_equal_in_decimal_are_tied():
    first, second = statistics.differences(np.array([0.3, 0.2]), np.array([0.2, 0.1]))
    assert first == second


@pytest.mark.parametrize("datasets", [6, 13, 14, 30])
def test_holm_agrees_with_scikit_posthocs(datasets):
    values = np.random.default_rng(datasets).random((datasets, 5)) + np.arange(5) / 5
    expected = scikit_posthocs.posthoc_wilcoxon(values.T, zero_method="zsplit", p_adjust="holm")
    pairs = compare(as_table(values)).pairs
    assert len(pairs) == 10
    for pair in pairs:
        assert pair.p_holm == pytest.approx(expected.iloc[int(pair.a[1]), int(pair.b[1])])


def test_corrected_t_test_is_the_paired_one_with_a_wider_error():
    a, b = np.random.default_rng(0).random((2, 10))
    paired = stats.ttest_rel(a, b)
    assert statistics.corrected_t_test(a - b, 0) == pytest.approx(paired.pvalue)
    expected = 2 * stats.t.sf(abs(paired.statistic) / np.sqrt(1 + 10 / 4), 9)
    assert statistics.corrected_t_test(a - b, 1 / 4) == pytest.approx(expected)
    assert statistics.corrected_t_test(a - a, 1 / 4) == 1


@settings(max_examples=100)
@given(tables((1, 12), (1, 5)), st.sets(st.integers(0, 59)), st.sampled_from([0, 0.3]))
def test_any_table_gets_one_sentence_and_sound_groups(values, failed, lead):
    values = values + lead * np.arange(values.shape[1])
    values.flat[[place for place in failed if place < values.size]] = np.nan
    found = compare(as_table(values))
    assert conclusion(found).count(".") == 1
    for format in ("text", "json", "latex"):
        assert "nan" not in render_comparisons([found], format).lower()
    for pair in found.pairs:
        assert pair.wins + pair.ties + pair.losses == len(found.datasets)
        together = any({pair.a, pair.b} <= set(group) for group in found.cliques())
        assert not (together and found.any_difference and pair.better)


def test_groups_are_the_longest_runs_without_a_significant_pair():
    values = np.random.default_rng(0).random((30, 4)) + np.array([9, 9.01, 5, 5.01])
    found = compare(as_table(values))
    assert [set(group) for group in found.cliques()] == [{"m0", "m1"}, {"m2", "m3"}]
    assert "significantly better than m" in conclusion(found)
    assert "but is not shown to be better than m" in conclusion(found)
