"""`auto` beside CatBoost and AutoGluon: scores, and CPU seconds of whole processes on one core.

Every method reads the same CSV file and has the same splits. Each table's scores go to stderr.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd
import yaml
from sklearn.model_selection import StratifiedKFold

from benchmarks import tables
from benchmarks.harness import IMBX, ROOT, Result, process

PEERS = ("catboost", "lightgbm", "autogluon")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Run(NamedTuple):
    score: float
    seconds: float
    megabytes: float


class Trial(NamedTuple):
    table: pd.DataFrame
    folds: int
    categorical: Sequence[str] = ()
    dates: Sequence[str] = ()
    first_fold_only: bool = False

    @classmethod
    def of(cls, task: tables.Task, folds: int, most: int | None = tables.MOST_ROWS) -> "Trial":
        return cls(task.load(most), folds, task.categorical.split(), task.dates.split())


def measured(*command: Any) -> tuple[str, float, float]:
    """What it printed, its CPU seconds and its peak memory."""
    before = sum(os.times()[2:4])
    finished = process(*command, **ONE_THREAD)
    return finished.output, sum(os.times()[2:4]) - before, finished.megabytes


def run_peer(peer: str, trial: Trial, folder: Path) -> Run:
    trial.table.to_csv(file := folder / "table.csv", index=False)
    output, *costs = measured(
        _autogluon_python() if peer == "autogluon" else sys.executable,
        *(ROOT / "benchmarks/peers/learners.py", peer, file, "--folds", trial.folds),
        *("--first", 1 if trial.first_fold_only else trial.folds),
        *("--categorical", *trial.categorical, "--dates", *trial.dates),
    )
    return Run(float(output.split()[-1]), *costs)


def run_imbx(method: str, trial: Trial, folder: Path) -> Run:
    table, several = trial.table, trial.table.label.nunique() > 2
    metric = "f1" if several else "average-precision"
    dataset = {"target": "label", "categorical": list(trial.categorical)}
    dataset |= {"multiclass": True} if several else {"positive": 1}
    config = {"dataset": dataset, "method": method, "metric": metric}
    if trial.first_fold_only:
        splitter = StratifiedKFold(trial.folds, shuffle=True, random_state=0)
        parts = dict(zip(("train", "test"), next(splitter.split(table, table.label)), strict=True))
    else:
        parts, config["cv"] = {"path": slice(None)}, {"folds": trial.folds}
    for key, rows in parts.items():
        table.iloc[rows].to_csv(folder / f"{key}.csv", index=False)
        dataset[key] = f"{key}.csv"
    (file := folder / "trial.yaml").write_text(yaml.safe_dump(config))
    _, *costs = measured(IMBX, "run", file, "--out", folder, "--jobs", 1)
    return Run(pd.read_csv(folder / "trial/folds.csv")[metric].mean(skipna=False), *costs)


def compare(trials: dict[str, Trial], *methods: str) -> dict[str, pd.DataFrame]:
    """For each method, a line of `Run` for each trial."""
    found = {}
    for method in methods:
        run, runs = run_peer if method in PEERS else run_imbx, {}
        for name, trial in trials.items():
            with TemporaryDirectory() as folder:
                runs[name] = run(method, trial, Path(folder))
            print(method, name, *(f"{value:.4g}" for value in runs[name]), file=sys.stderr)
        found[method] = pd.DataFrame(runs.values(), runs.keys())
    return found


def _compile_kernels() -> None:
    """numba does this once for each installation, so it is left out of the timed runs."""
    compare({"warm-up": Trial(tables.simulated(2500), 2, ["shop"])}, "auto")


def _autogluon_python() -> Path:
    folder = ROOT / "build/autogluon"
    python = folder / "bin/python"
    if not (folder / "ready").exists():
        process(sys.executable, "-m", "venv", folder)
        requirements = ROOT / "benchmarks/peers/autogluon-requirements.txt"
        process(python, "-m", "pip", "install", "-r", requirements)
        (folder / "ready").touch()
    return python


def _in_half_the_time(work: str, runs: dict[str, pd.DataFrame], goal: float) -> Result:
    ours, theirs = runs["auto"], runs["catboost"]
    worst = (ours.score - theirs.score).min()
    scores = f"{ours.score.mean():.3f} against {theirs.score.mean():.3f}, for a goal of {goal}"
    scores += f"; on the worst table {worst:+.3f}" * (len(ours) > 1)
    seconds = ours.seconds.sum(), theirs.seconds.sum()
    return Result(work, "CatBoost", *seconds, 2, scores, ours.score.mean() >= goal, "CPU s")


def design_tables() -> Iterator[Result]:
    _compile_kernels()
    trials = {name: Trial.of(task, 3) for name, task in tables.DESIGN.items()}
    runs = compare(trials, "auto", "catboost")
    result = _in_half_the_time("`auto` on 14 tables: average precision", runs, 0.505)
    result.agrees &= (runs["auto"].score - runs["catboost"].score).min() >= -0.02
    yield result


def lightgbm() -> Iterator[Result]:
    """A plug-in must lose nothing by imbx's default encoding. There is no goal for its time."""
    trials = {name: Trial.of(task, 3) for name, task in tables.DESIGN.items()}
    ours, theirs = compare(trials, "lightgbm.LGBMClassifier", "lightgbm").values()
    yield Result(
        "LightGBM as a plug-in on 14 tables: average precision",
        "LightGBM with native categories",
        *(ours.seconds.sum(), theirs.seconds.sum(), 0),
        f"{ours.score.mean():.3f} against {theirs.score.mean():.3f}",
        ours.score.mean() >= theirs.score.mean(),
        "CPU s",
    )


