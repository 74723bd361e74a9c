import pkgutil

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.method import Batch
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.rows import Rows

CLASSES = {
    "tree": "sklearn.tree.DecisionTreeClassifier",
    "random-forest": "sklearn.ensemble.RandomForestClassifier",
    "extra-trees": "sklearn.ensemble.ExtraTreesClassifier",
    "boosting": "sklearn.ensemble.HistGradientBoostingClassifier",
    "rusboost": "imblearn.ensemble.RUSBoostClassifier",
    "easy-ensemble": "imblearn.ensemble.EasyEnsembleClassifier",
    "balanced-forest": "imblearn.ensemble.BalancedRandomForestClassifier",
}
SMALL = {name: {"n_estimators": 4} for name in CLASSES} | {
    "tree": {"max_depth": 3},
    "boosting": {"max_iter": 9, "min_samples_leaf": 3},
    "easy-ensemble": {"n_estimators": 2},
}


def by_hand(name, seed, **params):
    return pkgutil.resolve_name(CLASSES[name])(random_state=seed, **params)


@pytest.mark.parametrize("several", [False, True])
def test_each_equals_its_class_in_a_plain_loop(several, request, run, plain_loop):
    X, y = request.getfixturevalue("three_classes" if several else "data")
    found = run(
        {name: {"method": name, "params": SMALL[name]} for name in CLASSES},
        dataset={"path": "data.csv", "multiclass": several},
        metrics=["f1", "roc-auc" if several else "average-precision"],
    )
    for name in CLASSES:
        scorer = "predict_proba" if name == "easy-ensemble" else None

        def make(seed, name=name):
            return [by_hand(name, seed, **SMALL[name])]

        plain_loop(found[name], X, y, make, scorer=scorer)


DEEPER = {"method": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 2}}
LINEAR = {"method": "sklearn.linear_model.LogisticRegression"}


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize(
    ("name", "nested", "member"),
    [
        *((name, None, None) for name in CLASSES if name != "tree"),
        ("rusboost", DEEPER, DecisionTreeClassifier(max_depth=2)),
        ("easy-ensemble", LINEAR, LogisticRegression()),
    ],
)
def test_one_fit_gives_every_size(name, nested, member, several, request):
    X, y = request.getfixturevalue("three_classes" if several else "data")
    sizes, params = [2, 1, 3], {"estimator": nested} if nested else {}
    method = resolve(MethodSpec(name, params=params, tune={"n_estimators": sizes}))
    assert method.is_shared("n_estimators")
    batch = Batch(method, method.complete([{"n_estimators": size} for size in sizes]))
    rows = Rows(X[:80], y[:80], classes=tuple(map(str, np.unique(y))))
    found = batch.fit(Training(rows, seed=3), set()).predict(Queries(X[80:]))
    for size, scores, labels in zip(sizes, *found, strict=True):
        params = {"max_iter" if name == "boosting" else "n_estimators": size}
        model = by_hand(name, 3, **params, **({"estimator": member} if nested else {}))
        assert labels.tolist() == model.fit(X[:80], y[:80]).predict(X[80:]).tolist()
        if several:
            np.testing.assert_allclose(scores, model.predict_proba(X[80:]))
