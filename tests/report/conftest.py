"""Records made up for the purpose, so that these tests need no run."""

from pathlib import Path

import numpy as np
import pytest

from imbalance_cli.config.schema import CV, Config, DatasetSpec, MethodSpec
from imbalance_cli.metrics import F1, Counts
from imbalance_cli.results.record import (
    FORMAT,
    DatasetInfo,
    FoldResult,
    Manifest,
    MethodInfo,
    Record,
    Scores,
)
from imbalance_cli.results.store import write_record

ROWS, SPLITS = 500, 5


@pytest.fixture
def awkward():
    return [
        "a_b 50% & c|d #1",
        "$x^2$ \\input{~}",
        "<script>alert(1)</script>",
        "=1+1",
        "../x",
        "[*γkNN*]",
        "_Éloïse ß ą",
        "日本語 Привет 🙂",
    ]


@pytest.fixture
def results(tmp_path):
    """Writes an experiment in which each method is better than the one before it."""

    def write(datasets, methods, name="trial", failed=(), unfinished=(), scheme="stratified"):
        random, folds = np.random.default_rng(0), []
        for dataset in datasets:
            for skill, method in enumerate(methods):
                for fold in range(SPLITS - ((dataset, method) in unfinished)):
                    place = dataset, method, 0, fold
                    if fold == 2 and (dataset, method) in failed:
                        folds.append(FoldResult(*place, None, {}, {}, "ValueError: <b>no</b>"))
                        continue
                    y = np.arange(ROWS // (SPLITS + (scheme == "time"))) < 20
                    scores = 1 / (1 + np.exp(random.normal(size=len(y)) + 1 - y * (1 + skill)))
                    counts = Counts(*map(int, Counts.of(y, scores >= 0.5)))
                    metrics, tested = {"f1": F1.of_counts(counts)}, np.arange(len(y))
                    outcome = counts, metrics, {"gamma": 0.5}, "", Scores(tested, y, scores)
                    folds.append(FoldResult(*place, *outcome))
        specs = tuple(map(DatasetSpec, datasets)), tuple(map(MethodSpec, methods))
        manifest = Manifest(
            FORMAT,
            [],
            Config(*specs, name=name, cv=CV(scheme)),
            [DatasetInfo(dataset, ROWS, 3, 100, "yes", SPLITS, "") for dataset in datasets],
            [MethodInfo(method, "gamma-knn", {}, {"gamma": [0.5, 1]}) for method in methods],
            {"imbx": "1"},
        )
        folder = Path(tmp_path, "results", name)
        folder.mkdir(parents=True, exist_ok=True)
        write_record(Record(manifest, folds), folder, "")
        return folder

    return write
