"""Nested cross-validation, with joblib over the outer splits: `nested SCRIPT JOBS TASKS OUTPUT`.

SCRIPT is a function such as `expert.neighbours`. TASKS is a pickle of the rows and their splits, so
the peer pays for neither reading nor splitting. OUTPUT gets each split's predictions, by method.
"""

import pickle
import sys
from importlib import import_module
from pathlib import Path

from joblib import Parallel, delayed

if __name__ == "__main__":
    script, jobs, tasks, output = sys.argv[1:]
    module, _, name = script.partition(".")
    work = delayed(getattr(import_module(f"benchmarks.peers.{module}"), name))
    found = Parallel(n_jobs=int(jobs))(map(work, pickle.loads(Path(tasks).read_bytes())))
    Path(output).write_bytes(pickle.dumps(found))
