from math import pi
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from imbalance_cli.studies import hubness


@pytest.fixture
def study(imbx):
    """Runs a study, checks that it wrote one figure, and gives its numbers."""

    def run(command):
        imbx("study", *command.split(), "--out", "out")
        assert sorted(p.suffix for p in Path("out").iterdir()) == [".csv", ".pdf", ".png", ".svg"]
        return pd.read_csv(next(Path("out").glob("*.csv")))

    return run


def test_concentration_agrees_with_the_known_values(study):
    rows = study("concentration --dimensions 1,2,3,1000 --points 500")
    assert list(rows.volume_ratio) == pytest.approx([1, pi / 4, pi / 6, 0])
    assert list(rows.mean_distance) == pytest.approx([1 / 3, 0.5214, 0.6617, 12.908], rel=0.04)
    assert rows.relative_spread.iloc[-1] == pytest.approx(np.sqrt(7 / 20 / 1000), rel=0.05)


def test_hubness_is_the_published_one_in_the_cube_and_far_less_on_the_torus(study):
    rows = study("hubness --dimensions 20 --torus-points 1000").set_index(["space", "points"])
    assert rows.skewness["cube", 10_000] == pytest.approx(1.54, abs=0.1)
    assert rows.skewness["torus", 1000] < rows.skewness["cube", 1000] / 3


def naive_occurrences(distances, k):
    np.fill_diagonal(distances, np.inf)
    return np.bincount(np.argsort(distances)[:, :k].ravel(), minlength=len(distances))


@pytest.mark.parametrize("seed", range(3))
def test_occurrences_equal_a_naive_count(seed):
    X = np.random.default_rng(seed).random((150, 8))
    plain, gaps = cdist(X, X), np.abs(X[:, None] - X)
    spread = np.sort(plain)[:, 1:11].mean(axis=1)
    reduced = plain / np.sqrt(np.outer(spread, spread))
    wrapped = np.linalg.norm(np.minimum(gaps, 1 - gaps), axis=-1)
    assert (hubness.occurrences(X, 5) == naive_occurrences(plain, 5)).all()
    assert (hubness.occurrences(X, 5, reduced=True) == naive_occurrences(reduced, 5)).all()
    assert (hubness.occurrences_on_torus(X, 5) == naive_occurrences(wrapped, 5)).all()


def test_tied_neighbours_share_their_place():
    assert hubness.occurrences(np.eye(12), 5) == pytest.approx(np.full(12, 5))


def test_reduction_lowers_the_hubness_of_a_file(study):
    X = np.random.default_rng(0).normal(size=(400, 40))
    table = pd.DataFrame(X).add_prefix("x").assign(label=["yes", "no", "no", "no"] * 100)
    table.to_csv("=$a_b$.csv", index=False, sep=";", decimal=",")
    rows = study("hubness --dataset =$a_b$.csv --target label")
    before, after = rows.skewness
    assert after < before / 2
    assert rows.dataset[0] == "'=$a_b$" and Path("out/hubness-a_b.csv").exists()


def test_the_boundary_drifts_as_positives_get_rarer_and_gamma_brings_it_back(study):
    rows = study("boundary --repeats 10").round({"gamma": 2})
    for _, part in rows.groupby("classes"):
        drift = part.set_index(["k", "gamma", "positives"]).drift
        assert abs(drift[3, 1, 1000]) < 0.02 < drift[3, 1, 100] < drift[3, 1, 10]
        assert drift[1, 1, 10] < drift[3, 1, 10] < drift[9, 1, 10]
        assert abs(drift[3, 0.32, 100]) < drift[3, 1, 100] / 3
        assert abs(drift[3, 0.1, 10]) < drift[3, 1, 10] / 3


def test_svm_regions_have_scikit_learns_errors_and_support_vectors(study):
    rows = study(
        "boundary --dataset iris --positive virginica --features 3 4 --method svm-rbf "
        "--method svm-sigmoid --method 5-NN --param C=10 --param gamma=0.1"
    )
    X, y = load_iris().data[:, 2:], load_iris().target == 2
    for row, kernel in zip(rows.itertuples(), ["rbf", "sigmoid"], strict=False):
        model = make_pipeline(StandardScaler(), SVC(kernel=kernel, C=10, gamma=0.1)).fit(X, y)
        assert row.errors == (model.predict(X) != y).sum()
        assert row.support_vectors == pytest.approx(len(model[-1].support_), abs=1)
    assert np.isnan(rows.support_vectors[2])


def test_the_best_gamma_falls_with_imbalance_and_synthetic_rows_need_a_larger_one(study):
    rows = study("gamma --repeats 1")
    plain, sampled = (part for _, part in rows.groupby("method"))
    best = plain.loc[plain.groupby("imbalance").f1.idxmax()].gamma
    assert best.iloc[0] == pytest.approx(1, abs=0.1) and best.iloc[-1] < 0.7
    peak = sampled.loc[sampled.f1.idxmax()]
    assert len(sampled) == 200 and peak.gamma_synthetic > peak.gamma


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("hubness --dataset yeast66", "did you mean 'yeast6'"),
        ("hubness --dimensions 2,x", "--dimensions"),
        ("hubness --points 5", "needs more than 5 points"),
        ("hubness --dataset wine --points 50", "--points does not go with --dataset"),
        ("boundary --method svm", "--method needs --dataset"),
        ("boundary --dataset wine --method svm-rfb", "did you mean 'svm-rbf'"),
        ("boundary --dataset wine --param gama=1", "did you mean 'gamma'"),
        ("boundary --dataset wine --param k", "NAME=VALUE"),
        ("boundary --dataset wine --features 1 99", "no column 99"),
        ("gamma --dataset iris", "one --positive label"),
    ],
)
def test_bad_usage_is_refused(imbx, command, message):
    assert message in imbx("study", *command.split(), status=2).stderr
    assert not Path("results").exists()
