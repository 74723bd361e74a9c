import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import settings

from imbalance_cli.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture
def imbx(tmp_path, monkeypatch):
    """Runs the real command line in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def imbx_process(tmp_path, monkeypatch):
    """Like `imbx`, in a new process."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "imbalance_cli", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def write_data(tmp_path):
    """Writes features and labels as a CSV file whose last column is `label`."""

    def write(X, y, name="data.csv"):
        columns = {f"x{i}": column for i, column in enumerate(np.transpose(X))}
        pd.DataFrame(columns | {"label": y}).to_csv(tmp_path / name, index=False)
        return name

    return write


@pytest.fixture
def blobs():
    """Two overlapping classes without ties, a fifth of the rows positive."""

    def make(rows=200, features=3, positives=40, seed=0):
        random = np.random.default_rng(seed)
        y = random.permutation(rows) < positives
        X = (random.normal(size=(rows, features)) + y[:, None]) * (1 + np.arange(features))
        return X, y.astype(int)

    return make


@pytest.fixture
def experiment(imbx, tmp_path):
    """Runs a config, given as keywords, through the command line; returns its folds.csv."""

    def run(*options, status=0, **config):
        config = {"dataset": "data.csv"} | config
        (tmp_path / "x.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
        run.result = imbx("run", "x.yaml", *options, status=status)
        if status < 2:
            return pd.read_csv(
                "results/x/folds.csv", converters={"params": json.loads, "notes": str}
            )
        return run.result.stderr

    return run
