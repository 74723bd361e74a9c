"""One outer split as most people would write it: `Pipeline` and `GridSearchCV`."""

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import SVC

from benchmarks.peers.gamma_knn import TENTHS, GammaKNN

C_VALUES, GAMMAS = [0.1, 1, 10, 100], [0.01, 0.1, 1]
WEIGHTS = [{1: 2 - t, 0: t} for t in (0.2, 0.4, 0.6, 0.8)]


def pipeline(task, model):
    scaler = Normalizer() if task["preprocess"] == "unit-norm" else StandardScaler()
    return Pipeline([("scale", scaler), ("model", model)])


def tuned(task, model, **grid):
    grid = {f"model__{name}": values for name, values in grid.items()}
    search = GridSearchCV(pipeline(task, model), grid, scoring="f1", cv=task["inner"])
    return search.fit(task["X"], task["y"]).predict(task["Q"])


def neighbours(task):
    X, y, Q = task["X"], task["y"], task["Q"]
    copies = np.where(y, max(1, round(np.sum(y == 0) / y.sum())), 1)
    scale = pipeline(task, None)[0].fit(X).transform
    duplicated = KNeighborsClassifier(3).fit(scale(X).repeat(copies, axis=0), y.repeat(copies))
    return {
        "3-NN": pipeline(task, KNeighborsClassifier(3)).fit(X, y).predict(Q),
        "DUP-kNN": duplicated.predict(scale(Q)),
        "wkNN": pipeline(task, KNeighborsClassifier(3, weights="distance")).fit(X, y).predict(Q),
        "cwkNN": pipeline(task, GammaKNN(None)).fit(X, y).predict(Q),
        "γkNN": tuned(task, GammaKNN(), gamma=TENTHS),
    }


def svm_over_gamma(task):
    return {"svm-rbf": tuned(task, SVC(), C=C_VALUES, gamma=GAMMAS)}


def svm_over_weights(task):
    return {"cost-grid+svm-rbf": tuned(task, SVC(), C=C_VALUES[:3], class_weight=WEIGHTS)}
