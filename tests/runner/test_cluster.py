"""A real Dask scheduler and two workers on loopback, in a folder that has none of our files."""

import json
import socket
import subprocess
from pathlib import Path

import pandas as pd
import psutil
import pytest

FOLDS = Path("results/x/folds.csv")


@pytest.fixture
def remote(tmp_path):
    (tmp_path / "remote").mkdir()
    return tmp_path / "remote"


@pytest.fixture
def address(start, wait_until, remote, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "1")
    quiet = {"module": "dask", "cwd": remote, "stderr": subprocess.DEVNULL}
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    card = remote / "scheduler.json"
    start("scheduler", *local, "--port", 0, "--scheduler-file", card, **quiet)
    for _ in range(2):
        start("worker", *local, "--nthreads", 1, "--scheduler-file", card, **quiet)
    wait_until(lambda: card.exists() and card.read_text().endswith("}"))
    return json.loads(card.read_text())["address"]


def test_the_record_equals_a_local_one_though_a_worker_is_killed(
    config, address, remote, start, wait_until, imbx
):
    config("gamma-knn", "smote+knn", "svm-rbf", "faulty.py:Held")
    run = start("run", "x.yaml", "--cluster", address)
    wait_until(lambda: list(remote.glob("fitting-*")))
    psutil.Process(int(next(remote.glob("fitting-*")).name.partition("-")[2])).kill()
    (remote / "go").touch()
    assert run.wait(timeout=180) == 0, run.stderr.read()
    on_cluster = FOLDS.read_bytes()
    Path("go").touch()
    imbx("run", "x.yaml", "--fresh")
    assert FOLDS.read_bytes() == on_cluster


def test_a_task_that_always_kills_its_worker_fails_its_cell(config, address, imbx_process):
    config("faulty.py:Fatal", "knn", cv={"scheme": "viola2019", "repeats": 1})
    result = imbx_process("run", "x.yaml", "--cluster", address, status=1)
    assert "faulty.py:Fatal on wine: error: it killed every Dask worker" in result.stderr
    assert pd.read_csv(FOLDS).tp.notna().tolist() == [False, True]


def test_an_unreachable_scheduler(config, imbx_process):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        result = imbx_process("run", config("knn"), "--cluster", address, status=2)
    assert result.stderr.startswith(f"Error: no Dask scheduler answers at {address}")
    assert result.stderr.count("\n") == 1
