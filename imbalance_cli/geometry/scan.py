"""The search itself: walk the tree, filter each leaf, and measure what passes in float64.

"Gap" means the squared Euclidean, or the Manhattan, distance times the row's weight. A query's
"reach" is the largest gap that could still be among its k nearest.
"""

from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import compiled
from imbalance_cli.geometry.index import Index, pack
from imbalance_cli.geometry.tile import (
    DIFFERENCE,
    NONE,
    PANEL,
    TAG,
    TILE,
    find_lowest,
    lowest_bit,
    next_candidates,
)

GROUP = 8 * TILE  # queries that walk the tree together, and so share each leaf's time in the cache
_SLACK = 1 + 1e-6  # more than a tie, and than float32's rounding of a reach


def scratch_for(index: Index) -> tuple[Any, ...]:
    tiles = np.empty((GROUP // TILE, index.panels.shape[1], TILE), np.float32)
    box, stack = np.empty((2, index.X.shape[1])), np.empty(64, np.int64)
    return tiles, np.empty((TILE, PANEL), np.int32), np.empty(GROUP), box, stack


@compiled(inline=True)
def _for_filter(index: Index, reach: float) -> float:
    if index.term == DIFFERENCE:
        return _SLACK * reach * index.scale
    return _SLACK * (np.sqrt(reach) * index.scale + index.rounding) ** 2 / 2


@compiled("reassoc", inline=True)
def _gap(index: Index, Q: Floats, query: int, row: int) -> float:
    total = 0.0
    for j in range(Q.shape[1]):
        apart = Q[query, j] - index.X[row, j]
        total += abs(apart) if index.term == DIFFERENCE else apart * apart
    return total * index.weights[row]


@compiled("reassoc", inline=True)
def _gap_to_box(index: Index, corners: Floats, low: int, high: int, node: int) -> float:
    total = 0.0
    for j in range(corners.shape[1]):
        below, above = index.low[node, j] - corners[high, j], corners[low, j] - index.high[node, j]
        apart = max(max(below, above), 0.0)
        total += apart if index.term == DIFFERENCE else apart * apart
    return total


@compiled(inline=True)
def _offer(gaps: Floats, rows: Ints, query: int, gap: float, row: int) -> float:
    """Keep the nearest rows, sorted by (gap, row). Returns the gap of the one left out."""
    last = gaps.shape[1] - 1
    left_out, place = max(gap, gaps[query, last]), last + 1
    while place > 0 and (gap, row) < (gaps[query, place - 1], rows[query, place - 1]):
        if place <= last:
            gaps[query, place], rows[query, place] = gaps[query, place - 1], rows[query, place - 1]
        place -= 1
    if place <= last:
        gaps[query, place], rows[query, place] = gap, row
    return left_out


@compiled(inline=True)
def _first_reach(
    index: Index, Q: Floats, query: int, floor: float, k: int, lowest: Any, first: int
) -> float:
    """The farthest of k rows that looked near: a bound that spares most of the first insertions."""
    reach = 0.0
    for _ in range(k):
        best = 1 << 40
        for lane in range(PANEL):
            best = min(best, lowest[lane] * PANEL + lane)
        lane, tagged = best % PANEL, best // PANEL
        lowest[lane] = NONE
        if tagged == NONE:
            return np.inf
        gap = _gap(index, Q, query, index.order[(first + (tagged & TAG)) * PANEL + lane])
        reach = max(reach, gap if gap >= floor else np.inf)
    return reach


@compiled(inline=True)
def _scan_leaf(
    index: Index,
    node: int,
    Q: Floats,
    group: Ints,
    tile: int,
    floors: Floats,
    scratch: Any,
    found: Any,
) -> None:
    (tiles, lowest, reaches, _, _), (gaps, rows, ties, inside) = scratch, found
    panels, term, k, factors = index.panels, index.term, gaps.shape[1], tiles.shape[1] - 1
    start, stop = index.spans[node, 0], index.spans[node, 1]
    first, members = start // PANEL, min(TILE, len(group) - tile * TILE)

    if tiles[tile, factors, 0] == -np.inf:  # these queries' first leaf
        worth = 150 * k // factors + 1  # an insertion takes as long as 150 lines of a panel
        find_lowest(tiles, tile, panels, first, min(stop // PANEL, first + worth), term, lowest)
        for i in range(members):
            query = group[tile * TILE + i]
            reach = _first_reach(index, Q, query, floors[query], k, lowest[i], first)
            reaches[tile * TILE + i], tiles[tile, factors, i] = reach, _for_filter(index, reach)

    panel, end = first - 1, (stop + PANEL - 1) // PANEL
    while True:
        panel, masks = next_candidates(tiles, tile, panels, panel + 1, end, term)
        if panel == end:
            return
        real, pending = (1 << min(PANEL, stop - panel * PANEL)) - 1, 0
        for i in range(TILE):
            pending |= (masks[i] & real != 0) << i
        pending &= (1 << members) - 1
        while pending:
            i = lowest_bit(pending)
            pending &= pending - 1
            member, mask = tile * TILE + i, masks[i] & real
            query = group[member]
            while mask:
                row = index.order[panel * PANEL + lowest_bit(mask)]
                mask &= mask - 1
                gap = _gap(index, Q, query, row)
                if gap < floors[query]:
                    inside[query] += 1
                elif gap <= reaches[member] * _SLACK:
                    left_out, kth = _offer(gaps, rows, query, gap, row), gaps[query, k - 1]
                    tied = left_out <= kth * index.tie < np.inf
                    if tied or gap <= kth:
                        ties[query] = ties[query] + 1 if tied else 0
                    reaches[member] = min(reaches[member], kth)
            tiles[tile, factors, i] = _for_filter(index, reaches[member])


@compiled("reassoc")
def scan(index: Any, Q: Floats, queries: Ints, floors: Floats, scratch: Any, found: Any) -> None:
    """Fill in `found` for `queries`. Rows below a query's floor are only counted."""
    tiles, _, reaches, box, stack = scratch
    lightest = np.inf
    for weight in index.weights:
        lightest = min(lightest, weight / _SLACK)

    for start in range(0, len(queries), GROUP):
        group = queries[start : start + GROUP]
        pack(Q, group, index.weights, index.centre, index.scale, index.term, tiles)
        for j in range(Q.shape[1]):
            box[0, j], box[1, j] = np.inf, -np.inf
        for member, query in enumerate(group):
            reaches[member] = np.inf
            for j in range(Q.shape[1]):
                box[0, j], box[1, j] = min(box[0, j], Q[query, j]), max(box[1, j], Q[query, j])

        stack[0], height, widest = 0, 1, np.inf
        while height:
            height -= 1
            node = stack[height]
            if _gap_to_box(index, box, 0, 1, node) * lightest > widest:
                continue
            if node < len(index.spans) // 2:
                left, axis = 2 * node + 1, index.axes[node]
                right_first = (
                    box[0, axis] + box[1, axis] > index.high[left, axis] + index.low[left + 1, axis]
                )
                stack[height], stack[height + 1] = left + 1 - right_first, left + right_first
                height += 2
                continue
            for tile in range((len(group) + TILE - 1) // TILE):
                for member in range(tile * TILE, min(len(group), (tile + 1) * TILE)):
                    query = group[member]
                    if _gap_to_box(index, Q, query, query, node) * lightest <= reaches[member]:
                        _scan_leaf(index, node, Q, group, tile, floors, scratch, found)
                        break
            widest = 0.0
            for member in range(len(group)):
                widest = max(widest, reaches[member])
