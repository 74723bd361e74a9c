"""Timing imbx beside a peer. Each benchmark is a generator of `Result`s; see `__main__`."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
IMBX = str(Path(sys.executable).with_name("imbx"))


@dataclass
class Result:
    work: str
    peer: str
    ours: float
    theirs: float
    target: float  # the least `theirs / ours` that meets the goal
    agreement: str = ""  # how the answers were compared, and what came out
    agrees: bool = True
    unit: str = "s"

    @property
    def met(self) -> bool:
        return self.agrees and self.theirs / self.ours >= self.target


@dataclass
class Finished:
    seconds: float
    megabytes: float  # the peak resident memory of its largest process
    output: str


def best_of(runs: int, work: Callable[[], Any]) -> tuple[float, Any]:
    """The least seconds that `work` took, and what it returned."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), answer


# A child starts with its parent's peak memory, so a small process stands in between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*command: Any, runs: int = 1, **environment: str) -> Finished:
    """The fastest of `runs` runs of a whole process."""
    finished = []
    for _ in range(runs):
        done = subprocess.run(
            [sys.executable, "-c", _MEASURE, *map(str, command)],
            capture_output=True,
            text=True,
            cwd=ROOT,
            env=os.environ | environment,
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        output, _, usage = done.stdout.rstrip("\n").rpartition("\n")
        seconds, peak = map(float, usage.split())
        finished.append(
            Finished(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), output)
        )
    return min(finished, key=lambda run: run.seconds)
