import numpy as np
import pytest
from scipy.spatial.distance import cdist

from imbalance_cli.geometry.shortlists import Shortlists
from imbalance_cli.geometry.space import Points, Queries
from imbalance_cli.threads import limited_to, thread_map

ROWS, K = 4000, 3


def table(kind, rng):
    X = rng.normal(size=(ROWS, 9))
    if kind == "heavy tails":
        return rng.standard_t(3, X.shape)
    if kind == "ties":
        return rng.integers(0, 4, X.shape).astype(float)
    if kind == "ties and wild cells":
        X, kind = rng.integers(0, 4, X.shape).astype(float), "wild cells"
    if kind == "offset":
        X[:, 0] += 1.7e9
    wild = {"wild rows": np.s_[::400], "wild column": np.s_[::400, 2], "wild cell": np.s_[7, 2]}
    wild["wild cells"] = np.s_[[7, 1007, 2007], [2, 3, 4]]
    X[wild.get(kind, np.s_[:0])] = 1e12
    return X


def standard(X, among):
    return (X - X[among].mean(axis=0)) / X[among].std(axis=0)


def fold(rng):
    order = rng.permutation(ROWS)
    return np.sort(order[:2600]), np.sort(order[2600:3400])


def assert_as_own_search(found, X, train, test):
    for ours, own in zip(found, Points(X[train]).nearest(Queries(X[test]), K), strict=True):
        np.testing.assert_array_equal(ours, own)


@pytest.mark.parametrize(
    "kind",
    ["normal", "heavy tails", "ties", "ties and wild cells", "offset"]
    + [f"wild {part}" for part in ("rows", "column", "cell", "cells")],
)
def test_folds_in_threads_get_the_answers_of_their_own_searches(kind):
    rng = np.random.default_rng(0)
    raw = table(kind, rng)
    shortlists, folds = Shortlists(standard(raw, np.s_[:]), 13), [fold(rng) for _ in range(4)]

    def search(rows):
        (train, test), X = rows, standard(raw, rows[0])
        return shortlists.nearest(Points(X[train]), train, X[test], test, K)

    with limited_to(2):
        answers = thread_map(search, folds)
    assert any(answers)
    for found, (train, test) in zip(answers, folds, strict=True):
        if found:
            assert_as_own_search(found, standard(raw, train), train, test)


@pytest.mark.parametrize("change", ["shrunk column", "noise", "other rows", "mirrored"])
def test_a_fold_that_is_unlike_the_table_is_still_answered_exactly(change):
    rng = np.random.default_rng(1)
    X, (train, test) = table("normal", rng), fold(rng)
    shortlists = Shortlists(X, 13)
    assert shortlists.nearest(Points(X[train]), train, X[test], test, K)  # now the lists are made
    X = {
        "shrunk column": X * np.where(np.arange(9), 1, 0.5),
        "noise": X + 0.3 * rng.normal(size=X.shape),
        "other rows": rng.normal(size=X.shape),
        "mirrored": -X,
    }[change]
    found = shortlists.nearest(Points(X[train]), train, X[test], test, K)
    np.testing.assert_allclose(found.distances, np.sort(cdist(X[test], X[train]))[:, :K])


def test_nearly_every_query_is_answered_from_its_list(monkeypatch):
    rng = np.random.default_rng(2)
    raw, (train, test), searched = table("normal", rng), fold(rng), []
    X = standard(raw, train)
    points = Points(X[train])
    search = points.nearest
    monkeypatch.setattr(points, "nearest", lambda q, k: searched.append(len(q.X)) or search(q, k))
    Shortlists(standard(raw, np.s_[:]), 13).nearest(points, train, X[test], test, K)
    assert searched[0] < 0.05 * len(test)


def test_lists_that_would_not_serve_are_not_made():
    rng = np.random.default_rng(3)
    X, other, (train, test) = table("normal", rng), table("normal", rng), fold(rng)
    for F in (other, X[:, 1:]):
        assert Shortlists(X, 13).nearest(Points(F[train]), train, F[test], test, K) is None
