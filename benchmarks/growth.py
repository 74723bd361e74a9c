"""Each command and method against itself on a tenth of the rows.

The commands run inside this process, on one core, so that start-up does not hide their growth.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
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
COMMAND_ROWS = 200_000
# A method gets the first of these on which it takes a second, so that fixed costs hide nothing.
METHOD_ROWS = (10_000, 20_000, 50_000, 100_000, 200_000)
COMPARES_ALL_PAIRS = ("knn", "krnn", "lmnn", "svm", "svr", "smote", "adasyn")  # parts of names

METHODS = [
    *CLASSIFIERS,
    "smote+gamma-knn",
    *(f"{name}+logistic" for name in (*STRATEGIES, THRESHOLD)),
]
OF_SEVERAL_CLASSES = ["gamma-knn", "svm-rbf", "auto", "smote+logistic", "threshold+logistic"]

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


def _write_numbers(rows: int) -> None:
    for name, shares in ("two", [0.95, 0.05]), ("three", [0.85, 0.1, 0.05]):
        X, y = make_classification(
            rows, 20, n_informative=8, n_classes=len(shares), weights=shares, random_state=0
        )
        pd.DataFrame(X.round(6)).add_prefix("x").assign(label=y).to_csv(f"{name}.csv", index=False)


def _seconds(command: str, folder: Path, runs: int) -> float:
    def imbx() -> None:
        done = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        if done.exit_code:
            raise RuntimeError(f"imbx {command}: {done.output}")

    with chdir(folder):
        return best_of(runs, imbx)[0]


def _result(work: str, rows: int, many: float, few: float, allowed: int) -> Result:
    growth = f"{many / few:.1f} times as long"
    return Result(f"{work}, {rows:,} rows", "a tenth of them", many, few, 1 / allowed, growth)


def _folders(parent: str, sizes: Sequence[int], write: Callable[[int], None]) -> dict[int, Path]:
    folders = {rows: Path(parent, str(rows)) for size in sizes for rows in (size // 10, size)}
    for rows, folder in folders.items():
        folder.mkdir()
        with chdir(folder):
            write(rows)
    return folders


def commands() -> Iterator[Result]:
    with TemporaryDirectory() as parent:
        small, large = _folders(parent, [COMMAND_ROWS], _write_payments).values()
        for work, command in COMMANDS.items():
            few = _seconds(command, small, runs=2)  # the first also imports and compiles
            yield _result(work, COMMAND_ROWS, _seconds(command, large, runs=1), few, LINEAR)


def _method(method: str, several: bool, folders: dict[int, Path]) -> Result:
    def seconds(rows: int) -> float:
        dataset = {"path": "three.csv" if several else "two.csv", "multiclass": several}
        config = {"dataset": dataset, "method": method, "cv": {"scheme": "holdout"}}
        (folders[rows] / "method.yaml").write_text(yaml.safe_dump(config))
        return _seconds(RUN.format("method"), folders[rows], runs=1)

    seconds(min(folders))  # it imports and compiles
    for rows in METHOD_ROWS:
        if (many := seconds(rows)) >= 1:
            break
    allowed = QUADRATIC if any(map(method.count, COMPARES_ALL_PAIRS)) else LINEAR
    return _result(
        f"`{method}`" + ", 3 classes" * several, rows, many, seconds(rows // 10), allowed
    )


def methods() -> Iterator[Result]:
    with TemporaryDirectory() as parent:
        folders = _folders(parent, METHOD_ROWS, _write_numbers)
        yield from (_method(method, False, folders) for method in METHODS)
        yield from (_method(method, True, folders) for method in OF_SEVERAL_CLASSES)
