"""Reading a large clean CSV file, and the memory that scoring one takes."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import IMBX, Result, process

ROWS, FEATURES = 1_000_000, 30

# Each side is timed in a process of its own, from after its imports.
_TIMED = """
import sys, time
if sys.argv[2] == "without":
    sys.modules["pyarrow"] = None
from pathlib import Path
import pandas
import joblib, imbalance_cli.data.training
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.load import load_datasets
start = time.perf_counter()
if sys.argv[3] == "pandas":
    frame = pandas.read_csv(sys.argv[1])
    seconds = time.perf_counter() - start
    X, y = frame.iloc[:, :-1].to_numpy(), frame["label"] == 1
else:
    (data,) = load_datasets(DatasetSpec(path=(sys.argv[1],)), Path(), CV())
    seconds = time.perf_counter() - start
    X, y = data.rows.X, data.rows.is_positive
import hashlib
print(seconds, hashlib.sha256(X.round(6).tobytes() + bytes(y.astype("uint8").tolist())).hexdigest())
"""


def write_table(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    with path.open("w") as stream:
        print(*(f"x{i}" for i in range(FEATURES)), "label", sep=",", file=stream)
        for start in range(0, rows, 50_000):
            X = random.normal(size=(min(50_000, rows - start), FEATURES))
            labelled = np.column_stack([X, X[:, 0] + X[:, 1] > 2.5])
            np.savetxt(stream, labelled, ["%.6f"] * FEATURES + ["%d"], ",")


def reading(path: Path, pyarrow: str) -> Result:
    seconds: dict[str, list[float]] = {"imbx": [], "pandas": []}
    digests = set()
    for side in [*seconds] * 5:  # in turn, so that both meet the same load
        took, digest = process(sys.executable, "-c", _TIMED, path, pyarrow, side).output.split()
        seconds[side].append(float(took))
        digests.add(digest)
    same = len(digests) == 1
    return Result(
        f"Read a clean CSV, {ROWS:,} × {FEATURES}, {pyarrow} pyarrow",
        "pandas.read_csv",
        min(seconds["imbx"]),
        min(seconds["pandas"]),
        target=1 / 1.5,
        agreement="the same values and labels" if same else "values or labels differ",
        agrees=same,
    )


def scoring(folder: Path, large: Path) -> Result:
    training, small = folder / "training.csv", folder / "small.csv"
    write_table(training, 2000)
    write_table(small, ROWS // 10)
    config, model = folder / "config.yaml", folder / "model.skops"
    config.write_text("dataset: training.csv\nmethod: logistic\n")
    process(IMBX, "fit", config, "--model", model, "--method", "logistic")
    few, many = (process(IMBX, "predict", model, path) for path in (small, large))
    scored = [len(run.output.splitlines()) - 1 for run in (few, many)]
    return Result(
        f"Peak memory of `imbx predict`, {ROWS:,} rows",
        f"itself, on {ROWS // 10:,} rows",
        many.megabytes,
        few.megabytes,
        target=1 / 1.1,
        agreement=f"{scored[0]:,} and {scored[1]:,} rows scored",
        agrees=scored == [ROWS // 10, ROWS],
        unit="MB",
    )


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as name:
        path = Path(name) / "large.csv"
        write_table(path, ROWS)
        yield reading(path, "with")
        yield reading(path, "without")
        yield scoring(Path(name), path)
