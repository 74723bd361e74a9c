import pickle
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import imbalance_cli
from imbalance_cli import ConeClassifier, GammaKNNClassifier, InputError, KNNClassifier
from imbalance_cli.estimators import base

ESTIMATORS = [
    getattr(imbalance_cli, n)() for n in imbalance_cli.__all__ if n.endswith("Classifier")
]
ESTIMATORS += [GammaKNNClassifier(gamma="exact"), ConeClassifier(LogisticRegression(), steps=3)]


@pytest.mark.filterwarnings("ignore:The classes are nearly even")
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


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), (0.0, 1.0)])
def test_1_is_the_positive_even_where_it_is_the_commoner(blobs, labels):
    X, y = blobs(positives=150)
    assert GammaKNNClassifier().fit(X, np.take(labels, y)).pos_label_ == 1


def test_nearly_even_labels_draw_a_warning(blobs):
    X, y = blobs(positives=98)
    with pytest.warns(UserWarning, match="'a' was taken as the positive"):
        GammaKNNClassifier().fit(X, np.where(y, "a", "b"))


@pytest.mark.parametrize(
    ("scorer", "name"),
    [
        (make_scorer(f1_score, pos_label="a"), "f1"),
        ("matthews_corrcoef", "mcc"),
        (make_scorer(roc_auc_score, response_method="decision_function"), "roc-auc"),
        ("neg_log_loss", "log-loss"),
    ],
)
def test_a_scorer_chooses_what_the_same_metric_does(blobs, scorer, name):
    X, y = blobs()
    found = [
        KNNClassifier([1, 3, 7, 15, 31], scoring=scoring).fit(X, np.where(y, "a", "b")).best_params_
        for scoring in (scorer, name)
    ]
    assert found[0] == found[1]


def test_n_jobs_is_counted_as_in_scikit_learn(blobs, monkeypatch):
    limits = []
    monkeypatch.setattr(base, "limited_to", lambda threads: limits.append(threads) or nullcontext())
    KNNClassifier().fit(*blobs())
    with parallel_config(n_jobs=3):
        KNNClassifier().fit(*blobs())
    KNNClassifier(n_jobs=2).fit(*blobs())
    assert limits == [1, 3, 2]


def test_several_classes_report_a_gamma_for_each(blobs):
    X, y = blobs()
    labels = np.where(X[:, 0] > 2, "c", np.where(y, "b", "a"))
    model = GammaKNNClassifier(gamma=[0.5, 0.6]).fit(X, labels)
    gammas = model.best_params_["gammas"]
    assert gammas["a"] == 1 > gammas["b"] > gammas["c"] == model.best_params_["gamma"]
    again = GammaKNNClassifier(gamma=gammas).fit(X, labels)
    np.testing.assert_array_equal(again.predict(X + 0.3), model.predict(X + 0.3))
