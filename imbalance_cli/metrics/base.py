"""What a metric is, and what it rates."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from imbalance_cli.arrays import Classes, Floats, Ints
from imbalance_cli.rows import Rows


class Decisions(NamedTuple):
    """What a method made of some rows. With several classes, the floats are (rows, classes)."""

    scores: Floats
    labels: Ints  # positions in the rows' `classes`; of two classes, 1 is an alert
    probabilities: Floats | None = None  # calibrated; only where something needs them


@dataclass(frozen=True)
class Metric:
    name: str
    reads: Literal["counts", "labels", "scores", "probabilities", "clock"]
    _: KW_ONLY
    lower_is_better: bool = False
    beta: float | None = None  # of an F-measure
    two_classes_only: bool = False
    needs_costs: bool = False  # tuned for, it alerts by expected gain instead of by a cut
    caution: str = field(default="", repr=False)  # why it is a poor thing to tune for

    def of(self, rows: Rows, decisions: Decisions) -> float:
        raise NotImplementedError(f"{self.name} is recorded by a run, and cannot be worked out")

    def of_labels(self, rows: Rows, labels: Classes) -> Floats:
        """A rating for each line of `labels`, which is (candidates, rows)."""
        return np.array([self.of(rows, Decisions(line * 1.0, line * 1)) for line in labels])

    @property
    def sets_cuts(self) -> bool:
        """Whether it can choose a cut. One that rates only the order of scores cannot."""
        return self.reads in ("counts", "labels") and not self.needs_costs

    @property
    def needs_calibration(self) -> bool:
        """Whether tuning for it needs probabilities."""
        return self.reads == "probabilities" or self.needs_costs

    def merit(self, rating: Any) -> Any:
        """`rating`, turned so that higher is better."""
        return -rating if self.lower_is_better else rating
