"""Whole runs, through the command line, against scikit-learn's own nested cross-validation."""

from pathlib import Path

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

TENTHS = [step / 10 for step in range(1, 11)]
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
COUNTS = ["tn", "fp", "fn", "tp"]


class NaiveGammaKNN(ClassifierMixin, BaseEstimator):
    def __init__(self, gamma=1, k=3):
        self.gamma, self.k = gamma, k

    def fit(self, X, y):
        self.X_, self.y_, self.classes_ = X, y, np.unique(y)
        return self

    def predict(self, X):
        distances = cdist(X, self.X_) * np.where(self.y_, self.gamma, 1)
        return (self.y_[np.argsort(distances)[:, : self.k]].mean(axis=1) >= 0.5).astype(int)


def scaled(*steps):
    return Pipeline([("scale", StandardScaler()), *zip("st"[-len(steps) :], steps, strict=True)])


@pytest.mark.parametrize(
    ("method", "metric", "make", "grid"),
    [
        (
            {"method": "knn", "tune": {"k": [1, 3, 5, 9]}},
            "f1",
            lambda seed: scaled(KNeighborsClassifier()),
            {"t__n_neighbors": [1, 3, 5, 9]},
        ),
        (
            {"method": "gamma-knn", "tune": {"k": [1, 4]}},
            "f1",
            lambda seed: scaled(NaiveGammaKNN()),
            {"t__gamma": TENTHS, "t__k": [1, 4]},
        ),
        (
            "svm-rbf",
            "f1",
            lambda seed: scaled(SVC()),
            {"t__C": [0.1, 1, 10, 100], "t__gamma": [0.01, 0.1, 1]},
        ),
        (
            "smote+knn",
            "balanced_accuracy",
            lambda seed: scaled(SMOTE(random_state=seed), KNeighborsClassifier(3)),
            {"s__sampling_strategy": TENTHS[2:]},
        ),
        (
            {"method": "sklearn.tree.ExtraTreeClassifier", "tune": {"max_depth": [2, 4, 8]}},
            "average_precision",
            lambda seed: scaled(ExtraTreeClassifier(random_state=seed)),
            {"t__max_depth": [2, 4, 8]},
        ),
    ],
)
def test_same_choices_and_counts_as_grid_search(
    blobs, write_data, experiment, method, metric, make, grid
):
    X, y = blobs()
    write_data(X, y)
    folds = experiment(method=method, metric=metric)
    for (train, test), row in zip(FOLDS.split(X, y), folds.itertuples(), strict=True):
        search = GridSearchCV(make(row.fold), grid, scoring=metric, cv=FOLDS).fit(
            X[train], y[train]
        )
        assert list(row.params.values()) == list(search.best_params_.values())
        counts = metrics.confusion_matrix(y[test], search.predict(X[test])).ravel()
        assert [getattr(row, name) for name in COUNTS] == counts.tolist()


def test_threshold_is_the_best_cut_of_the_pooled_scores(blobs, write_data, experiment):
    X, y = blobs()
    write_data(X, y)
    folds = experiment(method="threshold+logistic", metric="f2")
    model = scaled(LogisticRegression())
    for (train, test), row in zip(FOLDS.split(X, y), folds.itertuples(), strict=True):
        scores = cross_val_predict(model, X[train], y[train], cv=FOLDS, method="decision_function")
        levels = np.unique(scores)[::-1]
        cuts = ((levels[1:] + levels[:-1]) / 2)[:100]
        cut = max(cuts, key=lambda cut: metrics.fbeta_score(y[train], scores >= cut, beta=2))
        assert row.params["threshold"] == pytest.approx(cut)
        called = model.fit(X[train], y[train]).decision_function(X[test]) >= cut
        assert row.f2 == pytest.approx(metrics.fbeta_score(y[test], called, beta=2))


def test_exact_gamma_is_at_least_as_good_as_any_on_a_fine_grid(blobs, write_data, experiment):
    X, y = blobs()
    write_data(X, y)
    row = experiment(method={"method": "gamma-knn", "params": {"gamma": "exact"}}).iloc[0]
    train, test = next(FOLDS.split(X, y))

    def pooled(gamma):
        model = scaled(NaiveGammaKNN(gamma))
        return metrics.f1_score(y[train], cross_val_predict(model, X[train], y[train], cv=FOLDS))

    assert pooled(row.params["gamma"]) >= max(map(pooled, np.geomspace(0.2, 2, 40)))
    model = scaled(NaiveGammaKNN(row.params["gamma"])).fit(X[train], y[train])
    assert row.f1 == pytest.approx(metrics.f1_score(y[test], model.predict(X[test])))


