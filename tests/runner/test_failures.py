"""What a user sees of an error, of progress and of times."""

import json
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from imbalance_cli.runner.forecast import Forecast
from imbalance_cli.runner.jobs import Attempt
from imbalance_cli.runner.work import expected_seconds
from imbalance_cli.threads import limited_to, loop_of, thread_map

OURS = """\
class Broken:
    def fit(self, X, y):
        secret = 41
        return X[secret, 99]
    def predict(self, X): ...

class Paused(Broken):
    def fit(self, X, y):
        breakpoint()
    def predict(self, X):
        return (X[:, 0] > 0).astype(int)

class Counting(Paused):
    def fit(self, X, y):
        with open("sizes", "a") as log:
            print(len(X), file=log)
"""


@pytest.fixture(autouse=True)
def ours(tmp_path):
    (tmp_path / "ours.py").write_text(OURS)


def test_a_traceback_is_shown_once_and_the_note_has_file_and_line(config, imbx):
    config("ours.py:Broken", "knn", datasets=["wine", "glass"])
    shown = imbx("run", "x.yaml", "-j", 1, status=1).stderr
    assert shown.count("Traceback") == shown.count("return X[secret, 99]") == 1
    notes = pd.read_csv("results/x/folds.csv").notes.dropna()
    assert len(notes) == 10
    assert notes.str.endswith("(ours.py, line 4)").all()


def test_pdb_stops_in_the_frame_that_failed(config, imbx_process):
    result = imbx_process(
        "run", config("ours.py:Broken"), "--pdb", input="p secret + 1\nq\n", status=1
    )
    assert "42" in result.stdout


def test_a_breakpoint_works_with_pdb_and_else_says_so(config, imbx_process):
    config("ours.py:Paused", cv={"folds": 2})
    assert "imbx run --pdb" in imbx_process("run", "x.yaml", "-j", 1, status=1).stderr
    debugged = imbx_process("run", "x.yaml", "--pdb", input="p X.shape\nc\nc\n")
    assert "(89, 13)" in debugged.stdout + debugged.stderr


def test_times_are_taken_after_a_warm_up_and_stay_out_of_folds_csv(config, imbx):
    imbx("run", config("ours.py:Counting", cv={"folds": 2}, metrics=["f1", "fit-time"]), "-j", 1)
    assert Path("sizes").read_text().split() == ["40", "89", "89"]
    assert "fit-time" not in Path("results/x/folds.csv").read_text()
    (row,) = json.loads(imbx("table", "results", "--metric", "fit-time", "--format", "json").stdout)
    assert row["mean"] > 0


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only when the test says so."""
    now = SimpleNamespace(seconds=1.0)
    for module in ("threads", "runner.jobs", "runner.work", "runner.forecast"):
        monkeypatch.setattr(
            f"imbalance_cli.{module}.time", SimpleNamespace(monotonic=lambda: now.seconds)
        )
    return now


def test_the_expected_time_moves_inside_a_fold(clock):
    def fold(_):
        with loop_of(10) as grid:
            for _ in range(10):
                clock.seconds += 2
                grid.step()
                seen.append(expected_seconds(whole))

    seen = []
    with limited_to(1), loop_of(1) as whole, loop_of(1, sequel=1 / 5):
        thread_map(fold, range(5))
    # Five folds of 20 s, and the fit on all of them. One small step shows no pace.
    assert seen == pytest.approx([None] + [120] * 49)


def test_a_slow_start_is_not_taken_for_the_pace(clock):
    with loop_of(1) as whole, loop_of(100) as rounds:
        clock.seconds += 60
        for _ in range(5):
            clock.seconds += 1
            rounds.step()
            expected = expected_seconds(whole)
    assert expected == pytest.approx(160)


class FakeJob:
    def __init__(self, size, method, seconds):
        self.size, self.cell, self.seconds = size, (size, method), seconds


def test_the_time_left_is_within_a_factor_of_two_or_else_not_told(clock):
    costs = {
        "flat": lambda size: 3,
        "quick": lambda size: size / 1e4,
        "square": lambda size: size**2 / 1e5,
    }
    cells = [(n, m, cost(n)) for n in (100, 3000, 2000, 700, 300) for m, cost in costs.items()]
    jobs = [FakeJob(*cell) for _ in range(3) for cell in cells]
    forecast, told = Forecast(jobs), []
    for position, job in enumerate(jobs):
        if left := forecast.outlook().seconds_left:
            told.append(left / sum(later.seconds for later in jobs[position:]))
        with forecast.running(job) as attempts:
            attempts.append(Attempt(job, started=clock.seconds))
            clock.seconds += job.seconds
    assert (
        len(told) == len(jobs) - 6
    )  # all but the smallest dataset's first split, and the largest's
    assert 0.5 < min(told) <= max(told) < 2
