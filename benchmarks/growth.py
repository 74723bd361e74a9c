"""Each command and method against itself on a tenth of the rows.

The commands run inside this process, on one core, so that start-up does not hide their growth.
"""

from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml
from click.testing import CliRunner
from sklearn.datasets import make_classification

from benchmarks.harness import Result, best_of
from benchmarks.reasons import payments
from imbalance_cli.cli import main
from imbalance_cli.methods.catalogue import CLASSIFIERS, STRATEGIES, THRESHOLD

# The most that ten times the rows may cost: 10 and 100 times, with room for sorting and for caches.
LINEAR, QUADRATIC = 20, 200
METHOD_ROWS, COMMAND_ROWS = 10_000, 200_000
COMPARES_ALL_PAIRS = ("knn", "krnn", "lmnn", "svm", "svr", "smote", "adasyn")  # parts of names

METHODS = [
    *CLASSIFIERS,
    *(
        f"{name}+{'logistic' if name != 'smote' else 'gamma-knn'}"
        for name in (*STRATEGIES, THRESHOLD)
    ),
]
OF_SEVERAL_CLASSES = ["gamma-knn", "svm-rbf", "auto", "smote+tree", "threshold+logistic"]

RUN = "run {}.yaml --fresh --pdb"  # --pdb keeps the work in this process
PAYMENTS = {"path": "payments.csv", "target": "fraud", "drop": ["kind"]}
CONFIGS = {
    "typed": {"dataset": PAYMENTS, "methods": ["logistic", "least-squares"]},
    "grouped": {"dataset": PAYMENTS, "cv": {"scheme": "group", "column": "customer"}},
    "costs": {
        "dataset": PAYMENTS | {"costs": {"missed": "amount", "alert": 5}, "budget": "100/week"},
        "metrics": ["savings", "precision@1%", "brier"],
        "cv": {"scheme": "time", "column": "time", "gap": "7d"},
    },
    "classes": {
        "dataset": PAYMENTS | {"target": "kind", "drop": ["fraud"], "multiclass": True},
        "metrics": ["f1", "roc-auc"],
    },
}
COMMANDS = {
    "`init`": "init payments.csv --target fraud --drop kind",
    "`check`": "check typed.yaml",
    "`run`, typed columns": RUN.format("typed"),
    "`run`, by group": RUN.format("grouped"),
    "`run`, by time, with costs and a budget": RUN.format("costs"),
    "`run`, several classes": RUN.format("classes"),
    "`fit`": "fit costs.yaml --model model --jobs 1",
    "`predict`": "predict model payments.csv",
    "`predict --reasons 3`": "predict model payments.csv --reasons 3 --threshold 0.2",
    "`evaluate`": "evaluate model payments.csv",
    "`inspect`": "inspect model",
    "`table`": "table results/typed",
    "`compare`": "compare results/typed",
    "`report`": "report results/typed",
    "`report`, with costs": "report results/costs",
}


def _write_payments(rows: int) -> None:
    """Numbers, gaps, categories and times. The customers grow in number with the rows."""
    table, causes = payments(rows, seed=0)
    random = np.random.default_rng(0)
    minutes = np.sort(random.integers(365 * 24 * 60, size=rows))
    table["time"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(minutes, "min")
    table["customer"] = np.char.add("C", random.integers(rows // 10, size=rows).astype(str))
    table["kind"] = causes.idxmax(axis=1).where(table.fraud == 1, "none")
    table.to_csv("payments.csv", index=False)
    for name, config in CONFIGS.items():
        Path(f"{name}.yaml").write_text(yaml.safe_dump({"methods": ["logistic"]} | config))


def _write_numbers(rows: int, method: str, shares: list[float]) -> None:
    X, y = make_classification(
        rows, 20, n_informative=8, n_classes=len(shares), weights=shares, random_state=0
    )
    pd.DataFrame(X.round(6)).add_prefix("x").assign(label=y).to_csv("numbers.csv", index=False)
    dataset = {"path": "numbers.csv", "multiclass": len(shares) > 2}
    config = {"dataset": dataset, "method": method, "cv": {"scheme": "holdout"}}
    Path("numbers.yaml").write_text(yaml.safe_dump(config))


def _imbx(command: str) -> None:
    done = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    if done.exit_code:
        raise RuntimeError(f"imbx {command}: {done.output}")


def _growth(work: str, command: str, folders: dict[int, Path], allowed: int) -> Result:
    (few, small), (many, large) = folders.items()
    with chdir(small):
        theirs, _ = best_of(2, partial(_imbx, command))  # the first also imports and compiles
    with chdir(large):
        ours, _ = best_of(1, partial(_imbx, command))
    work, peer = f"{work}, {many:,} rows", f"itself, on {few:,}"
    return Result(work, peer, ours, theirs, 1 / allowed, f"{ours / theirs:.1f} times as long")


def _folders(parent: str, rows: int, write) -> dict[int, Path]:
    folders = {size: Path(parent, str(size)) for size in (rows // 10, rows)}
    for size, folder in folders.items():
        folder.mkdir(exist_ok=True)
        with chdir(folder):
            write(size)
    return folders


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as parent:
        folders = _folders(parent, COMMAND_ROWS, _write_payments)
        for work, command in COMMANDS.items():
            yield _growth(work, command, folders, LINEAR)
        for methods, shares in (METHODS, [0.95, 0.05]), (OF_SEVERAL_CLASSES, [0.85, 0.1, 0.05]):
            for method in methods:
                write = partial(_write_numbers, method=method, shares=shares)
                allowed = QUADRATIC if any(map(method.count, COMPARES_ALL_PAIRS)) else LINEAR
                work = f"`{method}`" + ", 3 classes" * (len(shares) > 2)
                folders = _folders(parent, METHOD_ROWS, write)
                yield _growth(work, RUN.format("numbers"), folders, allowed)
