"""A dataset's rows, and the protocol that every method follows on them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from imbalance_cli.arrays import Ints
from imbalance_cli.config.schema import CV, Step
from imbalance_cli.decisions.budget import Budget
from imbalance_cli.evaluation.shared_search import SharedSearch
from imbalance_cli.methods.base import Training
from imbalance_cli.metrics import F1, Metric
from imbalance_cli.preprocessing import Transform, fit_transform
from imbalance_cli.rows import Rows
from imbalance_cli.splits.schemes import Split


@dataclass(frozen=True, eq=False)
class Problem:
    rows: Rows
    preprocess: tuple[Step, ...] = ()
    cv: CV = field(default_factory=CV)
    metric: Metric = F1  # the one tuned for
    budget: Budget | None = None
    calibrate: bool = False  # probabilities are wanted, even if that metric needs none
    shared_search: SharedSearch | None = None

    @cached_property
    def complete(self) -> bool:
        return not np.isnan(self.rows.X).any()

    @cached_property
    def labelled(self) -> Rows:
        return self.rows.without_features()

    def as_trained_in(self, split: Split) -> "Problem":
        if split.train_labels is None:
            return self
        y = self.rows.y.copy()
        y[split.train] = split.train_labels
        return replace(self, rows=replace(self.rows, y=y))

    def training(
        self, positions: Ints, seed: int, as_table: bool, never_missing: bool = True
    ) -> tuple[list[Transform], Training]:
        """`never_missing`: if the dataset is complete, so are the rows to come."""
        rows = self.rows if len(positions) == len(self.rows) else self.rows.take(positions)
        transforms: list[Transform] = []
        if not as_table:
            complete = never_missing and self.complete
            transforms, X = fit_transform(rows, self.preprocess, self.cv, seed, complete)
            rows = rows.with_features(X)
        return transforms, Training(rows, seed, self.metric, self.cv)
