"""Real processes that are killed, hang or crash."""

import os
import random
import signal
import sqlite3
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

FOLDS = Path("results/x/folds.csv")


def cached():
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect("file:results/.cache/work.sqlite?mode=ro", uri=True)) as cache,
    ):
        return cache.execute("SELECT count(*) FROM outcomes").fetchone()[0]
    return 0


@pytest.mark.parametrize("kill", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_its_parent_and_finished_work_is_kept(
    config, start, wait_until, alive, imbx, kill
):
    config("knn", "faulty.py:Held")
    run = start("run", "x.yaml", "--jobs", 2)
    wait_until(lambda: len(list(Path().glob("fitting-*"))) == 2 and cached() == 2)
    workers = run.children(recursive=True)
    assert len(workers) >= 2
    run.send_signal(kill)
    run.wait(timeout=20)
    wait_until(lambda: not any(map(alive, workers)), seconds=20)
    Path("go").touch()
    assert "Reusing 2 of 10" in imbx("run", "x.yaml").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
@pytest.mark.parametrize("victim", ["parent", "worker"])
def test_forked_workers_are_replaced_or_end_with_their_parent(
    config, start, wait_until, alive, imbx, victim
):
    config("gamma-knn", "svm-linear", datasets=["glass", "yeast6"], cv={"repeats": 10})
    imbx("run", "x.yaml", "--out", "alone", "--jobs", 1)
    run = start("run", "x.yaml", "--jobs", 2)
    wait_until(cached)
    workers = run.children()
    assert [worker.cmdline() for worker in workers] == [run.cmdline()] * 2
    (run if victim == "parent" else workers[0]).kill()
    assert run.wait(timeout=120) == (-signal.SIGKILL if victim == "parent" else 0)
    wait_until(lambda: not any(map(alive, workers)), seconds=20)
    if victim == "parent":
        imbx("run", "x.yaml")
    assert FOLDS.read_bytes() == Path("alone/x/folds.csv").read_bytes()


@pytest.mark.parametrize("command", [["run"], ["fit", "--method", "svm", "--model", "m.imbx"]])
def test_ctrl_c_stops_a_long_svm_fit(config, start, wait_until, command):
    endless = {"C": 1e6, "gamma": 1, "kernel": "poly"}
    config(
        "knn",
        {"name": "svm", "method": "sklearn.svm.SVC", "params": endless},
        datasets="pima",
        preprocess="none",
    )
    run = start(command[0], "x.yaml", "--jobs", 1, *command[1:])

    def busy_seconds():
        return sum(p.cpu_times().user for p in [run, *run.children(recursive=True)])

    wait_until(lambda: busy_seconds() > 6)
    os.killpg(run.pid, signal.SIGINT)  # as a terminal does
    assert run.wait(timeout=20) == 130
    assert run.stderr.read().splitlines()[-1] == "Interrupted."


def test_ctrl_c_leaks_no_semaphore_where_they_have_names(config, start, wait_until):
    Path("spawning.py").write_text(  # as on macOS, and from Python 3.14
        "import multiprocessing, imbalance_cli.__main__ as imbx\n"
        "multiprocessing.set_start_method('spawn')\n"
        "imbx.start()"
    )
    run = start("run", config("faulty.py:Held"), "--jobs", 1, module="spawning")
    wait_until(lambda: list(Path().glob("fitting-*")))
    run.send_signal(signal.SIGINT)
    assert run.wait(timeout=20) == 130
    assert run.stderr.read() == "Interrupted.\n"


def test_a_run_needs_nothing_on_the_path_and_no_psutil(config, imbx_process):
    Path("bare").mkdir()
    Path("bare/psutil.py").write_text("raise ImportError")
    bare = {"PATH": "", "PYTHONPATH": os.pathsep.join(["bare", *sys.path])}
    assert imbx_process("run", config("logistic"), env=bare).stderr == "Wrote results/x.\n"


def test_an_interrupted_run_shows_what_is_unfinished_but_replaces_no_record(
    config, start, wait_until, imbx
):
    def interrupt():
        run = start("run", config("knn", "faulty.py:Held"), "--jobs", 1, "--fresh")
        wait_until(lambda: list(Path().glob("fitting-*")))
        run.send_signal(signal.SIGINT)
        assert run.wait(timeout=20) == 130
        next(Path().glob("fitting-*")).unlink()

    interrupt()
    assert "unfinished" in imbx("table", "results").stdout
    imbx("run", config("knn"))
    whole = FOLDS.read_bytes()
    interrupt()
    assert FOLDS.read_bytes() == whole


def test_a_killed_worker_is_replaced(config, imbx_process):
    imbx_process("run", config("faulty.py:FatalOnce"), "--jobs", 1)
    assert Path("deaths").read_text() == "x"
    assert pd.read_csv(FOLDS).tp.notna().all()


def test_a_method_that_always_kills_its_worker_fails_alone(config, imbx_process):
    result = imbx_process(
        "run", config("faulty.py:Fatal", "faulty.py:Steady", cv={"folds": 2}), status=1
    )
    assert Path("deaths").read_text() == "x" * 3 * 2
    assert pd.read_csv(FOLDS).tp.notna().tolist() == [False, False, True, True]
    assert "faulty.py:Fatal on wine: error: its worker process died" in result.stderr
    assert cached() == 2  # failures are not kept


def test_workers_use_one_thread_whatever_they_inherit(config, imbx_process):
    environment = os.environ | {"OMP_NUM_THREADS": "8", "OPENBLAS_NUM_THREADS": "8"}
    imbx_process("run", config("faulty.py:OneThread"), "--jobs", 1, env=environment)
    assert pd.read_csv(FOLDS).tp.notna().all()


def test_a_time_limit_fails_only_the_slow_cell(config, imbx_process):
    imbx_process("run", config("faulty.py:Held", "knn", time_limit=2), status=1)
    folds = pd.read_csv(FOLDS).set_index("method")
    assert set(folds.loc["faulty.py:Held"].notes) == {"error: stopped at the time limit of 2 s"}
    assert folds.loc["knn"].tp.notna().all()


def test_killed_at_20_random_moments_it_ends_with_the_same_record(config, start, wait_until, imbx):
    config("gamma-knn", "krnn", datasets=["glass", "yeast6"], cv={"repeats": 40})
    imbx("run", "x.yaml", "--out", "unbroken")
    expected = {path.name: path.read_bytes() for path in Path("unbroken/x").iterdir()}
    del expected["scores.npz"], expected["times.csv"]  # they hold times

    def drafts():
        return set(Path("results/x").glob(".*.part"))

    def start_until_changed(watched):
        before, run = watched(), start("run", "x.yaml")
        wait_until(lambda: watched() not in (before, 0, set()) or run.poll() is not None)
        return run

    moments, killed = random.Random(0), 0
    for watched, delay in [(cached, 0.03)] * 14 + [(drafts, 0.005)] * 6:  # computing, then writing
        run = start_until_changed(watched)
        time.sleep(moments.uniform(0, delay))
        with suppress(psutil.NoSuchProcess):
            run.kill()
        killed += run.wait() == -signal.SIGKILL
        for name, content in expected.items():
            assert (
                not Path("results/x", name).exists()
                or Path("results/x", name).read_bytes() == content
            )
    assert killed >= 15
    imbx("run", "x.yaml")
    assert FOLDS.read_bytes() == expected["folds.csv"]
    assert {path.name for path in Path("results/x").iterdir()} == {
        *expected,
        "scores.npz",
        "times.csv",
    }
