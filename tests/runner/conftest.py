import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import yaml

# Plain classes: without scikit-learn's import, a worker starts a second sooner.
FAULTY = """
import os, signal, time
from pathlib import Path

class Steady:
    def __init__(self, seconds=0):
        self.seconds = seconds
    def fit(self, X, y):
        Path(f"fitting-{os.getpid()}").touch()
        time.sleep(self.seconds)
    def predict(self, X):
        return (X[:, 0] > 0.5).astype(int)

class Fatal(Steady):
    def fit(self, X, y):
        with open("deaths", "a") as log:
            log.write("x")
        os.kill(os.getpid(), signal.SIGKILL)

class FatalOnce(Steady):
    def fit(self, X, y):
        if not Path("deaths").exists():
            Fatal().fit(X, y)

class Held(Steady):
    def fit(self, X, y):
        super().fit(X, y)
        while not Path("go").exists():
            time.sleep(0.05)

class OneThread(Steady):
    def fit(self, X, y):
        import sklearn.cluster, threadpoolctl
        assert {pool["num_threads"] for pool in threadpoolctl.threadpool_info()} == {1}
"""


@pytest.fixture
def config(tmp_path, monkeypatch):
    """Writes x.yaml, beside a file of plug-ins that misbehave."""
    monkeypatch.chdir(tmp_path)
    Path("faulty.py").write_text(FAULTY)

    def write(*methods, file="x.yaml", **more):
        Path(file).parent.mkdir(exist_ok=True)
        Path(file).write_text(yaml.safe_dump({"datasets": "wine", "methods": list(methods)} | more))
        return file

    return write


@pytest.fixture
def start():
    """Starts a module in the background. It and its children end with the test."""
    started = []
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)

    def run(*arguments, module="imbalance_cli", **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | options
        command = [sys.executable, "-m", module, *map(str, arguments)]
        started.append(psutil.Popen(command, text=True, start_new_session=True, **options))
        return started[-1]

    yield run
    signal.signal(signal.SIGINT, inherited)
    for process in started:
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                member.kill()
        process.wait()


@pytest.fixture
def wait_until():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait


@pytest.fixture
def alive():
    def check(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    return check
