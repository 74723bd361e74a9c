"""Our search, lent to imbalanced-learn in place of scikit-learn's, with the same answers."""

from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Points, Queries


def neighbours_as_in_scikit_learn(X: Floats, Q: Floats, k: int) -> Ints:
    """The order among tied rows decides a sample, so scikit-learn settles the near-ties."""
    found = Points(X).nearest(Queries(Q), k + 1)
    rounding = 1e-12 * max(np.einsum("ij,ij->i", rows, rows).max() for rows in (X, Q))
    tied = (np.diff(found.distances**2, axis=1) <= rounding).any(axis=1)
    rows = found.rows[:, :k]
    if tied.any():
        from sklearn.neighbors import NearestNeighbors

        rows[tied] = (
            NearestNeighbors(n_neighbors=k).fit(X).kneighbors(Q[tied], return_distance=False)
        )
    return rows


class SamplerSearch:
    """Stands in for `NearestNeighbors` on one fold, and searches once for all the ratios."""

    kneighbors_graph = None  # imbalanced-learn checks that it is there

    def __init__(self, n_neighbors: int) -> None:
        self.n_neighbors = n_neighbors
        self.found: dict[tuple[int, bytes], Ints] = {}

    def __sklearn_clone__(self) -> "SamplerSearch":
        return self

    def set_params(self, n_jobs: Any) -> None:
        """The threads are the runner's to give."""

    def fit(self, X: Floats) -> None:
        self.X = X

    def kneighbors(self, Q: Floats, return_distance: bool) -> Ints:
        key = len(self.X), Q.tobytes()  # X is either all the fold's rows or those of one class
        if key not in self.found:
            self.found[key] = neighbours_as_in_scikit_learn(self.X, Q, self.n_neighbors)
        return self.found[key]
