"""kRNN (Zhang et al., 2017), as far as its published figures let it be reconstructed."""

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.geometry.space import TIE, Points, Queries

CONFIDENCE = 1.645  # the normal quantile of a 90% interval


def scores(kinds: list[Points], queries: Queries, k: int, z: float) -> Floats:
    """The positives' corrected share of the region that reaches past the k-th of them.

    A negative tied with the k-th positive ends the region, and all rows tied with its end are in.
    """
    negatives, *positives = kinds
    N, P = len(negatives), sum(map(len, positives))
    n, k = N + P, min(k, P)
    merged = np.hstack([rows.nearest(queries, k).distances for rows in positives])
    kth_positive = np.sort(merged, axis=1)[:, k - 1]
    ending = negatives.nearest_between(queries, 1, kth_positive * (1 - TIE))
    edge = ending.distances[:, 0]
    m = ending.inside + np.isfinite(edge) + ending.ties
    just_past = np.maximum(edge * (1 + TIE), 1e-150)
    found = sum(rows.nearest_between(queries, 1, just_past).inside for rows in positives)

    r = found + m
    q, p = found / r, P / n
    dense = q - z * np.sqrt(q * (1 - q) / r) > p + z * np.sqrt(p * (1 - p) / n)
    # m/λ, where λ = (k′/m)/(P/N) in a dense region
    weighted_negatives = np.where(dense, m * m * P / (found * N), m)
    return (found + 1 / n) / (found + weighted_negatives + 2 / n)
