import numpy as np
import pytest
from sklearn import decomposition
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

from imbalance_cli.config.schema import PCA
from imbalance_cli.evaluation.preprocess import MAX_LEVELS, fit_transform, transform


@pytest.mark.parametrize(
    ("steps", "oracles"),
    [
        (["none"], []),
        (["standard"], [StandardScaler()]),
        (["minmax"], [MinMaxScaler((-1, 1))]),
        (["unit-norm"], [Normalizer()]),
        (["standard", PCA(2)], [StandardScaler(), decomposition.PCA(2)]),
    ],
)
def test_agrees_with_scikit_learn(blobs, steps, oracles):
    (X, _), (Q, _) = blobs(features=5), blobs(features=5, seed=1)
    X[:, 2], X[::7, 1], Q[::5, 3] = 0.1, np.nan, np.nan
    fitted, rows = fit_transform(steps, X, np.zeros(5, bool))
    oracle = make_pipeline(SimpleImputer(strategy="median"), *oracles)
    np.testing.assert_allclose(rows, oracle.fit_transform(X), atol=1e-9)
    np.testing.assert_allclose(transform(fitted, Q), oracle.transform(Q), atol=1e-9)


@pytest.mark.parametrize("step", ["standard", "minmax"])
def test_one_hot_columns_stay_0_and_1(step):
    X = np.array([[0.0], [0], [2], [np.nan]])
    fitted, rows = fit_transform([step], X, np.array([True]))
    assert rows.tolist() == [[0, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert not transform(fitted, np.array([[1.0], [-1]])).any()  # not among the training rows


def test_thousands_of_values_give_a_bounded_number_of_columns():
    X = np.append(np.arange(3000.0), [2999] * 9)[:, None]
    _, rows = fit_transform([], X, np.array([True]))
    assert rows.shape[1] == MAX_LEVELS
    assert rows[-1].any()
