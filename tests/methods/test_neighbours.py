"""The voting rules against naive versions that list every training row."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.method import Batch
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.rows import Rows

SEEDS = st.integers(0, 2**32 - 1)


def decide(name, rows, Q, **params):
    method = resolve(MethodSpec(name, params=params))
    model = Batch(method, method.complete([{}])).fit(Training(rows), set())
    (scores,), (labels,) = model.predict(Queries(Q))
    return scores, labels


def predict(name, X, y, Q, generated=None, **params):
    scores, positive = decide(name, Rows(X, y, generated=generated), Q, **params)
    np.testing.assert_array_equal(scores >= 0.5, positive)
    return positive


def naive_vote(distances, y, k, by_distance=False):
    k = min(k, len(y))
    edge = np.sort(distances)[k - 1]
    tied = np.isclose(distances, edge, rtol=1e-9, atol=0)
    nearer = (distances < edge) & ~tied
    votes = nearer + tied * Fraction(int(k - nearer.sum()), int(tied.sum()))
    if by_distance:
        weights = distances == 0 if distances.min() == 0 else 1 / distances
        return (votes * weights)[y].sum() >= (votes * weights)[~y].sum() * (1 - 1e-10)
    return votes[y].sum() >= votes[~y].sum()


def lattice(seed):
    """Few distinct values, so that ties and twins abound."""
    random = np.random.default_rng(seed)
    rows, d = random.integers(2, 60), random.integers(1, 4)
    y = random.permutation(rows) < random.integers(1, rows)
    return random.integers(0, 5, (rows, d)) * 0.1, y, random.integers(0, 5, (25, d)) * 0.1


@given(SEEDS, st.integers(1, 7), st.sampled_from([0.1, 0.5, 1, 2]), st.sampled_from([0.5, 1, 1.5]))
def test_two_gammas_equal_a_merge_of_three_lists(seed, k, gamma, synthetic):
    X, y, Q = lattice(seed)
    made = y & (np.arange(len(y)) % 3 == 0)
    factors = np.select([made, y], [synthetic, gamma], 1)
    found = predict("smote+gamma-knn", X, y, Q, made, k=k, gamma=gamma, gamma_synthetic=synthetic)
    assert found.tolist() == [naive_vote(row * factors, y, k) for row in cdist(Q, X)]


@given(SEEDS, st.integers(1, 7))
def test_rules_with_ties(seed, k):
    X, y, Q = lattice(seed)
    k, distances = min(k, len(y)), cdist(Q, X)
    copies = np.where(y, max(1, round((~y).sum() / y.sum())), 1)
    shares = (np.where(y, y.sum(), (~y).sum()) / len(y)) ** (1 / X.shape[1])
    expected = {
        "knn": [naive_vote(row, y, k) for row in distances],
        "wknn": [naive_vote(row, y, k, by_distance=True) for row in distances],
        "dup-knn": [naive_vote(row.repeat(copies), y.repeat(copies), k) for row in distances],
        "cwknn": [naive_vote(row * shares, y, k) for row in distances],
    }
    assert {name: predict(name, X, y, Q, k=k).tolist() for name in expected} == expected


@given(SEEDS, st.sampled_from(["knn", "wknn", "dup-knn", "cwknn", "krnn"]))
def test_row_order_never_matters(seed, name):
    X, y, Q = lattice(seed)
    order = np.random.default_rng(seed).permutation(len(y))
    np.testing.assert_array_equal(predict(name, X, y, Q), predict(name, X[order], y[order], Q))


def naive_krnn(distances, y, k):
    walk = y[np.argsort(distances)]
    end = np.flatnonzero(walk)[min(k, y.sum()) - 1]
    while end < len(y) - 1 and walk[end]:
        end += 1
    r, found, n, P = end + 1, walk[: end + 1].sum(), len(y), y.sum()
    m, q, p = r - found, found / r, P / n
    if m == 0:
        return True
    dense = q - 1.645 * np.sqrt(q * (1 - q) / r) > p + 1.645 * np.sqrt(p * (1 - p) / n)
    odds = (found / m) / (P / (n - P)) if dense else 1
    return (found + 1 / n) / (found + m / odds + 2 / n) >= 0.5


@given(SEEDS, st.integers(1, 5), st.integers(1, 70))
def test_krnn_equals_a_walk_outwards(seed, k, positives):
    random = np.random.default_rng(seed)
    y = np.arange(80) < positives
    X, Q = random.normal(size=(80, 2)) + 2 * y[:, None], 1 + 2 * random.normal(size=(40, 2))
    assert predict("krnn", X, y, Q, k=k).tolist() == [naive_krnn(row, y, k) for row in cdist(Q, X)]


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize(("name", "weights"), [("knn", "uniform"), ("wknn", "distance")])
def test_agrees_with_scikit_learn(blobs, name, weights, distance):
    (X, y), (Q, _) = blobs(), blobs(seed=1)
    oracle = KNeighborsClassifier(5, weights=weights, metric=distance).fit(X, y)
    found = predict(name, X, y == 1, Q, k=5, distance=distance)
    np.testing.assert_array_equal(found, oracle.predict(Q))


def test_hubness_reduction_is_nicdm(blobs):
    (X, y), (Q, _) = blobs(features=8), blobs(features=8, seed=1)
    of_rows = np.sort(cdist(X, X))[:, 1:11].mean(axis=1)
    of_queries = np.sort(cdist(Q, X))[:, :10].mean(axis=1)
    scaled = cdist(Q, X) / np.sqrt(np.outer(of_queries, of_rows))
    found = predict("knn", X, y == 1, Q, hubness="nicdm")
    assert found.tolist() == [naive_vote(row, y == 1, 3) for row in scaled]


@pytest.mark.parametrize("name", ["knn", "wknn", "gamma-knn", "cwknn"])
def test_a_query_on_100_negatives_and_2_positives_is_negative(name):
    X = np.ones((102, 2))
    assert not predict(name, X, np.arange(102) < 2, X[:1]).any()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("name", "weights"), [("knn", "uniform"), ("wknn", "distance")])
def test_scores_are_scikit_learns_shares_of_the_vote(blobs, name, weights, classes):
    (X, y), (Q, _) = blobs(), blobs(seed=1)
    y = y + 2 * (classes > 2) * (X[:, 0] > 1)
    oracle = KNeighborsClassifier(3, weights=weights).fit(X, y)
    scores, labels = decide(name, Rows(X, y, classes=tuple("abcd"[:classes])), Q)
    expected = oracle.predict_proba(Q)[:, 1 if classes == 2 else slice(None)]
    np.testing.assert_allclose(scores, expected, atol=1e-11)
    np.testing.assert_array_equal(scores == 1, expected > 1 - 1e-12)  # no rounding splits a tie
    np.testing.assert_array_equal(labels, oracle.predict(Q))


@pytest.mark.parametrize("sizes", [(60, 15), (60, 15, 30)])
def test_dup_knn_is_knn_on_copied_rows(sizes):
    random, y = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    X, Q, copies = random.random((len(y), 2)), random.random((50, 2)), 60 // np.take(sizes, y)
    oracle = KNeighborsClassifier(7).fit(X.repeat(copies, axis=0), y.repeat(copies))
    scores, _ = decide("dup-knn", Rows(X, y, classes=tuple("abc"[: len(sizes)])), Q, k=7)
    expected = oracle.predict_proba(Q)[:, 1 if len(sizes) == 2 else slice(None)]
    np.testing.assert_allclose(scores, expected, atol=1e-11)


@pytest.mark.parametrize(
    ("gamma", "each"), [(0.25, [1, 0.25, 0.5]), ({"b": 0.3, "c": 2}, [1, 0.3, 2])]
)
def test_a_gamma_for_each_class(gamma, each):
    random, y = np.random.default_rng(0), np.repeat(range(3), [64, 4, 16])
    X, Q = random.random((len(y), 2)), random.random((50, 2))
    means = np.transpose([np.sort(cdist(Q, X[y == c]))[:, :3].mean(axis=1) for c in range(3)])
    _, labels = decide("gamma-knn", Rows(X, y, classes=tuple("abc")), Q, gamma=gamma)
    np.testing.assert_array_equal(labels, (means * each).argmin(axis=1))