@pytest.mark.parametrize(("method", "key"), [("gamma-knn", "gamma"), ("cost-grid+svm-linear", "t")])
def test_a_ranking_metric_leaves_the_cut_to_f1(blobs, write_data, experiment, method, key):
    write_data(*blobs())
    method = {"method": method, "params": {"C": 1} if key == "t" else {}}
    by_ranking = experiment(method=method, metrics=["average-precision", "f1"])
    assert by_ranking.params.tolist() == experiment(method=method).params.tolist()


def test_cone_finds_weights_that_beat_none(experiment):
    methods = [{"method": m, "params": {"C": 1}} for m in ("svm-linear", "cone+svm-linear")]
    plain, cone = experiment(dataset="wine4", methods=methods).groupby("method", sort=False)
    assert plain[1].f1.mean() == 0
    assert cone[1].f1.mean() > 0.05


def test_noise_stays_at_chance_with_smote(write_data, experiment):
    random = np.random.default_rng(0)
    write_data(random.normal(size=(500, 8)), (np.arange(500) < 50).astype(int))
    assert (
        experiment(methods=["smote+knn", "smote+gamma-knn"]).groupby("method").f1.mean().max()
        < 0.25
    )


def test_a_test_row_changes_nothing_that_is_fitted(blobs, write_data, experiment):
    X, y = blobs()
    config = {
        "methods": ["threshold+cwknn", "threshold+logistic"],
        "preprocess": ["standard", {"pca": 2}],
    }
    write_data(X, y)
    before = experiment(**config)
    X[next(FOLDS.split(X, y))[1]] *= 50
    write_data(X, y)
    after = experiment(**config)
    assert (before.params == after.params).tolist() == (before.fold == 0).tolist()


def test_the_larger_class_may_be_the_positive_one(blobs, write_data, experiment):
    write_data(*blobs())
    method = {
        "method": "smote+gamma-knn",
        "params": {"ratio": 1, "gamma": 1, "gamma_synthetic": 0.1},
    }
    flipped = experiment(dataset={"path": "data.csv", "positive": "0"}, method=method)
    method["params"]["gamma_synthetic"] = 1
    usual = experiment(method=method)
    assert flipped[COUNTS].to_numpy().tolist() == usual[COUNTS[::-1]].to_numpy().tolist()


def test_few_positives_reduce_the_inner_folds_with_a_note(blobs, write_data, experiment):
    write_data(*blobs(positives=5))
    assert experiment(method="gamma-knn").notes.str.contains("inner folds reduced to 4").all()
    write_data(*blobs(positives=2))
    folds = experiment(methods=["gamma-knn", "knn", "krnn"], cv={"folds": 2}).set_index("method")
    assert folds.loc["gamma-knn"].notes.str.contains("not tuned").all()
    assert folds.loc["knn"].f1.tolist() == [0, 0]  # nothing is predicted positive


def test_results_depend_neither_on_jobs_nor_on_the_other_methods(experiment):
    methods = ["gamma-knn", "5-NN", "smote+gamma-knn", "smote+knn", "weighted+svm-rbf", "lmnn"]
    one = experiment("--jobs", 1, dataset="hayes", methods=methods)
    written = Path("results/x/folds.csv").read_bytes()
    experiment("--jobs", 2, "--fresh", dataset="hayes", methods=methods)
    assert Path("results/x/folds.csv").read_bytes() == written
    fewer = experiment("--jobs", 7, "--fresh", dataset="hayes", methods=["smote+knn", "gamma-knn"])
    assert len(fewer.astype(str).merge(one.astype(str))) == 10


def test_a_grid_point_that_fails_is_skipped_with_a_note(blobs, write_data, experiment):
    write_data(*blobs())
    tree = "sklearn.tree.DecisionTreeClassifier"
    folds = experiment(method={"method": tree, "tune": {"max_depth": [-1, 2, 4]}})
    assert folds.notes.str.contains("skipped 1 of the grid's points, such as max_depth=-1").all()
    valid = experiment(method={"method": tree, "tune": {"max_depth": [2, 4]}})
    assert folds[[*COUNTS, "params"]].equals(valid[[*COUNTS, "params"]])
    experiment(method={"method": tree, "tune": {"max_depth": [-1, -2]}}, status=1)
