"""Plain pipelines in a joblib loop: `pipelines.py WORK FILE` prints each test fold's counts."""

import json
import pkgutil
import sys

import numpy as np
from imblearn.pipeline import make_pipeline
from joblib import Parallel, delayed
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import StandardScaler

SIZES = [25, 50, 100, 150, 200]
ENSEMBLES = {
    "random-forest": (RandomForestClassifier, "n_estimators"),
    "boosting": (HistGradientBoostingClassifier, "max_iter"),
}
SAMPLERS = [
    "imblearn.over_sampling.SMOTE",
    "imblearn.over_sampling.BorderlineSMOTE",
    "imblearn.over_sampling.ADASYN",
    "imblearn.over_sampling.RandomOverSampler",
    "imblearn.under_sampling.RandomUnderSampler",
]
CLASSIFIERS = [
    "sklearn.linear_model.LogisticRegression",
    "sklearn.neighbors.KNeighborsClassifier",
    "sklearn.tree.DecisionTreeClassifier",
]
PAIRS = [f"{sampler}+{classifier}" for sampler in SAMPLERS for classifier in CLASSIFIERS]
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def model_for(method, seed):
    if method in ENSEMBLES:
        cls, size = ENSEMBLES[method]
        pipeline = make_pipeline(StandardScaler(), cls(random_state=seed))
        grid = {f"{cls.__name__.lower()}__{size}": SIZES}
        return GridSearchCV(pipeline, grid, scoring="f1", cv=FOLDS)
    steps = [pkgutil.resolve_name(path)() for path in method.split("+")]
    for step in steps:
        if "random_state" in step.get_params():
            step.set_params(random_state=seed)
    return make_pipeline(StandardScaler(), *steps)


def counts(method, fold, X, y, train, test):
    called = model_for(method, fold).fit(X[train], y[train]).predict(X[test])
    return method, fold, int(called @ y[test]), int(called @ (1 - y[test]))


if __name__ == "__main__":
    work, file = sys.argv[1:]
    table = np.loadtxt(file, delimiter=",", skiprows=1)
    X, y = table[:, :-1], table[:, -1].astype(int)
    found = Parallel(n_jobs=-1)(
        delayed(counts)(method, fold, X, y, *part)
        for method in (PAIRS if work == "pairs" else [work])
        for fold, part in enumerate(FOLDS.split(X, y))
    )
    print(json.dumps(found))
