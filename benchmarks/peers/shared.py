"""The paper's five columns from one search of each class. It imports only numpy and scipy."""

import numpy as np
from scipy.spatial import cKDTree

TENTHS = np.arange(1, 11) / 10


def scaled(task, X, Q):
    if task["preprocess"] == "unit-norm":
        return (A / np.linalg.norm(A, axis=1, keepdims=True).clip(1e-300) for A in (X, Q))
    mean, deviation = X.mean(axis=0), X.std(axis=0)
    return ((A - mean) / np.where(deviation > 0, deviation, 1) for A in (X, Q))


def folds(task):
    for train, test in task["inner"]:
        X, Q = scaled(task, task["X"][train], task["X"][test])
        yield X, task["y"][train], Q, task["y"][test]


def f1(called, truth):
    return 2 * called[..., truth == 1].sum(axis=-1) / (called.sum(axis=-1) + truth.sum())


def five_columns(task, nearest):
    """`nearest(rows, queries)` gives the distances to the 3 nearest rows."""

    def search(X, y, Q):
        return nearest(X[y == 0], Q), nearest(X[y == 1], Q)

    merits = 0
    for X, y, Q, truth in folds(task):
        negative, positive = search(X, y, Q)
        merits += f1(np.outer(TENTHS, positive[:, 1]) <= negative[:, 1], truth)

    (X, Q), y = scaled(task, task["X"], task["Q"]), task["y"]
    negative, positive = search(X, y, Q)
    both, rarity = np.hstack([positive, negative]), y.sum() / np.sum(y == 0)
    three = both.argsort(axis=1, kind="stable")[:, :3]
    votes = np.where(three < 3, 1, -1) / np.take_along_axis(both, three, axis=1).clip(1e-300)
    return {
        "3-NN": positive[:, 1] <= negative[:, 1],
        "DUP-kNN": positive[:, 0 if round(1 / rarity) > 1 else 1] <= negative[:, 1],
        "wkNN": votes.sum(axis=1) >= 0,
        "cwkNN": rarity ** (1 / X.shape[1]) * positive[:, 1] <= negative[:, 1],
        "γkNN": TENTHS[merits.argmax()] * positive[:, 1] <= negative[:, 1],
    }


def neighbours(task):
    return five_columns(task, lambda rows, queries: cKDTree(rows).query(queries, 3)[0])
