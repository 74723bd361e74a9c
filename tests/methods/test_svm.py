import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.methods.svm import smo


def scores(name, X, y, Q, points=({},), **params):
    method = resolve(MethodSpec(name, params=params))
    model = method.fit(Training(X, y == 1), method.complete(points), set())
    return model.predict(Queries(Q)).scores


@pytest.mark.parametrize(
    ("kernel", "params"),
    [
        ("linear", {}),
        ("rbf", {"gamma": "scale"}),
        ("rbf", {"gamma": 30}),
        ("poly", {"gamma": "auto", "degree": 2, "coef0": 1}),
    ],
)
def test_a_path_over_c_and_weights_equals_libsvm(blobs, kernel, params):
    (X, y), (Q, _) = blobs(), blobs(seed=1)
    X, Q = scale(X), scale(Q)
    points = [{"C": C, "t": t} for C in (10, 0.3, 1) for t in (0.2, 0.9)]
    found = scores(f"cost-grid+svm-{kernel}", X, y, Q, points, tol=1e-7, **params)
    for point, row in zip(points, found, strict=True):
        weights = {1: 2 - point["t"], 0: point["t"]}
        oracle = SVC(kernel=kernel, C=point["C"], class_weight=weights, tol=1e-7, **params)
        np.testing.assert_allclose(row, oracle.fit(X, y).decision_function(Q), atol=2e-3)


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("weighted+svm-sigmoid", SVC(kernel="sigmoid", class_weight="balanced")),
        ("weighted+logistic", LogisticRegression(class_weight="balanced")),
        ("svr", SVR()),
        ("least-squares", LinearRegression()),
    ],
)
def test_library_classifiers(blobs, name, oracle):
    X, y = blobs()
    oracle.fit(X, 2 * y - 1)
    expected = getattr(oracle, "decision_function", oracle.predict)(X)
    np.testing.assert_allclose(scores(name, X, y, X)[0], expected, atol=1e-6)


def test_a_matrix_that_does_not_fit_gives_the_same_answer(blobs, monkeypatch):
    X, y = blobs()
    whole = scores("svm-rbf", X, y, X)
    monkeypatch.setattr(smo, "_CACHE_BYTES", 4 * 200 * 5)
    np.testing.assert_array_equal(scores("svm-rbf", X, y, X), whole)


@pytest.mark.parametrize("species", range(3))
def test_c_10_and_gamma_10_fit_iris_without_error(species):
    X, labels = load_iris(return_X_y=True)
    y = labels == species
    np.testing.assert_array_equal(scores("svm-rbf", X, y, X, C=10, gamma=10)[0] > 0, y)


def test_unscaled_data_is_capped_with_a_note(experiment):
    methods = [{"method": name, "params": {"C": 10}} for name in ("svm-linear", "svm-poly")]
    methods[1]["params"] |= {"gamma": 1, "degree": 3}
    folds = experiment(dataset="pima", preprocess="none", methods=methods, cv={"folds": 2})
    assert folds.notes.str.contains("iteration cap").all()
    assert folds.tp.notna().all()
