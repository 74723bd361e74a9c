"""Whole `imbx run` processes on large tables. The peers are timed on a part, and scaled up."""

from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow
import pyarrow.csv
from joblib import Parallel, cpu_count, delayed
from sklearn.datasets import make_classification
from sklearn.svm import SVC

from benchmarks.contest import Contest
from benchmarks.harness import Result, best_of
from benchmarks.peers.expert import svm_predictions
from benchmarks.peers.grid_search import C_VALUES, GAMMAS
from benchmarks.peers.searches import BRUTE_FORCE
from benchmarks.peers.shared import folds, scaled

ROWS, SVM_ROWS, SVM_SAMPLE = 285_000, 50_000, 12_000
INNER, OUTER = 25, 5  # folds of a nested run
FEW = np.arange(5) * (ROWS // 5)
OUTLIERS = {
    "5 values of 10¹² in one column": np.s_[FEW, 0],
    "5 whole rows of 10¹²": np.s_[FEW],
    "a value of 10¹² in each of 5 columns": np.s_[FEW, np.arange(5)],
}


def _contest(folder: str, X: np.ndarray, y: np.ndarray, method: str) -> Contest:
    columns = {f"x{i}": column for i, column in enumerate(X.round(6).T)}
    pyarrow.csv.write_csv(pyarrow.table(columns | {"label": y * 1}), f"{folder}/rows.csv")
    return Contest(folder, {"dataset": "rows.csv", "method": method}, runs=1)


def _normal_rows(rows: int, features: int, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Independent features. Among 30 of them, a tree can pass over almost nothing."""
    random = np.random.default_rng(0)
    y = random.permutation(rows) < share * rows
    return random.normal(size=(rows, features)) * np.where(y, 1.1, 1)[:, None] + y[:, None], y


def _search_classes(search, X: np.ndarray, y: np.ndarray, Q: np.ndarray) -> list[np.ndarray]:
    """The distance to the second nearest row of each class, which decides a vote of 3."""
    classes = (X[y == label] for label in (0, 1))
    return [np.linalg.norm(Q - rows[search(rows, Q, 3)[:, 1]], axis=1) for rows in classes]


def neighbours() -> Iterator[Result]:
    work, (X, y) = f"Nested γkNN on {ROWS:,} × 30", _normal_rows(ROWS, 30, 0.0017)
    with TemporaryDirectory() as folder:
        contest = _contest(folder, X, y, "γkNN")
        ours, task = contest.imbx(2), next(contest.tasks())
        fold = contest.folds()["γkNN", task["place"]]

    train, labels, Q, _ = next(folds(task))
    trials = {
        name: best_of(2, partial(_search_classes, search, train, labels, Q[:4000]))[0]
        for name, search in BRUTE_FORCE.items()
    }
    fastest = min(trials, key=trials.__getitem__)
    search = partial(_search_classes, BRUTE_FORCE[fastest])
    inner, _ = best_of(1, partial(search, train, labels, Q))
    train, Q = scaled(task, task["X"], task["Q"])
    outer, (negative, positive) = best_of(1, partial(search, train, task["y"], Q))
    equal = np.mean((fold.params["gamma"] * positive <= negative) == fold.scores.decision)
    peer = f"one search for each fold, by {fastest}"
    agreement = f"{equal:.2%} of a split's predictions equal"
    yield Result(work, peer, ours.seconds, INNER * inner + OUTER * outer, 10, agreement, equal == 1)
    yield Result(f"{work}: peak memory", "the limit", ours.megabytes, 2000, 1, unit="MB")

    for what, where in OUTLIERS.items():
        wild = X.copy()
        wild[where] = 1e12
        with TemporaryDirectory() as folder:
            seconds = _contest(folder, wild, y, "γkNN").imbx(2).seconds
        yield Result(f"The same with {what}", "imbx without them", seconds, ours.seconds, 1 / 1.5)


def memory() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        peak = _contest(folder, *_normal_rows(1_000_000, 4, 0.01), "γkNN").ours.megabytes
    yield Result("Nested γkNN on 1,000,000 × 4: peak memory", "the limit", peak, 1000, 1, unit="MB")


def _fit_each(X, y, Q, gamma, points):
    return [SVC(gamma=gamma, **point).fit(X, y).predict(Q) for point in points]


def svm() -> Iterator[Result]:
    X, y = make_classification(SVM_ROWS, 20, n_informative=8, weights=[0.95], random_state=0)
    with TemporaryDirectory() as folder:
        contest = _contest(folder, X, y, "svm-rbf")
        ours, task = contest.ours, next(contest.tasks())
        fold = contest.folds()["svm-rbf", task["place"]]

    train, Q = scaled(task, task["X"], task["Q"])
    outer, called = best_of(1, lambda: SVC(**fold.params).fit(train, task["y"]).predict(Q))
    equal = np.mean(called == fold.scores.decision)
    agreement = f"{equal:.2%} of a split's predictions equal; {ours.megabytes:.0f} MB"

    train, labels, Q, _ = next(folds(task))
    part = train[:SVM_SAMPLE], labels[:SVM_SAMPLE], Q[: SVM_SAMPLE * len(Q) // len(train)]
    points, growth = [{"C": C} for C in C_VALUES], (len(train) / SVM_SAMPLE) ** 2
    work = f"`svm-rbf` at its defaults on {SVM_ROWS:,} × 20"
    for peer, script, target in (
        ("GridSearchCV(SVC)", _fit_each, 10),
        ("an expert's script", svm_predictions, 2),
    ):
        timed = Parallel(n_jobs=-1)(
            delayed(best_of)(1, partial(script, *part, gamma, points)) for gamma in GAMMAS
        )
        inner = growth * sum(seconds for seconds, _ in timed)
        theirs = (INNER * inner + OUTER * outer) / cpu_count()
        yield Result(work, peer, ours.seconds, theirs, target, agreement, equal >= 0.999)
