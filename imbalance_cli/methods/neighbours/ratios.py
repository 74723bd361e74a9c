"""γkNN's scores: ratios of the distances to the classes, each multiplied by its γ."""

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import compiled
from imbalance_cli.geometry.space import TIE
from imbalance_cli.methods.neighbours.votes import CUT, Nearest, count_votes


def of_two(found: Nearest, gammas: Floats, copies: Ints) -> Floats:
    """(points, queries): at least ½ exactly where the k nearest vote positive."""
    scores = np.empty((len(gammas), found.ties.shape[1]))
    _ratios(*found, gammas, copies, np.empty(len(copies)), scores)
    return scores


def of_several(found: Nearest, gammas: Floats) -> Floats:
    """(points, queries, classes): 1 / (γ × the mean distance to the class's k nearest).

    Among several classes a vote of k is often split, so the nearest class wins instead.
    """
    present = np.isfinite(found.distances)  # a class may have fewer than k rows
    means = np.where(present, found.distances, 0).sum(axis=1) / present.sum(axis=1)
    return 1 / (gammas[:, None, :] * (means.T + TIE * (means.max(axis=0)[:, None] + TIE)))


@compiled()
def _ratios(
    distances: Floats, ties: Ints, gammas: Floats, copies: Ints, votes: Floats, scores: Floats
) -> None:
    """With m = ⌈k/2⌉, the vote is positive when the m-th positive precedes the (k−m+1)-th negative.

    So the score is d⁻ / (d⁻ + γd⁺), and votes need counting only where those two are tied.
    """
    _, k, queries = distances.shape
    majority = (k + 1) // 2
    needed = (majority + copies[1] - 1) // copies[1]
    negative, real, generated = distances[0, k - majority], distances[1], distances[2]
    for point in range(len(gammas)):
        positive = scores[point]  # it holds d⁺ until the score is known
        for_real, for_generated = (
            gammas[point, 1] / gammas[point, 0],
            gammas[point, 2] / gammas[point, 0],
        )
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
            count_votes(distances, ties, q, gammas[point], copies, False, votes)
            lead = (votes[1] + votes[2]) / k - CUT
            nudge = lead * TIE / 4
            scores[point, q] = CUT + (max(nudge, 0) if lead > -TIE / 4 else min(nudge, -1e-16))
