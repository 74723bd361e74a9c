"""Each feature twice over: its standardised value, and its standardised rank."""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.preprocessing import Transform
from imbalance_cli.preprocessing.scaling import moments
from imbalance_cli.stored import stored

_QUANTILES = 200  # a rank is then right to half a percent
_FAR = 1e6  # in standard deviations; beyond it, squares and float32 would overflow


@stored("describer", "quantiles", "centre", "width")
@dataclass
class ValuesAndRanks(Transform):
    quantiles: Floats  # (features, levels)
    centre: Floats
    width: Floats

    @classmethod
    def fit(cls, X: Floats) -> "ValuesAndRanks":
        quantiles = np.quantile(X, np.linspace(0, 1, min(_QUANTILES, len(X))), axis=0).T.copy()
        return cls(quantiles, *moments(_with_ranks(X, quantiles)))

    def __call__(self, X: Floats) -> Floats:
        return ((_with_ranks(X, self.quantiles) - self.centre) / self.width).clip(-_FAR, _FAR)


def _with_ranks(X: Floats, quantiles: Floats) -> Floats:
    """The ranks are those of `QuantileTransformer`: ties get their middle, but not at the ends."""
    levels, ranks = np.linspace(0, 1, quantiles.shape[1]), []
    for values, steps in zip(X.T, quantiles, strict=True):
        middle = (
            np.interp(values, steps, levels) + np.interp(-values, -steps[::-1], levels[::-1])
        ) / 2
        ranks.append(np.select([values == steps[0], values == steps[-1]], [0, 1], middle))
    return np.column_stack([X, *ranks])
