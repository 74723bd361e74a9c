"""A real Dask scheduler and its workers on loopback, in a folder that has none of our files."""

import json
import socket
import subprocess
from pathlib import Path

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

FOLDS = Path("results/x/folds.csv")


@pytest.fixture
def remote(tmp_path):
    (tmp_path / "remote").mkdir()
    return tmp_path / "remote"


@pytest.fixture
def cluster(start, wait_until, remote):
    """Starts a scheduler and its workers, and gives the address."""

    def launch(*worker_options, workers=2):
        quiet = {"module": "dask", "cwd": remote, "stderr": subprocess.DEVNULL}
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        card = remote / "scheduler.json"
        start("scheduler", *local, "--port", 0, "--scheduler-file", card, **quiet)
        for _ in range(workers):
            start("worker", *local, *worker_options, "--scheduler-file", card, **quiet)
        wait_until(lambda: card.exists() and card.read_text().endswith("}"))
        return json.loads(card.read_text())["address"]

    return launch


@pytest.fixture
def fitting(remote, wait_until):
    """Waits for a plug-in to begin a fit, and gives its process."""

    def find():
        wait_until(lambda: list(remote.glob("fitting-*")))
        return psutil.Process(int(next(remote.glob("fitting-*")).name.partition("-")[2]))

    return find


def cells_done():
    return pd.read_csv(FOLDS).groupby("method").tp.count().to_dict()


def test_the_record_equals_a_local_one_though_a_worker_is_killed(
    config, cluster, remote, start, fitting, wait_until, alive, imbx
):
    config("gamma-knn", "smote+knn", "svm-rbf", "faulty.py:Held")
    run = start("run", "x.yaml", "--cluster", cluster("--nthreads", 1))
    fit = fitting()
    fit.parent().kill()  # the Dask worker
    wait_until(lambda: not alive(fit))
    (remote / "go").touch()
    assert run.wait(timeout=180) == 0, run.stderr.read()
    assert "Traceback" not in run.stderr.read()
    on_cluster = FOLDS.read_bytes()
    Path("go").touch()
    imbx("run", "x.yaml", "--fresh")
    assert FOLDS.read_bytes() == on_cluster


def test_a_crash_spares_the_worker_and_the_tasks_beside_it(config, cluster, remote, imbx_process):
    slow = {"method": "faulty.py:Steady", "params": {"seconds": 2}}
    config("faulty.py:Fatal", slow, "knn", cv={"scheme": "viola2019", "repeats": 1})
    address = cluster("--nthreads", 3, workers=1)
    result = imbx_process("run", "x.yaml", "--cluster", address, status=1)
    assert cells_done() == {"faulty.py:Fatal": 0, "faulty.py:Steady": 1, "knn": 1}
    assert "faulty.py:Fatal on wine: error: its worker process died" in result.stderr
    assert (remote / "deaths").read_text() == "xxx"


def test_a_cell_past_the_time_limit_frees_its_worker(config, cluster, imbx_process):
    config("faulty.py:Held", "knn", cv={"scheme": "viola2019", "repeats": 2}, time_limit=3)
    address = cluster("--nthreads", 1, workers=1)
    result = imbx_process("run", "x.yaml", "--cluster", address, status=1)
    assert cells_done() == {"faulty.py:Held": 0, "knn": 2}
    assert "faulty.py:Held on wine: error: stopped at the time limit of 3 s" in result.stderr


def test_the_work_of_a_killed_run_stops(config, cluster, start, fitting, wait_until, alive):
    address = cluster("--nthreads", 1, workers=1)
    run = start("run", config("faulty.py:Held"), "--cluster", address)
    fit = fitting()
    worker = fit.parent()
    run.kill()
    wait_until(lambda: not alive(fit), seconds=60)
    assert alive(worker)


def test_no_child_holds_up_a_worker_that_is_told_to_end(
    config, cluster, fitting, wait_until, alive, imbx_process
):
    address = cluster("--nthreads", 1, workers=1)
    imbx_process("run", config("faulty.py:Steady"), "--cluster", address)
    child = fitting()
    worker = child.parent()
    with Client(address) as client:
        client.retire_workers(list(client.nthreads()), close_workers=True)
    wait_until(lambda: not alive(worker) and not alive(child), seconds=60)


def test_an_adaptive_cluster_grows_from_no_workers(config, imbx_process):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    with LocalCluster(n_workers=0, threads_per_worker=1, protocol="tcp", **local) as cluster:
        cluster.adapt(minimum=0, maximum=1)
        result = imbx_process("run", config("knn"), "--cluster", cluster.scheduler_address)
    assert "Waiting for workers" in result.stderr
    assert cells_done() == {"knn": 5}


def test_a_lost_scheduler_ends_the_run(config, start, wait_until):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **local) as cluster:
        run = start("run", config("knn"), "--cluster", cluster.scheduler_address)
        wait_until(lambda: cluster.scheduler.tasks)
    assert run.wait(timeout=90) == 2
    assert "lost the scheduler" in run.stderr.read()


def test_an_unreachable_scheduler(config, imbx_process):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        result = imbx_process("run", config("knn"), "--cluster", address, status=2)
    assert result.stderr.startswith(f"Error: no Dask scheduler answers at {address}")
    assert result.stderr.count("\n") == 1
