"""The search, the estimators and LMNN, from Python, beside the libraries that do the same."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import scale

from benchmarks.harness import ROOT, Result, best_of, process
from benchmarks.peers.gamma_knn import TENTHS, GammaKNN
from benchmarks.peers.searches import BRUTE_FORCE, TREES
from imbalance_cli import GammaKNNClassifier, LMNNClassifier
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.load import load_datasets
from imbalance_cli.geometry.space import Points, Queries
from imbalance_cli.methods.neighbours.lmnn import Loss

K = 5


def _product(X, Q, _):
    rows, queries, block = X.astype("f4").T, Q.astype("f4"), np.empty((2000, len(X)), "f4")
    for start in range(0, len(Q), len(block)):
        np.matmul(queries[start : start + len(block)], rows, out=block)


def _search(rows: int, queries: int, d: int, peers: dict, target: float, runs: int) -> Result:
    """Building the index counts, on both sides. The first peer, in float64, is the oracle."""
    random = np.random.default_rng(d)
    X, Q = random.normal(size=(rows, d)), random.normal(size=(queries, d))
    ours, found = best_of(runs + 1, lambda: Points(X).nearest(Queries(Q), K).rows)
    timed = {name: best_of(runs, partial(peer, X, Q, K)) for name, peer in peers.items()}
    fastest = min(timed, key=lambda name: timed[name][0])
    work = f"Exact neighbours, {rows:,} × {d}, {queries:,} queries"
    if (expected := next(iter(timed.values()))[1]) is None:
        return Result(work, fastest, ours, timed[fastest][0], target)
    equal = np.mean(found == expected)
    agreement = f"{equal:.2%} of neighbours equal"
    return Result(work, fastest, ours, timed[fastest][0], target, agreement, equal == 1)


def search() -> Iterator[Result]:
    yield _search(100_000, 50_000, 30, BRUTE_FORCE, 2, runs=1)
    yield _search(20_000, 20_000, 300, BRUTE_FORCE, 1, runs=2)
    yield _search(20_000, 20_000, 300, {"the bare float32 product": _product}, 1 / 1.3, runs=2)


def trees() -> Iterator[Result]:
    for d in (2, 3, 5, 10):
        yield _search(100_000, 20_000, d, TREES, 1, runs=1 if d > 5 else 5)
    yield _search(2000, 500, 2, TREES, 1, runs=50)
    yield _search(1_000_000, 500, 3, TREES, 1, runs=2)


def estimator() -> Iterator[Result]:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(GammaKNN(), {"gamma": TENTHS}, scoring="f1", cv=folds)
    for rows, d in ((500, 10), (20_000, 20)):
        X, y = make_classification(2 * rows, d, n_informative=6, weights=[0.92], random_state=1)

        def fit_and_predict(model, X=X, y=y, rows=rows):
            return model.fit(X[:rows], y[:rows]).predict(X[rows:])

        ours, found = best_of(5, partial(fit_and_predict, GammaKNNClassifier()))
        theirs, expected = min(
            (
                best_of(2, partial(fit_and_predict, search.set_params(n_jobs=jobs)))
                for jobs in (1, -1)
            ),
            key=lambda timed: timed[0],
        )
        equal = np.mean(found == expected)
        work, peer = (
            f"Tuned GammaKNNClassifier, {rows:,} × {d}",
            "GridSearchCV over a vectorised γkNN",
        )
        yield Result(work, peer, ours, theirs, 10, f"{equal:.2%} of predictions equal", equal == 1)


def _lmnn_python() -> Path:
    folder = ROOT / "build/pylmnn"
    python = folder / "bin/python"
    if not (folder / "ready").exists():
        process(os.environ.get("PYTHON311", sys.executable), "-m", "venv", folder)
        requirements = ROOT / "benchmarks/peers/lmnn-requirements.txt"
        process(python, "-m", "pip", "install", "--no-deps", "-r", requirements)
        (folder / "ready").touch()
    return python


def lmnn() -> Iterator[Result]:
    """PyLMNN takes its 50 iterations; imbx, as many as it needs to reach a loss at least as low."""
    for name in ("vehicle", "yeast3", "satimage", "german", "pageblocks"):
        (data,) = load_datasets(DatasetSpec(name), ROOT, CV())
        X, y = scale(data.rows.X), data.rows.is_positive
        loss = Loss(X, y, 3)
        with TemporaryDirectory() as folder:
            np.savez(file := Path(folder, "rows.npz"), X=loss.X, y=y.astype(int))
            process(_lmnn_python(), "-m", "benchmarks.peers.lmnn", file)
            theirs = dict(np.load(file))
        goal = loss(theirs["L"], 0.5)[0]
        for steps in range(5, 305, 5):
            seconds, model = best_of(2, partial(LMNNClassifier(max_iter=steps).fit, X, y))
            if (reached := loss(model.components_ / loss.scale, 0.5)[0]) <= goal:
                break
        agreement = f"loss {reached:.5g} against {goal:.5g}"
        yield Result(
            f"LMNN on {name}",
            "PyLMNN",
            seconds,
            float(theirs["seconds"]),
            5,
            agreement,
            reached <= goal,
        )
