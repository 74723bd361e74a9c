from pathlib import Path

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler, TomekLinks
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.errors import InputError
from imbalance_cli.evaluation.nested import fit
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.external.plugins import name_object
from imbalance_cli.methods.grids import expand_values
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.rows import Rows

OWN = """
import random
import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

print("loading")

class Above:
    def __init__(self, level=0.0):
        self.level = level

    def fit(self, X, y):
        if self.level < 0:
            raise RuntimeError("no negative levels")
        X[:] = 0
        return self

    def predict(self, X):
        return (X[:, 0] > self.level).astype(int)

class Halve:
    def fit_resample(self, X, y):
        return X[::2], y[::2]

def tenths(count):
    return count / 10

class Dice:
    def fit(self, X, y):
        self.rate = random.uniform(*Parallel(2)(delayed(tenths)(n) for n in (2, 8)))

    def predict(self, X):
        return np.random.rand(len(X)) < self.rate

class Plain:
    def __init__(self, class_weight=None):
        self.inner = LogisticRegression(class_weight=class_weight)

    def fit(self, X, y):
        self.inner.fit(X, y)

    def predict(self, X):
        return self.inner.predict(X)

class Keeps:
    def __init__(self, steps=0, weights=None, n_jobs=-1, γ=1, **others):
        self.given = dict(steps=steps, weights=weights, n_jobs=n_jobs, γ=γ, **others)

    def fit(self, X, y, sample_weight=None):
        self.sample_weight = sample_weight

    def predict(self, X):
        return X[:, 0] > 0

def forest(depth):
    trees = RandomForestClassifier(3, max_depth=depth)
    return make_pipeline(StandardScaler(), trees)

def broken():
    return 1 / 0

BAYES = make_pipeline(StandardScaler(), GaussianNB())
"""
SMOTE_, TOMEK = "imblearn.over_sampling.SMOTE", "imblearn.under_sampling.TomekLinks"
BAYES, LGBM = "sklearn.naive_bayes.GaussianNB", "lightgbm.LGBMClassifier"
BAGGING = "sklearn.ensemble.BaggingClassifier"


@pytest.fixture(autouse=True)
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(OWN, encoding="utf-8")


def fitted(data, method, objects=None, **params):
    found = resolve(MethodSpec(method, params=params), objects=objects)
    return fit(Problem(Rows(*data)), found).model.estimator


def test_an_own_classifier_is_tuned_and_its_error_fails_only_its_cells(data, run):
    X, y = data
    methods = {
        "tuned": {"method": "own.py:Above", "tune": {"level": [-1, 7, 99]}},
        "broken": {"method": "own.py:Above", "params": {"level": -1}},
        "halved": "own.py:Halve+knn",
        "sampled": {"method": "own.py:Halve+own.Above", "params": {"level": -1}},
    }
    found = run(methods, status=1)
    assert found["tuned"].tp.sum() == y[X[:, 0] > 7].sum()
    assert found["halved"].tp.notna().all()
    line = OWN.splitlines().index('            raise RuntimeError("no negative levels")') + 1
    expected = f"error: RuntimeError: no negative levels (own.py, line {line})"
    assert {*found["broken"].notes, *found["sampled"].notes} == {expected}
    assert "loading" not in run.result.stdout


