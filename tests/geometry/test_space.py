import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from imbalance_cli.geometry.index import build_index
from imbalance_cli.geometry.space import TIE, Neighbours, Points, Queries, project, spread

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "small integers": lambda rng, size: rng.integers(1, 4, size).astype(float),
    "timestamp": lambda rng, size: rng.normal(size=size) + 1.7e9 * (np.arange(size[1]) == 0),
    "far clusters": lambda rng, size: (
        rng.normal(size=size) + 1e7 * rng.integers(2, size=(size[0], 1))
    ),
    "heavy tails": lambda rng, size: np.exp(12 * rng.normal(size=size)),
    "tiny": lambda rng, size: 1e-60 * rng.normal(size=size),
    "sorted": lambda rng, size: np.sort(rng.normal(size=size), axis=0),
    "outliers": lambda rng, size: rng.standard_t(2, size),
    "constant": lambda rng, size: np.ones(size),
}
SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock"}


def check(found, distances, k):
    padded = np.sort(np.hstack([distances, np.full((len(distances), k), np.inf)]), axis=1)
    np.testing.assert_allclose(found.distances, padded[:, :k], rtol=1e-12)
    real = found.rows >= 0
    at_rows = np.take_along_axis(distances, np.maximum(found.rows, 0), axis=1)
    np.testing.assert_allclose(at_rows[real], found.distances[real], rtol=1e-12)
    tied = (padded[:, k:] <= padded[:, k - 1 : k] * (1 + TIE)) & np.isfinite(padded[:, k:])
    return tied.sum(axis=1)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("distance", SCIPY_NAMES)
@pytest.mark.parametrize(
    ("rows", "queries", "d"), [(2, 7, 1), (70, 50, 33), (1111, 800, 3), (900, 800, 13)]
)
def test_neighbours_are_exact(shape, distance, rows, queries, d):
    X = SHAPES[shape](np.random.default_rng(0), (rows + queries, d))
    found = Points(X[:rows], distance).nearest(Queries(X[rows:]), 4)
    ties = check(found, cdist(X[rows:], X[:rows], SCIPY_NAMES[distance]), 4)
    if shape != "heavy tails":  # its near-ties form chains, which have no one right count
        np.testing.assert_array_equal(found.ties, ties)


@given(st.integers(0, 2**32 - 1), st.integers(1, 600), st.integers(1, 9), st.integers(1, 20))
def test_a_deeper_search_serves_a_shallower_one(seed, rows, d, k):
    rng = np.random.default_rng(seed)
    X, Q = (rng.integers(0, 5, (count, d)) / 10 for count in (rows, rng.choice([5, 800])))
    among, queries = Points(X), Queries(Q)
    among.nearest(queries, k + 3)
    found = among.nearest(queries, k)
    np.testing.assert_array_equal(found.ties, check(found, cdist(Q, X), k))


def test_rows_inside_a_radius_are_counted_and_passed_over():
    rng = np.random.default_rng(1)
    X, Q, radii = rng.normal(size=(900, 4)), rng.normal(size=(800, 4)), 5 * rng.random(800)
    found = Points(X).nearest_between(Queries(Q), 2, radii)
    inside = cdist(Q, X) < radii[:, None]
    np.testing.assert_array_equal(found.inside, inside.sum(axis=1))
    check(found, np.where(inside, np.inf, cdist(Q, X)), 2)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
def test_hubness_reduction(distance):
    X, Q = np.random.default_rng(2).normal(size=(2, 800, 9))
    name = SCIPY_NAMES.get(distance, distance)
    means = np.sort(cdist(X, X, name), axis=1)[:, 1:11].mean(axis=1)
    found = Points(X, distance, spread(X, distance)).nearest(Queries(Q), 3)
    expected = np.sort(cdist(Q, X, name) / np.sqrt(means), axis=1)[:, :3]
    np.testing.assert_allclose(found.distances, expected, rtol=1e-8)


def test_identical_rows_stay_at_distance_zero_after_a_projection():
    rng = np.random.default_rng(3)
    X, matrix = rng.normal(size=(301, 37)), rng.normal(size=(37, 11))
    found = Points(project(X, matrix)).nearest(Queries(project(X[7:20], matrix)), 1)
    assert not found.distances.any()


@pytest.mark.parametrize("d", [8, 31, 400])
def test_the_filter_of_short_integers_loses_no_close_call(d):
    """Rows in near-identical clumps, and queries far outside the range that is kept."""
    rng = np.random.default_rng(d)
    X = rng.normal(size=(300, d)).repeat(8, axis=0) + 1e-4 * rng.normal(size=(2400, d))
    X[::97] *= 30
    Q = np.vstack([X[::4] + 1e-4 * rng.normal(size=(600, d)), 50 * rng.normal(size=(200, d))])
    found = Points(X).nearest(Queries(Q), 3)
    np.testing.assert_array_equal(found.rows, np.argsort(cdist(Q, X), axis=1)[:, :3])


@pytest.mark.parametrize("d", [14, 30])
def test_the_larger_leaves_and_groups_of_large_tables(d):
    rng = np.random.default_rng(d)
    X, Q = rng.normal(size=(17_000, d)), rng.normal(size=(801, d))
    found = Points(X).nearest(Queries(Q), 5)
    check(Neighbours._make(part[::5] for part in found), cdist(Q[::5], X), 5)


@pytest.mark.parametrize("wild", [np.s_[:3, 0], np.s_[:3], np.s_[::500, 4]])
def test_wild_values_leave_the_filter_as_fine_as_it_was(wild):
    X = np.random.default_rng(4).normal(size=(3000, 12))
    clean = build_index(X, np.ones(len(X)), 1, False, 4)
    X[wild] = 1e12
    index = build_index(X, np.ones(len(X)), 1, False, 4)
    assert index.term == clean.term
    np.testing.assert_allclose(index.centre, clean.centre, atol=0.2)
    check(Points(X).nearest(Queries(X[:800]), 3), cdist(X[:800], X), 3)


def test_a_search_within_a_radius_reports_the_radius_for_the_rest():
    rng = np.random.default_rng(0)
    X, Q, radii = rng.normal(size=(3000, 9)), rng.normal(size=(900, 9)), rng.uniform(1, 2.5, 900)
    found = Points(X).nearest_between(Queries(Q), 40, 0, radii)
    true = np.sort(cdist(Q, X))[:, :40]
    np.testing.assert_allclose(found.distances, np.minimum(true, radii[:, None]))
    np.testing.assert_array_equal(found.rows >= 0, true < radii[:, None])
