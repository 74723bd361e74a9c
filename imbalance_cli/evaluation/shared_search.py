"""Deciding when the folds of a large dataset share one search; see `geometry/shortlists.py`.

Sharing changes no result. The whole table only proposes candidates, and each fold measures them
under its own preprocessing.
"""

import math
from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np

from imbalance_cli.arrays import Ints
from imbalance_cli.config.schema import CV, Step
from imbalance_cli.geometry.shortlists import Shortlists
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.method import Batch
from imbalance_cli.methods.neighbours.kinds import kinds_of
from imbalance_cli.preprocessing import fit_transform
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import Split

_FEWEST_ROWS, _FEWEST_FEATURES = 20_000, 8  # below either, a fold's own search is cheap
_LONGEST_LIST = 48
_COST = 1.5  # of the deep search for each pair of rows, where a fold's own costs 1


class SharedSearch:
    def __init__(self, rows: Rows, steps: Sequence[Step], cv: CV, splits: Sequence[Split]) -> None:
        self._rows, self._steps, self._cv, self._splits = rows, steps, cv, splits
        self._shortlists: Shortlists | None = None
        self._lock = Lock()

    def __reduce__(self) -> Any:
        """Another process gets None: it would make the whole search for its one split."""
        return type(None), ()

    def answer(
        self, batches: list[Batch], training: Training, train: Ints, queries: Queries, test: Ints
    ) -> None:
        """Let `queries` know their nearest rows of the largest class, if sharing pays."""
        if len(train) < _FEWEST_ROWS or training.X.shape[1] < _FEWEST_FEATURES:
            return
        if not (served := [batch for batch in batches if batch.searches_plainly]):
            return
        label, k = int(training.rows.class_sizes.argmax()), queries.depth
        at = train[training.rows.y == label]
        # Enough that k of a list's rows are in `at`, but for bad luck of 3 standard deviations.
        length = math.ceil((k + 3 * math.sqrt(k)) * len(self._rows) / len(at))
        pairs = self._pairs(any(batch.method.grid for batch in served)) * len(at) / len(train)
        if length > _LONGEST_LIST or pairs < _COST * len(self._rows) ** 2:
            return
        points = kinds_of(training, "euclidean", "none")[label].points
        if found := self._lists(length).nearest(points, at, queries.X, test, k):
            queries.found[points] = found

    def _pairs(self, tuned: bool) -> float:
        """How many pairs of rows the folds would compare, each on its own."""
        inner = tuned * (1 - 1 / self._cv.inner_folds)
        return sum(len(s.train) * (len(s.test) + inner * len(s.train)) for s in self._splits)

    def _lists(self, length: int) -> Shortlists:
        with self._lock:
            if self._shortlists is None:
                complete = not np.isnan(self._rows.X).any()
                _, X = fit_transform(self._rows, self._steps, self._cv, complete=complete)
                self._shortlists = Shortlists(X, length)
            return self._shortlists