def test_factories_objects_nested_estimators_and_chains(data, run, plain_loop):
    def forest(seed, **more):
        return StandardScaler(), RandomForestClassifier(3, max_depth=2, random_state=seed, **more)

    def bag(seed):
        tree = DecisionTreeClassifier(max_depth=2, criterion="entropy")
        return [BaggingClassifier(tree, random_state=seed)]

    tree = {"method": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 2}}
    over = {"sampler1__ratio": 0.6, "undersample__ratio": 0.9}
    cases = {
        "own.py:forest": ({"depth": 2}, forest),
        "weighted+own.py:forest": ({"depth": 2}, lambda s: forest(s, class_weight="balanced")),
        "weighted+own.py:Plain": ({}, lambda s: [LogisticRegression(class_weight="balanced")]),
        "own.py:BAYES": (
            {"gaussiannb__var_smoothing": 3},
            lambda s: [StandardScaler(), GaussianNB(var_smoothing=3)],
        ),
        BAGGING: ({"estimator": tree, "estimator__criterion": "entropy"}, bag),
        f"{SMOTE_}+{TOMEK}+{BAYES}": (
            {
                "k_neighbors": 2,
                "smote__sampling_strategy": 0.7,
                "sampler2__sampling_strategy": "all",
            },
            lambda s: [
                SMOTE(k_neighbors=2, sampling_strategy=0.7, random_state=s),
                TomekLinks(sampling_strategy="all"),
                GaussianNB(),
            ],
        ),
        f"oversample+undersample+{BAYES}": (
            over | {"random_state": 5},
            lambda s: [
                RandomOverSampler(sampling_strategy=0.6, random_state=5),
                RandomUnderSampler(sampling_strategy=0.9, random_state=5),
                GaussianNB(),
            ],
        ),
        "smote+weighted+logistic": (
            {"ratio": 0.5},
            lambda s: [
                SMOTE(sampling_strategy=0.5, random_state=s),
                LogisticRegression(class_weight="balanced"),
            ],
        ),
    }
    methods = {name: {"method": name, "params": params} for name, (params, _) in cases.items()}
    found = run(methods | {"weighted": "weighted+own.py:BAYES"})
    for name, (_, make) in cases.items():
        plain_loop(found[name], *data, make)
    plain_loop(
        found["weighted"],
        *data,
        lambda seed: [StandardScaler(), GaussianNB()],
        lambda y: {"sample_weight": compute_sample_weight("balanced", y)},
    )


def test_two_fresh_runs_agree_for_a_class_that_uses_the_global_generators(data, run):
    first, second = (run({"dice": "own.py:Dice"}, "--fresh")["dice"] for _ in range(2))
    assert first.equals(second)
    assert len({*zip(first.tp, first.fp, strict=True)}) == 2  # each split has its own seed


def test_a_class_gets_exactly_its_parameters(data):
    given = {"weights": "distance", "γ": 2, "n_neighbors": 3, "extra": [1, 2]}
    estimator = fitted(data, "own.py:Keeps", **given)
    assert (estimator.given, estimator.sample_weight) == (given | {"steps": 0, "n_jobs": 1}, None)
    estimator = fitted(data, "cone+own.py:Keeps", steps=1, classifier__steps=7)
    assert estimator.given["steps"] == 7
    estimator = fitted(
        data, f"{SMOTE_}+own.py:Keeps", k_neighbors=2, sampler__sampling_strategy=0.5
    )
    assert estimator.given.keys() == {"steps", "weights", "n_jobs", "γ"}


def test_boosters_and_their_subclasses_get_a_seed_and_one_thread(data):
    Path("sub.py").write_text(
        "import xgboost\n"
        "class Sub(xgboost.XGBClassifier):\n"
        "    def __init__(self, **kwargs):\n"
        "        super().__init__(n_estimators=2, **kwargs)\n"
    )
    for name in (LGBM, "xgboost.XGBClassifier", "sub.py:Sub"):
        estimator = fitted(data, name, max_depth=2)
        assert (estimator.random_state, estimator.n_jobs, estimator.max_depth) == (0, 1, 2)
    assert fitted(data, LGBM, n_jobs=2).n_jobs == 2
    cat = fitted(data, "catboost.CatBoostClassifier", iterations=2, random_seed=7, silent=True)
    assert (cat.random_seed_, cat.get_params()["thread_count"]) == (7, 1)
    assert not Path("catboost_info").exists()


