"""Each feature as the number of its bin, which is all that a tree needs of it."""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.preprocessing import Transform
from imbalance_cli.stored import stored

_ROWS_FOR_EDGES = 200_000  # enough to place 255 quantiles


@stored("bins", "edges")
@dataclass
class Bins(Transform):
    edges: list[Floats]  # for each feature; a value on an edge is in the lower bin

    @classmethod
    def fit(cls, X: Floats, most: int) -> "Bins":
        """At most `most` bins, up to 256, with about as many rows each."""
        return cls([_edges(values, most) for values in X[:: 1 + len(X) // _ROWS_FOR_EDGES].T])

    def __call__(self, X: Floats) -> Floats:
        bins = np.empty(X.shape, np.uint8, order="F")
        for column, edges in enumerate(self.edges):
            bins[:, column] = np.searchsorted(edges, X[:, column])
        return bins  # type: ignore[return-value]


def _edges(values: Floats, most: int) -> Floats:
    distinct, counts = np.unique(values, return_counts=True)
    last_of_bin = np.arange(len(distinct) - 1)
    if len(distinct) > most:
        wanted = np.searchsorted(counts.cumsum(), np.arange(1, most) * len(values) / most)
        last_of_bin = np.unique(wanted.clip(max=len(distinct) - 2))
    return distinct[last_of_bin] / 2 + distinct[last_of_bin + 1] / 2
