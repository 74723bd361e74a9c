"""PyLMNN on the rows in an .npz file; it adds the learned map and the seconds taken."""

import sys
import time
from unittest.mock import Mock

import numpy as np

sys.modules["pylmnn.bayesopt"] = Mock()  # its tuner, which needs GPyOpt and is not used here
from pylmnn import LargeMarginNearestNeighbor  # noqa: E402

given = dict(np.load(sys.argv[1]))
start = time.perf_counter()
model = LargeMarginNearestNeighbor(n_neighbors=3, init="identity", max_iter=50, n_jobs=-1)
model.fit(given["X"], given["y"])
np.savez(sys.argv[1], seconds=time.perf_counter() - start, L=model.components_)