def test_an_object_is_cloned_and_left_as_it_was(data):
    X, y = data
    objects, warm = {}, RandomForestClassifier(3, warm_start=True).fit(X, 1 - y)
    name = "+".join(name_object(value, objects) for value in (SMOTE(), warm))
    assert name == "SMOTE()+RandomForestClassifier()"
    expected = RandomForestClassifier(3, max_depth=2, random_state=0)
    expected.fit(*SMOTE(k_neighbors=2, random_state=0).fit_resample(X, y))
    found = fitted(data, name, objects, max_depth=2, k_neighbors=2)
    assert (found.predict_proba(X) == expected.predict_proba(X)).all()
    assert (warm.random_state, warm.max_depth) == (None, None)


def test_a_regressor_takes_several_classes_one_against_the_rest(three_classes):
    X, y = three_classes
    rows = Rows(X, y, classes=("a", "b", "c"))
    model = fit(Problem(rows), resolve(MethodSpec("sklearn.linear_model.Ridge")))
    expected = Ridge().fit(X, 2 * np.eye(3)[y] - 1).predict(X).argmax(axis=1)
    assert model.predict(rows).labels.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"from": 0.01, "to": 100, "times": 10}, (0.01, 0.1, 1.0, 10.0, 100.0)),
        ({"from": 25, "to": 300, "times": 2}, (25, 50, 100, 200)),
        ({"from": 0.1, "to": 0.9, "times": 3}, (0.1, 0.3, 0.9)),
        ({"from": 1, "to": 3}, (1, 2, 3)),
    ],
)
def test_ranges(values, expected):
    assert repr(expand_values("C", values)) == repr(expected)


@pytest.mark.parametrize(
    ("method", "params", "message"),
    [
        ("os.system", {"command": "exit"}, "not a classifier"),
        ("subprocess.Popen", {}, "not a classifier"),
        (BAGGING, {"estimator": {"method": "subprocess.Popen"}}, "not an estimator"),
        (BAGGING, {"estimator": {"method": BAYES, "params": {"x": 1}}}, "argument 'x'"),
        ("own.py:Abov", {}, "did you mean 'Above'"),
        ("own.py", {}, "name the class"),
        ("missing.py:X", {}, "no file"),
        ("own.py:broken", {}, r"division by zero \(own.py, line \d+\)"),
        ("own.py:forest", {}, "needs depth"),
        ("own.py:forest", {"depth": 2, "nothing": 1}, "nothing"),
        ("own.py:Above+knn", {}, "not a sampler"),
        ("threshold+own.py:Above", {}, "decision_function or predict_proba"),
        ("weighted+own.py:Above", {}, "no class weights"),
        ("weighted+smote+logistic", {}, "just before the classifier"),
        ("own.py:Above", {"levle": 1}, "did you mean 'level'"),
        (f"smote+{LGBM}", {"sampling_strategy": 0.5}, "unknown parameter 'sampling_strategy'"),
        (f"{SMOTE_}+{LGBM}", {"k_neighbours": 2}, "did you mean 'k_neighbors'"),
        (f"{SMOTE_}+{LGBM}", {"sampler__max_bin": 2}, "unknown parameter 'sampler__max_bin'"),
        (LGBM, {"sampler__ratio": 1}, "unknown parameter"),
        ("smote+undersample+knn", {"ratio": 1}, "sampler1__ratio or sampler2__ratio"),
        ("smote+knn", {"ratio": 1, "sampler__ratio": 1}, "one parameter"),
        ("boosting", {"n_estimators": 1, "max_iter": 1}, "one parameter"),
        ("random-forest", {"max_dept": 1}, "did you mean 'max_depth'"),
    ],
)
def test_refusals(method, params, message):
    with pytest.raises(InputError, match=message):
        resolve(MethodSpec(method, params=params))


@pytest.mark.parametrize(
    "values",
    [{"from": 0, "to": 1, "times": 2}, {"from": 1, "to": 9, "times": 1}, {"from": 1, "times": 2}],
)
def test_a_range_that_never_ends_is_refused(values):
    with pytest.raises(InputError, match="as a range is"):
        expand_values("C", values)
