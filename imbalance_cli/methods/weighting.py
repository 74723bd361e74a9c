"""Strategies that give the two classes different weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from imbalance_cli.methods.base import Parameter, Params, Positive, Training
from imbalance_cli.methods.cone import class_weights


@dataclass(frozen=True)
class Weighting:
    summary: str
    parameters: Mapping[str, Parameter]
    searches: bool = False  # t comes from CONE's search, not from a grid

    def weights(self, training: Training, point: Params) -> tuple[float, float]:
        """For (positives, negatives)."""
        if "t" in point:
            beta = training.metric.beta or 1.0
            if point["t"] >= 1 + beta**2:
                raise ValueError(f"t must be below 1 + β² = {1 + beta**2:g}")
            return class_weights(point["t"], beta)
        rows, positives = len(training.y), int(np.count_nonzero(training.y))
        return rows / (2 * positives), rows / (2 * (rows - positives))


_T = Parameter(0.5, Positive, tuple(i / 20 for i in range(1, 20)), moves_cut=True)
_STEPS = Parameter(19, Annotated[int, Meta(ge=1, le=1000)])

BALANCED = Weighting("Class weights n/2P and n/2N", {})
COST_GRID = Weighting("Class weights (1+β²−t, t), with t from a grid", {"t": _T})
CONE = Weighting("The same weights, with t from CONE's search", {"steps": _STEPS}, searches=True)
