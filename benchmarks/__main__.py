"""`python -m benchmarks [NAME ...]` prints a Markdown table; status 1 if a goal is not met."""

import compileall
import os
import sys
from importlib import import_module

from benchmarks.harness import ROOT

# These would hold the peers to a slower BLAS, or to one core. They are read when numpy loads.
HANDICAPS = ("OPENBLAS_", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
SPEED = {
    "paper": "runs.paper",
    "large": "large.neighbours",
    "large-svm": "large.svm",
    "ensembles": "libraries.ensembles",
    "pipelines": "libraries.pipelines",
    "standard": "runs.standard",
    "smote": "runs.smote",
    "svm": "runs.svm",
    "memory": "large.memory",
    "start": "runs.start",
    "search": "kernels.search",
    "trees": "kernels.trees",
    "estimator": "kernels.estimator",
    "lmnn": "kernels.lmnn",
    "reading": "reading.measure",
    "reasons": "reasons.measure",
    "growth": "growth.commands",
    "method-growth": "growth.methods",
}
# These take over half an hour together, so they run only by name.
ACCURACY = {
    "auto": "accuracy.design_tables",
    "auto-flights": "accuracy.flights",
    "auto-classes": "accuracy.several_classes",
    "auto-unseen": "accuracy.unseen_tables",
    "auto-small": "held_out.small_tables",
    "auto-large": "accuracy.three_million",
    "lightgbm": "accuracy.lightgbm",
}
BENCHMARKS = SPEED | ACCURACY


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main(names: list[str]) -> int:
    if unknown := {*names} - BENCHMARKS.keys():
        sys.exit(f"unknown benchmark {unknown.pop()}; choose from {', '.join(BENCHMARKS)}")
    for variable in [variable for variable in os.environ if variable.startswith(HANDICAPS)]:
        del os.environ[variable]
    compileall.compile_dir(ROOT / "imbalance_cli", quiet=1)  # as installing a wheel does
    print("| work | peer | imbx | peer's | ratio | goal | answers |\n" + "|---" * 7 + "|")
    met = True
    for name in names or SPEED:
        module, _, function = BENCHMARKS[name].partition(".")
        for result in getattr(import_module(f"benchmarks.{module}"), function)():
            amounts = [f"{figure(amount)} {result.unit}" for amount in (result.ours, result.theirs)]
            ratio = f"{figure(result.theirs / result.ours)}×"
            goal = f"{figure(result.target)}×" + ("" if result.met else ", **missed**")
            cells = [result.work, result.peer, *amounts, ratio, goal, result.agreement]
            print(f"| {' | '.join(cells)} |", flush=True)
            met &= result.met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