def flights() -> Iterator[Result]:
    _compile_kernels()
    runs = compare({"flights": Trial.of(tables.DESIGN["delays"], 2, None)}, "auto", "catboost")
    result = _in_half_the_time("`auto` on 327,346 flights: average precision", runs, 0.42)
    result.agreement += f"; in {runs['auto'].megabytes.max():,.0f} MB, for a goal of 1,500"
    result.agrees &= runs["auto"].megabytes.max() < 1500
    yield result


def several_classes() -> Iterator[Result]:
    _compile_kernels()
    loaded = {name: tables.with_several_classes(name) for name in tables.SEVERAL_CLASSES.split()}
    trials = {name: Trial(table, 5, categories) for name, (table, categories) in loaded.items()}
    runs = compare(trials, "auto", "gamma-knn", "learned-gamma-knn", "catboost")
    result = _in_half_the_time("`auto` on 10 tables of several classes: macro F1", runs, 0.765)
    result.agreement += f"; `gamma-knn` {runs['gamma-knn'].score.mean():.3f}, for a goal of 0.69"
    result.agreement += f"; `learned-gamma-knn` {runs['learned-gamma-knn'].score.mean():.3f}"
    result.agrees &= runs["gamma-knn"].score.mean() >= 0.69
    yield result


def unseen_tables() -> Iterator[Result]:
    """The aim is to be ahead of both peers, in no more time."""
    _compile_kernels()
    trials = {
        n: Trial.of(task, 3)._replace(first_fold_only=True) for n, task in tables.UNSEEN.items()
    }
    runs = compare(trials, "auto", "learned-gamma-knn", "catboost", "autogluon")
    means = {method: found.score.mean() for method, found in runs.items()}
    for peer in ("CatBoost", "AutoGluon"):
        seconds = runs["auto"].seconds.sum(), runs[peer.lower()].seconds.sum()
        scores = f"{means['auto']:.3f} against {means[peer.lower()]:.3f}"
        scores += f"; `learned-gamma-knn` {means['learned-gamma-knn']:.3f}"
        ahead = means["auto"] > means[peer.lower()]
        work = "`auto` on 10 unseen tables: average precision"
        yield Result(work, peer, *seconds, 1, scores, ahead, "CPU s")


def three_million() -> Iterator[Result]:
    """Linear time is taken to mean at most 1.25 times the seconds for each row."""
    _compile_kernels()
    seconds = {}
    for rows in (300_000, 3_000_000):
        with TemporaryDirectory() as folder:
            tables.simulated(rows).to_parquet(Path(folder, "table.parquet"))
            dataset = {
                "path": "table.parquet",
                "target": "label",
                "categorical": ["shop", "region"],
            }
            config = Path(folder, "fit.yaml")
            config.write_text(yaml.safe_dump({"dataset": dataset, "method": "auto"}))
            model = Path(folder, "model.imbx")
            command = "fit", config, "--method", "auto", "--model", model, "--no-estimate"
            _, seconds[rows], megabytes = measured(IMBX, *command, "--jobs", 1)
    yield Result(
        "`imbx fit` of `auto` on 3,000,000 × 30",
        "ten times its time on a tenth of the rows",
        *(seconds[3_000_000], 10 * seconds[300_000], 0.8),
        f"in {megabytes:,.0f} MB, for a goal of 4,000",
        megabytes < 4000,
        "CPU s",
    )
