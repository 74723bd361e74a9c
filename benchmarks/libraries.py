"""The libraries' own classes inside imbx, beside a script that runs them directly."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml
from sklearn.datasets import make_classification

from benchmarks.harness import IMBX, Result, process
from benchmarks.peers.pipelines import ENSEMBLES, PAIRS, SIZES


def ensembles() -> Iterator[Result]:
    for name in ENSEMBLES:
        work = f"`{name}` tuned over 25 to 200 trees, on 2,000 × 20"
        methods = [{"method": name, "tune": {"n_estimators": SIZES}}]
        yield _contest(work, "GridSearchCV", 2, methods, name, rows=2000, runs=1)


def pipelines() -> Iterator[Result]:
    for rows in 1000, 20_000:
        work = f"5 samplers × 3 scikit-learn classifiers, on {rows:,} × 20"
        yield _contest(work, "imbalanced-learn's Pipeline", 1, PAIRS, "pairs", rows, runs=2)


def _contest(
    work: str, peer: str, target: float, methods: list, script: str, rows: int, runs: int
) -> Result:
    X, y = make_classification(rows, n_informative=8, weights=[0.9], random_state=0)
    with TemporaryDirectory() as temporary:
        data, config, out = (Path(temporary, name) for name in ("data.csv", "x.yaml", "results"))
        pd.DataFrame(X.round(6)).add_prefix("x").assign(label=y).to_csv(data, index=False)
        config.write_text(yaml.safe_dump({"dataset": "data.csv", "methods": methods}))
        ours = process(IMBX, "run", config, "--fresh", "--out", out, runs=runs)
        theirs = process(
            sys.executable, "-m", "benchmarks.peers.pipelines", script, data, runs=runs
        )
        folds = pd.read_csv(out / "x/folds.csv")[["method", "fold", "tp", "fp"]]
    expected = {*map(tuple, json.loads(theirs.output))}
    equal = len(expected & {*folds.itertuples(index=False, name=None)})
    agreement = f"equal counts in {equal} of {len(expected)} test folds"
    return Result(
        work, peer, ours.seconds, theirs.seconds, target, agreement, equal == len(expected)
    )
