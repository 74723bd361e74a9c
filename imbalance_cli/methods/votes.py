"""The voting rules. Each turns one search into scores, with the cut at ½.

Rows tied at the k-th distance share the remaining votes equally, and an even vote is positive.
"""

from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import compiled
from imbalance_cli.geometry.space import TIE, Queries, Rows

CUT = 0.5
_Z = 1.645  # kRNN's confidence level, 90%


class Classes(NamedTuple):
    """The training rows. Each kind is searched apart, since γ would reorder a mixed list."""

    negative: Rows
    real: Rows
    generated: Rows

    @property
    def positives(self) -> int:
        return len(self.real) + len(self.generated)


def gamma_scores(
    classes: Classes, queries: Queries, k: int, gammas: Floats, copies: int = 1
) -> Floats:
    """Majority of the k nearest, after the distances to positives are multiplied by γ.

    `gammas` is (points, 2), for real and for generated positives; the result is (points, queries).
    Each positive votes `copies` times.
    """
    found = [rows.nearest(queries, k) for rows in classes]
    distances = np.array([kind.distances.T for kind in found])
    scores = np.empty((len(gammas), len(queries.X)))
    _vote(distances, np.array([kind.ties for kind in found]), gammas, copies, scores)
    return scores


@compiled()
def _vote(distances: Floats, ties: Ints, gammas: Floats, copies: int, scores: Floats) -> None:
    """With m = ⌈k/2⌉, the vote is positive when the m-th positive precedes the (k−m+1)-th negative.

    So the score is d⁻ / (d⁻ + γd⁺), and votes need counting only where those two are tied.
    """
    _, k, queries = distances.shape
    majority = (k + 1) // 2
    needed = (majority + copies - 1) // copies
    negative, real, generated = distances[0, k - majority], distances[1], distances[2]
    for point in range(len(gammas)):
        positive = scores[point]  # it holds d⁺ until the score is known
        for_real, for_generated = gammas[point, 0], gammas[point, 1]
        # The m-th of two merged lists: the best way to take some from one, the rest from the other.
        for q in range(queries):
            positive[q] = min(
                for_real * real[needed - 1, q], for_generated * generated[needed - 1, q]
            )
        for taken in range(1, needed):
            for q in range(queries):
                mixed = max(
                    for_real * real[taken - 1, q], for_generated * generated[needed - taken - 1, q]
                )
                positive[q] = min(positive[q], mixed)
        tied = 0
        for q in range(queries):
            score = 1.0 if negative[q] == np.inf else negative[q] / (negative[q] + positive[q])
            scores[point, q] = score
            tied += not abs(score - CUT) > TIE / 4
        for q in range(queries if tied else 0):
            if abs(scores[point, q] - CUT) > TIE / 4:
                continue
            low, high = negative[q] * (1 - TIE), negative[q] * (1 + TIE)
            nearer = at_edge = nearer_positives = positives_at_edge = 0
            for kind in range(3):
                factor, votes = (gammas[point, kind - 1], copies) if kind else (1.0, 1)
                for rank in range(k):
                    distance = factor * distances[kind, rank, q]
                    before = votes * (distance < low)
                    level = (
                        votes * (low <= distance <= high) * (1 + ties[kind, q] * (rank == k - 1))
                    )
                    nearer, at_edge = nearer + before, at_edge + level
                    nearer_positives += before * (kind > 0)
                    positives_at_edge += level * (kind > 0)
            share = (nearer_positives + (k - nearer) * positives_at_edge / at_edge) / k
            nudge = (share - CUT) * TIE / 4
            scores[point, q] = CUT + (nudge if nudge >= 0 else min(nudge, -1e-16))


def distance_weighted_scores(classes: Classes, queries: Queries, k: int) -> Floats:
    """The positives' share of votes weighted by 1/distance. Rows at distance 0 vote alone."""
    found = [rows.nearest(queries, k) for rows in classes]
    distances = np.vstack([kind.distances.T for kind in found])
    counts = np.ones_like(distances)
    counts[k - 1 :: k] += [kind.ties for kind in found]
    ranked = np.sort(distances, axis=0)
    nearest, edge = ranked[0], ranked[k - 1]
    nearer = distances < edge * (1 - TIE)
    at_edge = counts * (~nearer & (distances <= edge * (1 + TIE)))
    votes = nearer + at_edge * (k - nearer.sum(axis=0)) / at_edge.sum(axis=0)
    votes *= np.divide(nearest, distances, out=np.ones_like(distances), where=distances > 0)
    share = votes[k:].sum(axis=0) / votes.sum(axis=0)
    return np.where(np.abs(share - CUT) <= TIE / 4, CUT, share)


def rare_class_scores(classes: Classes, queries: Queries, k: int) -> Floats:
    """kRNN: the positives' corrected share of the region that reaches past the k-th of them.

    A negative tied with the k-th positive ends the region, and all rows tied with its end are in.
    """
    negatives, *positives = classes
    N, P = len(negatives), classes.positives
    n, k = N + P, min(k, P)
    merged = np.hstack([rows.nearest(queries, k).distances for rows in positives])
    kth_positive = np.sort(merged, axis=1)[:, k - 1]
    ending = negatives.nearest_beyond(queries, 1, kth_positive * (1 - TIE))
    edge = ending.distances[:, 0]
    m = ending.inside + np.isfinite(edge) + ending.ties
    just_past = np.maximum(edge * (1 + TIE), 1e-150)
    found = sum(rows.nearest_beyond(queries, 1, just_past).inside for rows in positives)

    r = found + m
    q, p = found / r, P / n
    dense = q - _Z * np.sqrt(q * (1 - q) / r) > p + _Z * np.sqrt(p * (1 - p) / n)
    # m/λ, where λ = (k′/m)/(P/N) in a dense region
    weighted_negatives = np.where(dense, m * m * P / (found * N), m)
    return (found + 1 / n) / (found + weighted_negatives + 2 / n)
