"""`python -m benchmarks [NAME ...]` prints a Markdown table; status 1 if a goal is not met."""

import compileall
import sys

from benchmarks import kernels, reading, runs
from benchmarks.harness import ROOT

BENCHMARKS = {
    "paper": runs.paper,
    "standard": runs.standard,
    "smote": runs.smote,
    "svm": runs.svm,
    "large": runs.large,
    "memory": runs.memory,
    "start": runs.start,
    "search": kernels.search,
    "trees": kernels.trees,
    "estimator": kernels.estimator,
    "lmnn": kernels.lmnn,
    "reading": reading.measure,
}


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main(names: list[str]) -> int:
    if unknown := {*names} - BENCHMARKS.keys():
        sys.exit(f"unknown benchmark {unknown.pop()}; choose from {', '.join(BENCHMARKS)}")
    compileall.compile_dir(ROOT / "imbalance_cli", quiet=1)  # as installing a wheel does
    print("| work | peer | imbx | peer's | ratio | goal | answers |\n" + "|---" * 7 + "|")
    met = True
    for name in names or BENCHMARKS:
        for result in BENCHMARKS[name]():
            amounts = [f"{figure(amount)} {result.unit}" for amount in (result.ours, result.theirs)]
            ratio = f"{figure(result.theirs / result.ours)}×"
            goal = f"{round(result.target, 2):g}×" + ("" if result.met else ", **missed**")
            cells = [result.work, result.peer, *amounts, ratio, goal, result.agreement]
            print(f"| {' | '.join(cells)} |", flush=True)
            met &= result.met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
