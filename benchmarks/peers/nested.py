"""Nested cross-validation, with joblib over the outer splits: `nested.py WORK TASKS OUTPUT`.

TASKS is a pickle of the rows and their splits, so the peer pays for neither reading nor splitting.
OUTPUT gets each split's test predictions, by method.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import SVC

from benchmarks.peers.gamma_knn import TENTHS, TWENTY_TENTHS, GammaKNN, nearest

C_VALUES = [0.1, 1, 10, 100]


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
    return {"svm-rbf": tuned(task, SVC(), C=C_VALUES, gamma=[0.01, 0.1, 1])}


def svm_over_weights(task):
    weights = [{1: 2 - t, 0: t} for t in (0.2, 0.4, 0.6, 0.8)]
    return {"cost-grid+svm-rbf": tuned(task, SVC(), C=C_VALUES[:3], class_weight=weights)}


def smote_with_shared_searches(task):
    """SMOTE+γkNN by hand: each search serves every γ, and the real rows' serve every ratio."""
    from imblearn.over_sampling import SMOTE

    def predictions(X, y, Q, ratios, real_gammas, synthetic_gammas):
        negative, real = (nearest(X[y == label], Q) for label in (0, 1))
        real = np.multiply.outer(real_gammas, real.T)[:, None]
        for ratio in ratios:
            made = X[:0]
            if int(ratio * np.sum(y == 0) - y.sum()) > 0:
                sampler = SMOTE(sampling_strategy=ratio, random_state=task["seed"])
                made = sampler.fit_resample(X, y)[0][len(y) :]
            synthetic = np.multiply.outer(synthetic_gammas, nearest(made, Q).T)[None]
            one_of_each = np.maximum(real[:, :, 0], synthetic[:, :, 0])
            second = np.minimum(np.minimum(real[:, :, 1], synthetic[:, :, 1]), one_of_each)
            yield second <= negative[:, 1]

    X, y, Q = Normalizer().transform(task["X"]), task["y"], Normalizer().transform(task["Q"])
    ratios = [ratio for ratio in TENTHS if ratio > y.sum() / np.sum(y == 0)]
    f1 = np.zeros((len(TENTHS), len(TWENTY_TENTHS), len(ratios)))
    for train, test in task["inner"]:
        grids = predictions(X[train], y[train], X[test], ratios, TENTHS, TWENTY_TENTHS)
        for position, called in enumerate(grids):
            hits = called[..., y[test] == 1].sum(axis=-1)
            f1[..., position] += 2 * hits / (called.sum(axis=-1) + y[test].sum())
    i, j, k = np.unravel_index(f1.argmax(), f1.shape)
    (called,) = predictions(X, y, Q, [ratios[k]], [TENTHS[i]], [TWENTY_TENTHS[j]])
    return {"SMOTE+γkNN": called[0, 0]}


if __name__ == "__main__":
    work, tasks, output = globals()[sys.argv[1]], *map(Path, sys.argv[2:])
    found = Parallel(n_jobs=-1)(delayed(work)(task) for task in pickle.loads(tasks.read_bytes()))
    output.write_bytes(pickle.dumps(found))
