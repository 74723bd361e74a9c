"""One contract for all built-in methods, on the awkward data that rare classes bring."""

import numpy as np
import pytest

from imbalance_cli.config.schema import CV, MethodSpec
from imbalance_cli.evaluation.nested import fit
from imbalance_cli.evaluation.problem import Problem
from imbalance_cli.methods.catalogue import CLASSIFIERS, STRATEGIES
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.methods.strategies.samplers import Sampler
from imbalance_cli.rows import Rows

NAMES = [
    *CLASSIFIERS,
    *(
        f"{n}+{'gamma-knn' if isinstance(s, Sampler) else 'svm-linear'}"
        for n, s in STRATEGIES.items()
    ),
    "threshold+wknn",
]
NOISE = np.random.default_rng(0).normal(size=(40, 3))
ROW = np.arange(40)
AWKWARD = {
    "one positive": (NOISE, ROW < 1),
    "two positives": (NOISE, ROW < 2),
    "two negatives": (NOISE, ROW >= 2),
    "two rows": (NOISE[:2], ROW[:2] < 1),
    "balanced": (NOISE, ROW < 20),
    "one feature, two values": (1.0 * (NOISE[:, :1] > 0), ROW < 9),
    "identical rows": (np.ones((40, 2)), ROW < 9),
    "more features than rows": (NOISE.reshape(10, 12), ROW[:10] < 3),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("data", AWKWARD)
@pytest.mark.parametrize("name", NAMES)
def test_scores_are_finite_agree_with_decisions_and_ignore_other_queries(name, data):
    X, y = AWKWARD[data]
    problem = Problem(Rows(X, y), ("standard",), CV(inner_folds=2))
    fitted, queries = fit(problem, resolve(MethodSpec(name))), np.vstack([X, X + 0.3])
    scores, labels, _ = fitted.predict(Rows(queries))
    positive = labels == 1
    assert np.isfinite(scores).all()
    assert (scores[positive] >= fitted.boundary).all()
    assert (scores[~positive] <= fitted.boundary).all()
    np.testing.assert_allclose(fitted.predict(Rows(queries[-1:]))[0], scores[-1:], atol=1e-6)


SEVERAL = {
    "apart": (np.vstack([NOISE + 9 * axis for axis in np.eye(3)]), np.arange(120) // 40),
    "a class of one row": (NOISE, np.searchsorted([0, 9], ROW)),
    "identical rows": (np.ones((40, 2)), np.searchsorted([3, 9], ROW)),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("data", SEVERAL)
@pytest.mark.parametrize("name", [n for n in NAMES if not resolve(MethodSpec(n)).two_classes_only])
def test_several_classes_get_shares_that_add_up(name, data):
    X, y = SEVERAL[data]
    problem = Problem(Rows(X, y, classes=tuple("abc")), ("standard",), CV(inner_folds=2))
    scores, labels, _ = fit(problem, resolve(MethodSpec(name))).predict(Rows(X))
    assert scores.min() >= 0
    np.testing.assert_allclose(scores.sum(axis=1), np.ones(len(y)))
    assert data != "apart" or np.mean(labels == y) > 0.9
