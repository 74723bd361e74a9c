"""One config, run by imbx and by a peer's script on the same splits."""

import pickle
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import yaml

from benchmarks.harness import IMBX, Finished, Result, process
from imbalance_cli.config.load import load_config
from imbalance_cli.results.store import read_record
from imbalance_cli.runner.plan import make_plan
from imbalance_cli.splits.schemes import inner_splits


class Contest:
    def __init__(self, folder: str, config: dict, runs: int = 3) -> None:
        self.folder, self.config, self.runs = Path(folder), Path(folder, "bench.yaml"), runs
        self.config.write_text(yaml.safe_dump(config))

    def tasks(self) -> Iterator[dict]:
        """What a peer gets of each outer split, the largest first."""
        plan = make_plan(load_config(self.config))
        for data in sorted(plan.datasets, key=lambda data: -data.problem.rows.X.size):
            for split in data.splits:
                rows = data.problem.rows.take(split.train)
                yield (
                    {"X": rows.X, "y": rows.y, "Q": data.problem.rows.X[split.test]}
                    | {"inner": inner_splits(rows, plan.config.cv, split.inner_seed)}
                    | {"preprocess": plan.config.preprocess[0], "seed": split.seed}
                    | {"place": (data.name, split.repeat, split.fold)}
                )

    def imbx(self, runs: int, **environment: str) -> Finished:
        out = self.folder / "results"
        return process(IMBX, "run", self.config, "--fresh", "--out", out, runs=runs, **environment)

    @cached_property
    def ours(self) -> Finished:
        return self.imbx(self.runs)

    def folds(self) -> dict:
        """imbx's results, by method and place."""
        folds = read_record(self.folder / "results/bench", with_scores=True).folds
        return {(fold.method, (fold.dataset, fold.repeat, fold.fold)): fold for fold in folds}

    def against(
        self, work: str, peer: str, script: str, target: float, quick: bool = False
    ) -> Result:
        """A `quick` peer gets the best of as many runs as imbx, on one core and on all."""
        ours, tasks = self.ours, list(self.tasks())
        given, output = self.folder / "tasks", self.folder / "output"
        given.write_bytes(pickle.dumps(tasks))
        command = sys.executable, "-m", "benchmarks.peers.nested", script
        theirs = min(
            process(*command, jobs, given, output, runs=self.runs if quick else 1).seconds
            for jobs in ((1, -1) if quick else (-1,))
        )
        folds = self.folds()
        equal = np.concatenate(
            [
                called == folds[method, task["place"]].scores.decision
                for task, found in zip(tasks, pickle.loads(output.read_bytes()), strict=True)
                for method, called in found.items()
            ]
        ).mean()
        agreement = f"{equal:.2%} of predictions equal; {ours.megabytes:.0f} MB"
        # The peers break ties by row order, where imbx shares the votes.
        return Result(work, peer, ours.seconds, theirs, target, agreement, equal >= 0.99)
