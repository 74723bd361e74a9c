"""One outer split as an expert would write it: each search or kernel matrix is made once."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import ParameterGrid
from sklearn.preprocessing import Normalizer
from sklearn.svm import SVC

from benchmarks.peers.gamma_knn import TENTHS, TWENTY_TENTHS, nearest
from benchmarks.peers.grid_search import C_VALUES, GAMMAS, WEIGHTS
from benchmarks.peers.shared import f1, five_columns, folds, scaled


def neighbours(task):
    return five_columns(task, nearest)


def svm_predictions(X, y, Q, gamma, points):
    """One kernel matrix serves all the `points`."""
    gamma = 1 / (X.shape[1] * X.var()) if gamma == "scale" else gamma
    K, new = rbf_kernel(X, gamma=gamma), rbf_kernel(Q, X, gamma=gamma)
    return np.array([SVC(kernel="precomputed", **point).fit(K, y).predict(new) for point in points])


def _tuned_svm(task, gammas, **grid):
    points = list(ParameterGrid(grid))
    merits = sum(
        np.column_stack([f1(svm_predictions(X, y, Q, gamma, points), truth) for gamma in gammas])
        for X, y, Q, truth in folds(task)
    )
    i, j = np.unravel_index(merits.argmax(), merits.shape)
    X, Q = scaled(task, task["X"], task["Q"])
    return svm_predictions(X, task["y"], Q, gammas[j], [points[i]])[0]


def svm_over_gamma(task):
    return {"svm-rbf": _tuned_svm(task, GAMMAS, C=C_VALUES)}


def svm_over_weights(task):
    return {"cost-grid+svm-rbf": _tuned_svm(task, ["scale"], C=C_VALUES[:3], class_weight=WEIGHTS)}


def smote(task):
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
    merits = np.zeros((len(TENTHS), len(TWENTY_TENTHS), len(ratios)))
    for train, test in task["inner"]:
        grids = predictions(X[train], y[train], X[test], ratios, TENTHS, TWENTY_TENTHS)
        merits += np.stack([f1(called, y[test]) for called in grids], axis=-1)
    i, j, k = np.unravel_index(merits.argmax(), merits.shape)
    (called,) = predictions(X, y, Q, [ratios[k]], [TENTHS[i]], [TWENTY_TENTHS[j]])
    return {"SMOTE+γkNN": called[0, 0]}
