import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import imbalance_cli
from imbalance_cli import ConeClassifier, GammaKNNClassifier, InputError

ESTIMATORS = [
    getattr(imbalance_cli, n)() for n in imbalance_cli.__all__ if n.endswith("Classifier")
]
ESTIMATORS += [GammaKNNClassifier(gamma="exact"), ConeClassifier(LogisticRegression(), steps=3)]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_any_two_labels_a_dataframe_and_pickle(blobs, estimator):
    X, y = blobs()
    frame, labels = pd.DataFrame(X, columns=list("abc")), np.where(y, "fraud", "honest")
    expected = np.where(estimator.fit(X, y).predict(X + 0.1), "fraud", "honest")
    loaded = pickle.loads(pickle.dumps(estimator.fit(frame, labels)))
    assert loaded.pos_label_ == "fraud"
    np.testing.assert_array_equal(loaded.predict(frame + 0.1), expected)


def test_tuning_itself_equals_grid_search_over_it(blobs):
    X, y = blobs()
    y, gammas = np.where(y, "a", "b"), np.linspace(0.2, 1, 9)
    folds, scoring = (
        StratifiedKFold(5, shuffle=True, random_state=0),
        make_scorer(f1_score, pos_label="a"),
    )
    search = GridSearchCV(GammaKNNClassifier(), {"gamma": gammas}, cv=folds, scoring=scoring)
    assert GammaKNNClassifier(gamma=gammas).fit(X, y).best_params_ == search.fit(X, y).best_params_


def test_run_returns_what_the_estimator_gives(blobs, write_data, tmp_path):
    X, y = blobs()
    method = {"method": "gamma-knn", "params": {"gamma": np.float64(0.6)}}
    folds = imbalance_cli.run({"dataset": tmp_path / write_data(X, y), "method": method})
    model = make_pipeline(StandardScaler(), GammaKNNClassifier(gamma=0.6))
    expected = [
        f1_score(y[test], model.fit(X[train], y[train]).predict(X[test]))
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)
    ]
    assert folds.f1.tolist() == pytest.approx(expected)
    with pytest.raises(InputError, match="did you mean 'knn'"):
        imbalance_cli.run({"dataset": "wine", "method": "knnn"})
