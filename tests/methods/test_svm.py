import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.method import Batch
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.methods.svm import smo
from imbalance_cli.rows import Rows


def predict(name, X, y, Q, points=({},), **params):
    method, notes = resolve(MethodSpec(name, params=params)), set()
    rows = Rows(X, y, classes=tuple(map(str, np.unique(y).astype(int))))
    model = Batch(method, method.complete(points)).fit(Training(rows), notes)
    assert not notes
    return model.predict(Queries(Q))


def scores(*arguments, **params):
    return predict(*arguments, **params).scores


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


@pytest.mark.parametrize(("kernel", "gamma"), [("rbf", 0.3), ("rbf", 30), ("poly", 0.3)])
def test_a_matrix_too_large_to_keep_equals_libsvm(blobs, monkeypatch, kernel, gamma):
    X, y = blobs(rows=600, positives=150)
    X, params = scale(X), {"gamma": gamma, "tol": 1e-6}
    for name, value in ("_MOST_ROWS", 160), ("_MOST_FREE", 30), ("_VIOLATORS", 8):
        monkeypatch.setattr(smo, name, value)
    found = scores(f"svm-{kernel}", X, y, X, [{"C": 0.3}, {"C": 3}], **params)
    for C, row in zip((0.3, 3), found, strict=True):
        oracle = SVC(kernel=kernel, C=C, **params).fit(X, y)
        np.testing.assert_allclose(row, oracle.decision_function(X), atol=2e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("offset", [2020, -1e6, 1.7e9])
def test_an_offset_in_a_column_changes_nothing(blobs, kernel, offset):
    """libsvm loses digits to the offset, so the oracle is given the rows without it."""
    X, y = blobs()
    moved, params = X + np.array([offset, 0, 0]), {"C": 10, "tol": 1e-6}
    params |= {"gamma": 0.1} if kernel == "rbf" else {}
    expected = SVC(kernel=kernel, **params).fit(X, y).decision_function(X)
    found = scores(f"svm-{kernel}", moved, y, moved, **params)[0]
    np.testing.assert_allclose(found, expected, atol=5e-3)


@pytest.mark.parametrize("offset", [20, 2020])
def test_a_polynomial_kernel_on_a_column_with_an_offset_decides_as_libsvm(blobs, offset):
    X, y = blobs()
    X[:, 0] += offset
    found = predict("svm-poly", X, y, X, C=10, degree=3).labels[0]
    assert np.mean(found == SVC(kernel="poly", C=10).fit(X, y).predict(X)) >= 0.99


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize(("strategy", "weights"), [("", None), ("weighted+", "balanced")])
def test_several_classes_equal_libsvm(kernel, strategy, weights):
    X, y = make_classification(
        500, 6, n_informative=4, n_classes=4, weights=[0.5, 0.3, 0.12], random_state=0
    )
    (X, Q), y = np.split(scale(X), [300]), y[:300]
    found = predict(f"{strategy}svm-{kernel}", X, y, Q, C=2, tol=1e-6)
    oracle = SVC(kernel=kernel, C=2, class_weight=weights, tol=1e-6).fit(X, y)
    np.testing.assert_array_equal(found.labels[0], oracle.predict(Q))
    np.testing.assert_allclose(found.scores[0], softmax(oracle.decision_function(Q), 1), atol=2e-3)


def test_rows_of_another_width_are_refused(blobs):
    X, y = blobs()
    with pytest.raises(ValueError, match="2 features, where 3 are needed"):
        predict("svm-rbf", X, y, X[:, :2])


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
