"""Records made up for the purpose, so that these tests need no run."""

from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from imbalance_cli.config.schema import CV, Config, DatasetSpec, MethodSpec
from imbalance_cli.metrics import Decisions, find_metric
from imbalance_cli.results.manifest import FORMAT, DatasetInfo, Manifest, MethodInfo, as_plain
from imbalance_cli.results.record import FoldKey, FoldResult, Record
from imbalance_cli.results.store import write_record
from imbalance_cli.rows import Rows

ROWS, SPLITS = 500, 5


@pytest.fixture
def awkward():
    return [
        "a_b 50% & c|d #1",
        "$5 or $\\input{~}$",
        "<script>alert(1)</script>",
        "=1+1",
        "../x",
        "[*γkNN*]",
        "_Éloïse ß ą",
        "日本語 Привет 🙂",
    ]


@pytest.fixture
def results(tmp_path):
    """Writes an experiment in which each method is better than the one before it.

    A dataset or a method is a name, or a name and a dictionary of its further fields.
    """

    def write(
        datasets,
        methods,
        name="trial",
        failed=(),
        unfinished=(),
        scheme="stratified",
        metrics=("f1",),
        step=1.0,
    ):
        random, folds = np.random.default_rng(0), []
        datasets = [
            replace(DatasetInfo(d, ROWS, 3, 100, "yes", SPLITS, ""), **k)
            for d, k in _named(datasets)
        ]
        methods = [
            MethodInfo(m, "gamma-knn", {}, {"gamma": [0.5, 1]}, **k) for m, k in _named(methods)
        ]
        for dataset in datasets:
            for place, method in enumerate(methods):
                cell = dataset.name, method.name
                for fold in range(SPLITS - (cell in unfinished)):
                    key, size = FoldKey(*cell, 0, fold), ROWS // (SPLITS + (scheme == "time"))
                    if fold == 2 and cell in failed:
                        folds.append(FoldResult.failed(key, "ValueError: <b>no</b>"))
                    else:
                        folds.append(_fold(key, size, 1 + step * place, metrics, random))
        config = Config((DatasetSpec("d"),), (MethodSpec("m"),), metrics, name, cv=CV(scheme))
        manifest = Manifest(FORMAT, [], as_plain(config), datasets, methods, {"imbx": "1"})
        folder = Path(tmp_path, "results", name)
        folder.mkdir(parents=True, exist_ok=True)
        write_record(Record(manifest, folds), folder, "")
        return folder

    return write


def _named(entries):
    return [(entry, {}) if isinstance(entry, str) else entry for entry in entries]


def _fold(key, size, skill, metrics, random):
    y = np.arange(size) < 20
    scores = 1 / (1 + np.exp(random.normal(size=size) + 1 - y * skill))
    return FoldResult.finished(
        key,
        positions=np.arange(size),
        rows=Rows(np.empty((size, 0)), y),
        decisions=Decisions(scores, (scores >= 0.5) * 1, scores),
        metrics=list(map(find_metric, metrics)),
        params={"gamma": 0.5},
        notes=[],
        seconds=(skill, skill / 1000),
    )
