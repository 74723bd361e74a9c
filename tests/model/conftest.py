import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml


def simulate(rows, seed=0, days=120):
    """Payments. Fraud has three causes, and `cause` says which one a row has, if just one."""
    random = np.random.default_rng(seed)
    seconds = np.sort(random.integers(0, days * 86_400, rows))
    frame = pd.DataFrame(
        {
            "id": [f"T{number:07}" for number in range(rows)],
            "when": pd.Timestamp("2025-01-01") + pd.to_timedelta(seconds, "s"),
            "amount": random.lognormal(4, 1, rows).round(2),
            "speed": random.normal(size=rows).round(4),
            "noise": random.normal(size=rows).round(4),
            "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 80, rows)),
            "channel": random.choice(["shop", "web", "app"], rows),
            "device": random.choice(["known", "new", "rooted"], rows, p=[0.7, 0.28, 0.02]),
            "merchant": [f"M{number:03}" for number in random.integers(0, 50, rows)],
        }
    )
    fast = random.random(rows) < 0.02
    frame.loc[fast, "speed"] += 6
    causes = pd.DataFrame(
        {"speed": fast, "device": frame.device == "rooted", "merchant": frame.merchant == "M007"}
    )
    chance = np.where(causes.any(axis=1), 0.8, 0.004)
    frame["fraud"] = np.where(random.random(rows) < chance, "yes", "no")
    frame.attrs = {"rate": float(chance.mean())}
    return frame, causes


@pytest.fixture
def payments():
    return simulate


@pytest.fixture
def fitted(imbx):
    """Fits `method` on `frame`, and saves it as the file `m`. Keywords go into the config."""

    def fit(frame, method="logistic", *options, dataset=(), **config):
        frame.to_csv("train.csv", index=False)
        config["dataset"] = {"path": "train.csv", "target": frame.columns[-1], **dict(dataset)}
        config = {"methods": [method], "cv": {"folds": 2, "inner_folds": 3}} | config
        Path("x.yaml").write_text(yaml.safe_dump(config))
        name = method if isinstance(method, str) else method.get("name", method["method"])
        return imbx("fit", "x.yaml", "--model", "m", "--method", name, "-j", 1, *options)

    return fit


@pytest.fixture
def predict(imbx):
    """What `predict` prints for `frame`. Its standard error is then `predict.stderr`."""

    def run(frame, *options, model="m", status=0):
        frame.to_csv("new.csv", index=False)
        result = imbx("predict", model, "new.csv", *options, status=status)
        run.stderr = result.stderr
        if status == 2:
            assert not result.stdout
            return result.stderr
        return pd.read_csv(io.StringIO(result.stdout))

    return run
