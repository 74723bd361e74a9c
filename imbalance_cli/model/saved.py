"""What a model file holds: a fitted method, how to read rows for it, and what it learned from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.data.reading import Reading
from imbalance_cli.decisions.rule import Rule
from imbalance_cli.errors import WorkFailed, describe
from imbalance_cli.evaluation.nested import Fitted
from imbalance_cli.metrics import Decisions
from imbalance_cli.model.profiles import Profile
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

CELLS_AT_ONCE = 2**21  # of encoded rows; 16 MB, of which a method makes a few copies


@stored("estimate", "metric", "mean", "std", "splits", "rows")
@dataclass(frozen=True)
class Estimate:
    """What cross-validation promised for one metric."""

    metric: str
    mean: float
    std: float | None  # it needs two splits
    splits: int
    rows: float  # tested in a split, on average


@stored(
    "background",
    *("class_sizes", "periods", "metrics", "scheme", "estimates"),
    *("profiles", "stand_ins", "importances"),
)
@dataclass(frozen=True)
class Background:
    """What is kept of the training, to judge new rows and results against."""

    class_sizes: list[int]
    periods: dict[str, tuple[str, str]]  # by column, the first and the last time
    metrics: list[str]  # the config's; the first was tuned for
    scheme: str
    estimates: list[Estimate]
    profiles: list[Profile]  # of each feature, and then of each cost that is no feature
    stand_ins: Floats  # (a few, features): ordinary values, for the reasons
    importances: Floats  # each feature's share of the reasons


@stored("model", "method", "fitted", "reading", "versions", "plugins", "background")
@dataclass(frozen=True)
class SavedModel:
    method: str
    fitted: Fitted
    reading: Reading
    versions: dict[str, str]
    plugins: list[str]  # the user's own classes that it was made of, as `--trust` takes them
    background: Background | None  # format 1 has none

    @property
    def several_classes(self) -> bool:
        return len(self.reading.classes) > 2

    @cached_property
    def _rows_at_once(self) -> int:
        X = np.zeros((1, len(self.reading.columns)))
        widest = max([X.size] + [(X := step(X)).size for step in self.fitted.preprocessing])
        return max(1, CELLS_AT_ONCE // widest)

    def with_rule(self, rule: Rule) -> "SavedModel":
        return replace(self, fitted=replace(self.fitted, rule=rule))

    def decide(self, rows: Rows) -> Decisions:
        """Each row on its own, in parts that stay small however wide they become."""
        try:
            starts = range(self._rows_at_once, len(rows), self._rows_at_once)
            parts = np.split(np.arange(len(rows)), starts)
            decisions = joined([self.fitted.predict(rows.take(part)) for part in parts])
            if np.isnan(decisions.scores).any():
                raise ValueError("some scores are NaN")
        except Exception as error:
            raise WorkFailed(f"{self.method} failed on the rows: {describe(error)}") from error
        return decisions


def joined(parts: list[Decisions]) -> Decisions:
    scores, labels, chances = zip(*parts, strict=True)
    calibrated = None if chances[0] is None else np.concatenate(chances)
    return Decisions(np.concatenate(scores), np.concatenate(labels), calibrated)
