"""What `--reasons 3` adds to `predict`, on a million payments of which 1% are alerts."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import IMBX, Finished, Result, process

ROWS, TRAINING_ROWS = 1_000_000, 10_000
METHODS = ("logistic", "gamma-knn", "auto")
MOST_MEGABYTES = 1000


def payments(rows: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Twelve features, and which of three planted causes of fraud each row has."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 7)).round(3)).add_prefix("x")
    frame["amount"] = random.lognormal(4, 1, rows).round(2)
    frame["age"] = np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 80, rows))
    frame["channel"] = random.choice(["shop", "web", "app"], rows)
    frame["device"] = random.choice(["known", "new", "rooted"], rows, p=[0.7, 0.296, 0.004])
    frame["merchant"] = random.choice([f"M{number:03}" for number in range(250)], rows)
    fast = random.random(rows) < 0.004
    frame["x0"] = (frame.x0 + 6 * fast).round(3)
    causes = pd.DataFrame(
        {"x0": fast, "device": frame.device == "rooted", "merchant": frame.merchant == "M007"}
    )
    frame["fraud"] = 1 * (random.random(rows) < np.where(causes.any(axis=1), 0.8, 0.001))
    return frame, causes


def _predict(folder: Path, *options: str) -> Finished:
    command = [IMBX, "predict", folder / "model", folder / "new.csv", "--top", ROWS // 100]
    return process("sh", "-c", '"$@" > "$0"', folder / "out.csv", *command, *options)


def measure(methods: tuple[str, ...] = METHODS) -> Iterator[Result]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        payments(TRAINING_ROWS, seed=0)[0].to_csv(folder / "train.csv", index=False)
        new, causes = payments(ROWS, seed=1)
        new.to_csv(folder / "new.csv", index=False)
        config = folder / "config.yaml"
        config.write_text(json.dumps({"dataset": "train.csv", "methods": methods}))
        for method in methods:
            options = "--method", method, "--no-estimate", "--out", folder
            process(IMBX, "fit", config, "--model", folder / "model", *options)
            plain, explained = _predict(folder), _predict(folder, "--reasons", "3")
            first = pd.read_csv(folder / "out.csv", usecols=["reason_1"], dtype=str).reason_1
            named = first[causes.any(axis=1)].dropna().str.partition(" = ")[0]
            right = np.mean(
                [name in causes and causes.at[row, name] for row, name in named.items()]
            )
            yield Result(
                f"`predict --reasons 3`, {method}, {ROWS:,} rows",
                "the same without reasons",
                explained.seconds,
                plain.seconds,
                0.5,
                f"{explained.megabytes:,.0f} MB; of {first.count():,} alerts {len(named):,} have a "
                f"planted cause, and the first reason names it for {right:.1%}",
                right >= 0.9 and explained.megabytes < MOST_MEGABYTES,
            )
