"""Blending models by their scores of rows that they have not seen."""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.decisions.platt import fit_platt
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Model, Prediction
from imbalance_cli.methods.ensemble.validation import Validated, from_margins
from imbalance_cli.stored import stored


@stored("sum", "members", "weights", "offset")
@dataclass
class Sum(Model):
    """A weighted sum of all the scores that its members give."""

    members: list[Model]
    weights: Floats
    offset: float = 0.0

    @classmethod
    def mean(cls, members: list[Model]) -> "Sum":
        return cls(members, np.full(len(members), 1 / len(members)))

    def predict(self, queries: Queries) -> Prediction:
        scores = np.vstack([member.predict(queries).scores for member in self.members])
        return from_margins(self.of(scores))

    def of(self, scores: Floats) -> Floats:
        # Row by row, so that a query's rounding does not depend on its place among the others.
        return sum(map(np.multiply, self.weights, scores), np.full(scores.shape[1], self.offset))


def stack(members: list[Validated], y: Bools, stiffness: float) -> Validated:
    """Log-odds from the members' scores: each is calibrated, and then they are weighed.

    `stiffness` holds the weights near equal, so that it takes many positives to move them far.
    """
    every = np.vstack([member.scores for member in members])
    tested = ~np.isnan(every).any(axis=0)
    scores, y = every[:, tested], y[tested]
    means, spreads = scores.mean(axis=1), np.maximum(scores.std(axis=1), 1e-6)
    standard = (scores - means[:, None]) / spreads[:, None]
    slopes, offsets = np.array([_logistic(row[None], y, 0) for row in standard]).T
    *weights, offset = _logistic(slopes[:, None] * standard + offsets[:, None], y, stiffness)
    slopes /= spreads
    offset += np.dot(weights, offsets - slopes * means)
    total = Sum([member.model for member in members], slopes * weights, float(offset))
    return Validated(total, total.of(every)[None])


def _logistic(scores: Floats, y: Bools, stiffness: float) -> Floats:
    """A positive weight for each row of `scores`, and then the offset."""
    equal = np.full(len(scores), 1 / len(scores))

    def unequal(weights: Floats) -> tuple[float, Floats]:
        shift = weights - equal
        return float(stiffness / 2 * shift @ shift), stiffness * shift

    return fit_platt(scores, y, np.append(equal, 0), unequal)
