"""Strategies that give the classes different weights."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from imbalance_cli.methods.base import Parameter, Params, Part, Positive, Training
from imbalance_cli.methods.searches.base import Search
from imbalance_cli.methods.searches.cone import ConeSearch, class_weights


class Weighting(Part):
    """The classes weigh the same in all."""

    summary = "Class weights n/2P and n/2N"
    search: Search | None = None  # in place of the grid

    def weights(self, training: Training, point: Params) -> tuple[float, ...]:
        """One for each class."""
        sizes = training.rows.class_sizes
        return tuple((sizes.sum() / (len(sizes) * sizes)).tolist())


class WeightingForF(Weighting):
    """The weights under which the fewest errors mean the best F-measure, for some t."""

    two_classes_only = "its weights trade one class against the other; try weighted+ or threshold+"

    def __init__(
        self, summary: str, parameters: Mapping[str, Parameter], search: Search | None = None
    ) -> None:
        self.summary, self.parameters, self.search = summary, parameters, search

    def weights(self, training: Training, point: Params) -> tuple[float, ...]:
        beta = training.metric.beta or 1.0
        if point["t"] >= 1 + beta**2:
            raise ValueError(f"t must be below 1 + β² = {1 + beta**2:g}")
        return class_weights(point["t"], beta)


_T = Parameter(0.5, Positive, tuple(i / 20 for i in range(1, 20)), moves_cut=True)
_STEPS = Parameter(19, Annotated[int, Meta(ge=1, le=1000)])

BALANCED = Weighting()
COST_GRID = WeightingForF("Class weights (1+β²−t, t), with t from a grid", {"t": _T})
CONE = WeightingForF("The same weights, with t from CONE's search", {"steps": _STEPS}, ConeSearch())
