"""What `imbx run` takes for each method, on its own: `python -m benchmarks.costs [METHOD ...]`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.harness import IMBX, process
from imbalance_cli.methods.catalogue import CLASSIFIERS, STRATEGIES
from imbalance_cli.methods.strategies.samplers import Sampler

SIZES = (1000, 10_000)
METHODS = [
    *CLASSIFIERS,
    *(
        f"{n}+{'gamma-knn' if isinstance(s, Sampler) else 'svm-linear'}"
        for n, s in STRATEGIES.items()
    ),
    "threshold+logistic",
]

if __name__ == "__main__":
    print("| method |", *(f"{rows:,} rows |" for rows in SIZES), "\n|---|---|---|")
    with TemporaryDirectory() as folder:
        for rows in SIZES:
            X, y = make_classification(rows, 20, n_informative=8, weights=[0.95], random_state=0)
            pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(
                f"{folder}/{rows}.csv", index=False
            )
        for method in sys.argv[1:] or METHODS:
            cells = []
            for rows in SIZES:
                config = Path(folder, "cost.yaml")
                config.write_text(f"dataset: {rows}.csv\nmethod: {method}")
                run = process(IMBX, "run", config, "--fresh", "--out", folder)
                cells.append(f"{run.seconds:.1f} s |")
            print(f"| `{method}` |", *cells, flush=True)
