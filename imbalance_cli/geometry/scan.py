"""The search itself: a float32 filter that never loses a neighbour, then float64 distances.

With rows centred, ‖q − r‖²/2 = ‖q‖²/2 + ‖r‖²/2 − q·r, and float32 gets the right side wrong by
less than (d + 2)·2⁻²³ of the two norms. Each norm is lowered by more than that, so the filter
underestimates every distance. The same holds for the Manhattan distance with 1-norms.

"Gap" means the squared Euclidean, or the Manhattan, distance times the row's weight.
"""

from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import compiled
from imbalance_cli.geometry.tile import PANEL, TAG, TILE, keep_lowest, lowest_bit, next_candidates

GROUP = 8 * TILE  # queries that walk the tree together, and so share each leaf's time in the cache
_UNDERFLOW = 1e-30
_SLACK = 1 + 1e-6  # more than a tie, and than float32's rounding of a reach
_TAKEN = 2**31 - 1


class Index(NamedTuple):
    """Rows, laid out for searching. `order` to `high` are those of their `Tree`."""

    X: Floats
    weights: Floats
    manhattan: bool
    tie: float  # gaps within this factor are equal
    centre: Floats
    scale: float
    panels: Any
    order: Ints
    spans: Ints
    axes: Ints
    low: Floats
    high: Floats


def panels_for(rows: int, d: int) -> Any:
    """Aligned to the cache's lines, since a load that spans two of them takes twice as long."""
    shape = -(-rows // PANEL), d + 2, PANEL
    memory = np.empty(shape[0] * shape[1] * PANEL + PANEL, np.float32)
    start = -memory.__array_interface__["data"][0] % 64 // 4
    return memory[start : start - PANEL].reshape(shape)


def scratch_for(d: int) -> tuple[Any, ...]:
    tiles, lowest = np.empty((GROUP // TILE, d + 2, TILE), "f4"), np.empty((TILE, PANEL), "i4")
    return tiles, lowest, np.empty(GROUP), np.empty((2, d)), np.empty(64, np.int64)


@compiled("reassoc")
def pack(
    X: Floats, rows: Ints, weights: Floats, centre: Floats, scale: float, manhattan: bool, out: Any
) -> None:
    """Lay `rows` out as panels, or as tiles, which need no weights. The last row pads."""
    d, width = X.shape[1], out.shape[2]
    error = (d + 8) * 2.0**-23
    signed = -scale if width == TILE and not manhattan else scale
    for block in range(len(out)):
        for lane in range(width):
            row = rows[min(block * width + lane, len(rows) - 1)]
            norm = 0.0
            for j in range(d):
                value = (X[row, j] - centre[j]) * signed
                out[block, j, lane] = value
                norm += abs(value) if manhattan else value * value
            offset = -error * norm if manhattan else (1 - error) * norm / 2
            out[block, d, lane] = offset - _UNDERFLOW if width == PANEL else -offset
            out[block, d + 1, lane] = 1 / weights[row] if width == PANEL else -np.inf


@compiled("reassoc", inline=True)
def _gap(index: Index, Q: Floats, query: int, row: int) -> float:
    total = 0.0
    for j in range(Q.shape[1]):
        apart = Q[query, j] - index.X[row, j]
        total += abs(apart) if index.manhattan else apart * apart
    return total * index.weights[row]


@compiled("reassoc", inline=True)
def _gap_to_box(index: Index, corners: Floats, low: int, high: int, node: int) -> float:
    total = 0.0
    for j in range(corners.shape[1]):
        below, above = index.low[node, j] - corners[high, j], corners[low, j] - index.high[node, j]
        apart = max(max(below, above), 0.0)
        total += apart if index.manhattan else apart * apart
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
        lowest[lane] = _TAKEN
        if tagged == _TAKEN:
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
    panels, manhattan, d, k = index.panels, index.manhattan, Q.shape[1], gaps.shape[1]
    start, stop = index.spans[node, 0], index.spans[node, 1]
    first, members = start // PANEL, min(TILE, len(group) - tile * TILE)
    to_filter = _SLACK * (index.scale if manhattan else index.scale * index.scale / 2)

    if tiles[tile, d + 1, 0] == -np.inf:  # these queries' first leaf
        for i in range(TILE):
            for lane in range(PANEL):
                lowest[i, lane] = _TAKEN
        # An insertion costs as much as 150 features do here.
        for panel in range(first, min(stop // PANEL, first + min(TAG, 1 + 150 * k // d))):
            if manhattan:
                keep_lowest(tiles, tile, panels, panel, True, lowest, panel - first)
            else:
                keep_lowest(tiles, tile, panels, panel, False, lowest, panel - first)
        for i in range(members):
            query = group[tile * TILE + i]
            reach = _first_reach(index, Q, query, floors[query], k, lowest[i], first)
            reaches[tile * TILE + i], tiles[tile, d + 1, i] = reach, reach * to_filter

    panel, end = first - 1, (stop + PANEL - 1) // PANEL
    while True:
        panel, masks = next_candidates(tiles, tile, panels, panel + 1, end, manhattan)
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
            tiles[tile, d + 1, i] = reaches[member] * to_filter


@compiled("reassoc")
def scan(index: Any, Q: Floats, queries: Ints, floors: Floats, scratch: Any, found: Any) -> None:
    """Fill in `found` for `queries`. Rows below a query's floor are only counted."""
    tiles, _, reaches, box, stack = scratch
    lightest = np.inf
    for weight in index.weights:
        lightest = min(lightest, weight / _SLACK)

    for start in range(0, len(queries), GROUP):
        group = queries[start : start + GROUP]
        pack(Q, group, index.weights, index.centre, index.scale, index.manhattan, tiles)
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
