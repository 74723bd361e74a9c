import numpy as np
import pytest
from sklearn import decomposition
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

from imbalance_cli.config.schema import PCA
from imbalance_cli.preprocessing import fit_transform, transform
from imbalance_cli.rows import Rows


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
    X[:, 2], Q[::5, 3] = 0.1, np.nan
    fitted, rows = fit_transform(Rows(X), steps)
    oracle = make_pipeline(SimpleImputer(strategy="median"), *oracles)
    np.testing.assert_allclose(rows, oracle.fit_transform(X), atol=1e-9)
    np.testing.assert_allclose(transform(fitted, Q), oracle.transform(Q), atol=1e-9)
