"""The search itself: walk the tree, filter each leaf, and measure what passes in float64.

"Gap" means the squared Euclidean, or the Manhattan, distance times the row's weight. A query's
"reach" is the largest gap that could still be among its k nearest.
"""

from typing import Any, NamedTuple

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

_SLACK = 1 + 1e-6  # more than a tie, and than float32's rounding of a reach
_BATCH = 16  # rows that are measured together, so that their reads from memory overlap


class Scratch(NamedTuple):
    """The working memory of one thread."""

    tiles: Any  # the group of queries, laid out for the filter
    lowest: Any
    reaches: Floats
    box: Floats  # the corners around the group
    stack: Ints  # nodes still to visit
    passed: Ints  # (member of the group, row): pairs that passed the filter, and wait
    measured: Floats  # their gaps


def scratch_for(index: Index, group: int) -> Scratch:
    """For `group` queries that walk the tree together, and share each leaf's time in the cache."""
    tiles = np.empty((group // TILE, index.panels.shape[1], TILE), np.float32)
    lowest, most = np.empty((TILE, PANEL), np.int32), _BATCH + TILE * PANEL
    box, stack = np.empty((2, index.X.shape[1])), np.empty(64, np.int64)
    passed, measured = np.empty((most, 2), np.int64), np.empty(most)
    return Scratch(tiles, lowest, np.empty(group), box, stack, passed, measured)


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
    return total * index.lightest / _SLACK


@compiled(inline=True)
def _offer(index: Index, found: Any, query: int, gap: float, row: int) -> float:
    """Keep the nearest rows, sorted by (gap, row), and count the ties. Returns the k-th gap."""
    gaps, rows, ties, _ = found
    last = gaps.shape[1] - 1
    left_out, place = max(gap, gaps[query, last]), last + 1
    while place > 0 and (gap, row) < (gaps[query, place - 1], rows[query, place - 1]):
        if place <= last:
            gaps[query, place], rows[query, place] = gaps[query, place - 1], rows[query, place - 1]
        place -= 1
    if place <= last:
        gaps[query, place], rows[query, place] = gap, row
    kth = gaps[query, last]
    tied = left_out <= kth * index.tie < np.inf
    if tied or gap <= kth:
        ties[query] = ties[query] + 1 if tied else 0
    return kth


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


@compiled("reassoc")
def _measure(
    index: Index, Q: Floats, group: Ints, floors: Floats, scratch: Scratch, count: int, found: Any
) -> None:
    """Offer the first `count` pairs that passed the filter, and shorten their queries' reach."""
    passed, measured, reaches = scratch.passed, scratch.measured, scratch.reaches
    for i in range(count):
        measured[i] = _gap(index, Q, group[passed[i, 0]], passed[i, 1])
    for i in range(count):
        member, gap = passed[i, 0], measured[i]
        query = group[member]
        if gap < floors[query]:
            found[3][query] += 1
        elif gap <= reaches[member] * _SLACK:
            reaches[member] = min(reaches[member], _offer(index, found, query, gap, passed[i, 1]))
            scratch.tiles[member // TILE, -1, member % TILE] = _for_filter(index, reaches[member])


@compiled(inline=True)
def _scan_leaf(
    index: Index, node: int, Q: Floats, group: Ints, floors: Floats, scratch: Scratch, found: Any
) -> None:
    tiles, lowest, reaches = scratch.tiles, scratch.lowest, scratch.reaches
    panels, term, k, factors = index.panels, index.term, found[0].shape[1], tiles.shape[1] - 1
    start, stop = index.spans[node, 0], index.spans[node, 1]
    first, end, waiting = start // PANEL, (stop + PANEL - 1) // PANEL, 0

    for tile in range((len(group) + TILE - 1) // TILE):
        members = range(tile * TILE, min(len(group), (tile + 1) * TILE))
        for member in members:
            if _gap_to_box(index, Q, group[member], group[member], node) <= reaches[member]:
                break
        else:
            continue

        if tiles[tile, factors, 0] == -np.inf:  # these queries' first leaf
            worth = 2400 * k // (factors * PANEL) + 1  # panels; one insertion costs 2,400 terms
            last = min(stop // PANEL, first + worth)
            find_lowest(tiles, tile, panels, first, last, term, lowest)
            for i, member in enumerate(members):
                query = group[member]
                reach = _first_reach(index, Q, query, floors[query], k, lowest[i], first)
                reach = min(reach, reaches[member])
                reaches[member], tiles[tile, factors, i] = reach, _for_filter(index, reach)

        panel, masks = next_candidates(tiles, tile, panels, first, end, term)
        while panel < end:
            real = (1 << min(PANEL, stop - panel * PANEL)) - 1
            for i, member in enumerate(members):
                mask = masks[i] & real
                while mask:
                    row = index.order[panel * PANEL + lowest_bit(mask)]
                    scratch.passed[waiting, 0], scratch.passed[waiting, 1] = member, row
                    mask, waiting = mask & (mask - 1), waiting + 1
            if waiting >= _BATCH:
                _measure(index, Q, group, floors, scratch, waiting, found)
                waiting = 0
            panel, masks = next_candidates(tiles, tile, panels, panel + 1, end, term)
    _measure(index, Q, group, floors, scratch, waiting, found)


@compiled("reassoc")
def scan(index: Any, Q: Floats, queries: Ints, floors: Floats, scratch: Any, found: Any) -> None:
    """Fill in `found` for `queries`. Rows below a query's floor are only counted.

    The gaps start as those of absent rows, so nothing farther is looked for.
    """
    tiles, reaches, box, stack = scratch.tiles, scratch.reaches, scratch.box, scratch.stack
    for start in range(0, len(queries), len(reaches)):
        group = queries[start : start + len(reaches)]
        pack(Q, group, index.weights, index.centre, index.scale, index.term, tiles)
        for j in range(Q.shape[1]):
            box[0, j], box[1, j] = np.inf, -np.inf
        for member, query in enumerate(group):
            reaches[member] = found[0][query, -1]
            for j in range(Q.shape[1]):
                box[0, j], box[1, j] = min(box[0, j], Q[query, j]), max(box[1, j], Q[query, j])

        stack[0], height, widest = 0, 1, np.inf
        while height:
            height -= 1
            node = stack[height]
            if _gap_to_box(index, box, 0, 1, node) > widest:
                continue
            if node < len(index.spans) // 2:
                left, axis = 2 * node + 1, index.axes[node]
                right_first = (
                    box[0, axis] + box[1, axis] > index.high[left, axis] + index.low[left + 1, axis]
                )
                stack[height], stack[height + 1] = left + 1 - right_first, left + right_first
                height += 2
                continue
            _scan_leaf(index, node, Q, group, floors, scratch, found)
            widest = 0.0
            for member in range(len(group)):
                widest = max(widest, reaches[member])


@compiled()
def pick(
    index: Any, Q: Floats, stages: Any, enough: Floats, floors: Floats, scratch: Any, found: Any
) -> None:
    """As `scan`, among each query's own candidates alone; see `Points.nearest_among`."""
    group = scratch.stack[:1]
    for query in range(len(Q)):
        group[0], scratch.reaches[0] = query, np.inf
        for stage, candidates in enumerate(stages[query]):
            waiting = 0
            for row in candidates:
                scratch.passed[waiting, 0], scratch.passed[waiting, 1] = 0, row
                waiting += row >= 0
                if waiting == _BATCH:
                    _measure(index, Q, group, floors, scratch, waiting, found)
                    waiting = 0
            _measure(index, Q, group, floors, scratch, waiting, found)
            if scratch.reaches[0] < enough[query, stage]:
                break
