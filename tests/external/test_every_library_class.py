"""Every classifier and sampler of the libraries, as a plug-in, against a plain Pipeline loop."""

import inspect
from pathlib import Path

import pytest
from catboost import CatBoostClassifier
from imblearn.over_sampling import SMOTE
from imblearn.utils.testing import all_estimators as all_of_imblearn
from lightgbm import LGBMClassifier
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import all_estimators
from sklearn.utils.class_weight import compute_sample_weight
from xgboost import XGBClassifier

pytestmark = pytest.mark.filterwarnings("ignore")

CLASSIFIERS = dict(all_estimators("classifier")) | {
    name: cls for name, cls in all_of_imblearn() if issubclass(cls, ClassifierMixin)
}
SAMPLERS = dict(all_of_imblearn("sampler"))
SEVERAL_LABELS = ["ClassifierChain", "MultiOutputClassifier"]
TWO_CLASSES = ["FixedThresholdClassifier", "TunedThresholdClassifierCV"]
LOGISTIC = {"method": "sklearn.linear_model.LogisticRegression"}
BAYES = {"method": "sklearn.naive_bayes.GaussianNB"}
METRICS = ["f1", "average-precision"]
# What a class needs, in order to run on these rows or to be quick.
PARAMS = {
    "CategoricalNB": {"min_categories": 30},
    "KMeansSMOTE": {"kmeans_estimator": 2, "cluster_balance_threshold": 0.05},
    "KNeighborsClassifier": {"weights": "distance"},
    "LogisticRegressionCV": {"Cs": 2, "cv": 2},
    "NuSVC": {"nu": 0.2},
    "RadiusNeighborsClassifier": {"radius": 30},
    "SelfTrainingClassifier": {"estimator": LOGISTIC},
    "SMOTENC": {"categorical_features": [0]},
    "StackingClassifier": {"estimators": [["a", LOGISTIC], ["b", BAYES]]},
    "VotingClassifier": {"estimators": [["a", LOGISTIC], ["b", BAYES]]},
}
INNER = "estimator", "base_estimator"  # the second is ClassifierChain's in scikit-learn 1.6


def path_of(cls):
    return f"{cls.__module__.partition('._')[0]}.{cls.__name__}"


def params_of(cls):
    arguments, params = inspect.signature(cls).parameters, {}
    for name in INNER:
        if name in arguments and arguments[name].default is inspect.Parameter.empty:
            params[name] = LOGISTIC
    if "n_estimators" in arguments:
        params["n_estimators"] = 3
    return params | PARAMS.get(cls.__name__, {})


def by_hand(cls, seed):
    params = params_of(cls)
    params |= {name: LogisticRegression() for name in INNER if name in params}
    if "estimators" in params:
        params["estimators"] = [("a", LogisticRegression()), ("b", GaussianNB())]
    if "random_state" in inspect.signature(cls).parameters:
        params["random_state"] = seed
    return cls(**params)


def entries(classes, suffix=""):
    return {n: {"method": path_of(c) + suffix, "params": params_of(c)} for n, c in classes.items()}


def test_every_classifier(data, run, plain_loop):
    classes = {name: cls for name, cls in CLASSIFIERS.items() if name not in SEVERAL_LABELS}
    found = run(entries(classes), metrics=METRICS)
    assert len(found) == len(classes) > 40
    for name, cls in classes.items():
        plain_loop(found[name], *data, lambda seed, cls=cls: [by_hand(cls, seed)])


def test_every_classifier_on_three_classes(three_classes, run, plain_loop):
    classes = {n: cls for n, cls in CLASSIFIERS.items() if n not in SEVERAL_LABELS + TWO_CLASSES}
    found = run(entries(classes), dataset={"path": "data.csv", "multiclass": True})
    for name, cls in classes.items():
        plain_loop(found[name], *three_classes, lambda seed, cls=cls: [by_hand(cls, seed)])


@pytest.mark.parametrize("name", SEVERAL_LABELS)
def test_a_classifier_of_several_labels_is_refused_and_does_fail(name, data, experiment):
    method = entries({name: CLASSIFIERS[name]})[name]
    assert "several labels for each row" in experiment(method=method, status=2)
    with pytest.raises((ValueError, IndexError)):
        by_hand(CLASSIFIERS[name], 0).fit(*data)


@pytest.mark.parametrize("name", TWO_CLASSES)
def test_a_classifier_of_two_classes_is_refused_for_three(name, three_classes, experiment):
    method = entries({name: CLASSIFIERS[name]})[name]
    dataset = {"path": "data.csv", "multiclass": True}
    assert "only two classes" in experiment(method=method, dataset=dataset, status=2)
    X, y = three_classes
    with pytest.raises(ValueError):
        by_hand(CLASSIFIERS[name], 0).fit(X, y).predict(X)


@pytest.mark.parametrize("several", [False, True])
def test_every_sampler(several, request, run, plain_loop):
    data = request.getfixturevalue("three_classes" if several else "data")
    found = run(
        entries(SAMPLERS, "+sklearn.naive_bayes.GaussianNB"),
        dataset={"path": "data.csv", "multiclass": several},
        metrics=["f1", "roc-auc"] if several else METRICS,
    )
    assert len(found) == len(SAMPLERS) > 20
    for name, cls in SAMPLERS.items():
        plain_loop(found[name], *data, lambda seed, cls=cls: [by_hand(cls, seed), GaussianNB()])


BOOSTERS = {
    "lightgbm.LGBMClassifier": (LGBMClassifier, {"verbose": -1, "n_jobs": 1}),
    "xgboost.XGBClassifier": (XGBClassifier, {"n_jobs": 1}),
    "catboost.CatBoostClassifier": (
        CatBoostClassifier,
        {"verbose": 0, "thread_count": 1, "allow_writing_files": False},
    ),
}


def test_boosters_alone_after_a_sampler_and_weighted(data, run, plain_loop):
    params = {"n_estimators": 8, "subsample": 0.7}
    methods = {
        prefix + path: {"method": prefix + path, "params": params | more}
        for path in BOOSTERS
        for prefix, more in [
            ("", {}),
            ("weighted+", {}),
            (
                "imblearn.over_sampling.SMOTE+",
                {"sampling_strategy": 0.6, "sampler__k_neighbors": 2},
            ),
        ]
    }
    found = run(methods, metrics=METRICS)
    assert {path.name for path in Path().iterdir()} == {"data.csv", "x.yaml", "results"}
    for path, (cls, quiet) in BOOSTERS.items():

        def alone(seed, cls=cls, quiet=quiet):
            return [cls(random_state=seed, **params, **quiet)]

        def sampled(seed, alone=alone):
            return [SMOTE(sampling_strategy=0.6, k_neighbors=2, random_state=seed), *alone(seed)]

        def weights(y):
            return {"sample_weight": compute_sample_weight("balanced", y)}

        plain_loop(found[path], *data, alone)
        plain_loop(found[f"weighted+{path}"], *data, alone, weights)
        plain_loop(found[f"imblearn.over_sampling.SMOTE+{path}"], *data, sampled)
