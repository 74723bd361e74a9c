"""Counting the votes of the k nearest rows.

Rows tied at the k-th distance share the remaining votes equally, and an even vote is positive.
"""

from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import compiled
from imbalance_cli.geometry.space import TIE, Points, Queries

CUT = 0.5
_DIGITS = 12  # of a share; with more, rounding would tell equal shares apart


class Nearest(NamedTuple):
    """The k nearest rows of each kind."""

    distances: Floats  # (kinds, k, queries)
    ties: Ints  # (kinds, queries): further rows that are tied with the k-th


def search(kinds: list[Points], queries: Queries, k: int) -> Nearest:
    found = [points.nearest(queries, k) for points in kinds]
    return Nearest(np.array([n.distances.T for n in found]), np.array([n.ties for n in found]))


def cast(found: Nearest, copies: Ints, by_distance: bool) -> Floats:
    """(queries, kinds): the votes. Weighted `by_distance`, rows at distance 0 vote alone."""
    kinds, _, queries = found.distances.shape
    votes = np.empty((queries, kinds))
    _cast(*found, np.ones(kinds), copies, by_distance, votes)
    return votes


def share_of_positives(votes: Floats) -> Floats:
    positive = votes[:, 1] + votes[:, 2]
    share = positive / (votes[:, 0] + positive)
    return np.where(np.abs(share - CUT) <= TIE / 4, CUT, share.round(_DIGITS))


@compiled()
def _cast(
    distances: Floats, ties: Ints, gammas: Floats, copies: Ints, by_distance: bool, votes: Floats
) -> None:
    for query in range(len(votes)):
        count_votes(distances, ties, query, gammas, copies, by_distance, votes[query])


@compiled()
def count_votes(
    distances: Floats,
    ties: Ints,
    query: int,
    gammas: Floats,
    copies: Ints,
    by_distance: bool,
    votes: Floats,
) -> None:
    """Fill in one query's `votes` for each kind, whose distances are multiplied by its γ."""
    kinds, k, _ = distances.shape
    for kind in range(kinds):
        votes[kind] = 0  # for now, how many of its rows have been passed
    nearest, edge, passed = np.inf, 0.0, 0
    while passed < k:
        edge, chosen = np.inf, 0
        for kind in range(kinds):
            distance = gammas[kind] * distances[kind, int(votes[kind]), query]
            if distance < edge:
                edge, chosen = distance, kind
        votes[chosen] += 1
        nearest, passed = min(nearest, edge), passed + copies[chosen]

    low, high = edge * (1 - TIE), edge * (1 + TIE)
    nearer = at_edge = 0
    for counting in (True, False):
        for kind in range(kinds):
            votes[kind] = 0
            for rank in range(k):
                distance = gammas[kind] * distances[kind, rank, query]
                if distance > high:
                    break
                rows = copies[kind] * (1 + ties[kind, query] * (rank == k - 1))
                if counting:
                    nearer += rows * (distance < low)
                    at_edge += rows * (distance >= low)
                else:
                    weight = nearest / distance if by_distance and distance > 0 else 1.0
                    votes[kind] += weight * (
                        rows if distance < low else rows * (k - nearer) / at_edge
                    )
