import subprocess
import sys

import pytest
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
