"""Reading large clean CSV files, and the memory that scoring one takes."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import IMBX, Result, process

ROWS, FEATURES = 1_000_000, 30

# Each side is timed in a process of its own, from after its imports.
_TIMED = """
import sys, time
from pathlib import Path
import pandas
import clevercsv, joblib, imbalance_cli.data.training
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.load import load_datasets
start = time.perf_counter()
if sys.argv[3] == "pandas":
    dates = {"parse_dates": ["at"], "date_format": sys.argv[2]} if sys.argv[2] else {}
    frame = pandas.read_csv(sys.argv[1], **dates)
    seconds = time.perf_counter() - start
    if dates:
        frame["at"] = (frame["at"] - pandas.Timestamp(0)) / pandas.Timedelta(days=1)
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


def write_timestamps(path: Path, spelling: str) -> None:
    random = np.random.default_rng(0)
    seconds = 1_600_000_000 + np.cumsum(random.integers(1, 90, ROWS))
    at = pd.to_datetime(seconds, unit="s").strftime(spelling)
    x = random.normal(size=ROWS).round(4)
    pd.DataFrame({"at": at, "x": x, "label": (x > 2) * 1}).to_csv(path, index=False)


def reading(path: Path, what: str, dates: str = "") -> Result:
    seconds: dict[str, list[float]] = {"imbx": [], "pandas": []}
    digests = set()
    for side in [*seconds] * 5:  # in turn, so that both meet the same load
        took, digest = process(sys.executable, "-c", _TIMED, path, dates, side).output.split()
        seconds[side].append(float(took))
        digests.add(digest)
    same = len(digests) == 1
    return Result(
        f"Read a CSV file of {ROWS:,} {what}",
        "pandas.read_csv" + ", told the format" * bool(dates),
        min(seconds["imbx"]),
        min(seconds["pandas"]),
        target=1 / 3,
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
        yield reading(path, f"× {FEATURES} numbers")
        yield scoring(Path(name), path)
        for what, spelling in (("ISO", "%Y-%m-%d %H:%M:%S"), ("day-first", "%d/%m/%Y %H:%M:%S")):
            write_timestamps(path, spelling)
            told = "ISO8601" if what == "ISO" else spelling  # pandas's fastest way for each
            yield reading(path, f"distinct {what} timestamps", told)
