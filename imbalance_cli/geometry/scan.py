"""The search itself: a float32 filter that never loses a neighbour, then float64 distances.

With rows centred, ‖q − r‖²/2 = ‖q‖²/2 + ‖r‖²/2 − q·r, and float32 gets the right side wrong by
less than (d + 2)·2⁻²³ of the two norms. Each norm is lowered by more than that, so the filter
underestimates every distance. The same holds for the Manhattan distance with 1-norms.

"Gap" means the squared Euclidean, or the Manhattan, distance times the row's weight.
"""

from typing import Any

import numpy as np
from numba import njit

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.tile import PANEL, TILE, candidates, lowest_bit

GROUP = 8 * TILE  # queries that walk the tree together, and so share each leaf's time in the cache
_UNDERFLOW = 1e-30
_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


@_compiled
def pack(X: Floats, rows: Ints, centre: Floats, scale: float, manhattan: bool, out: Any) -> None:
    """Lay `rows` out as `candidates` reads them, all but their factors. The last row pads."""
    d, width = X.shape[1], out.shape[2]
    error = (d + 8) * 2.0**-23
    for block in range(len(out)):
        for lane in range(width):
            row = rows[min(block * width + lane, len(rows) - 1)]
            norm = 0.0
            for j in range(d):
                value = (X[row, j] - centre[j]) * scale
                out[block, j, lane] = value
                norm += abs(value) if manhattan else value * value
            offset = -error * norm if manhattan else (1 - error) * norm / 2
            out[block, d, lane] = offset - _UNDERFLOW if width == PANEL else -offset


@_compiled
def _gap_to_box(
    low: Floats, high: Floats, i: int, lows: Floats, highs: Floats, node: int, manhattan: bool
) -> float:
    total = 0.0
    for j in range(low.shape[1]):
        apart = max(lows[node, j] - high[i, j], low[i, j] - highs[node, j], 0.0)
        total += apart if manhattan else apart * apart
    return total


@_compiled
def _gap(Q: Floats, query: int, X: Floats, row: int, manhattan: bool) -> float:
    total = 0.0
    for j in range(X.shape[1]):
        apart = Q[query, j] - X[row, j]
        total += abs(apart) if manhattan else apart * apart
    return total


@njit(cache=True, nogil=True, inline="always")
def _offer(
    gaps: Floats, rows: Ints, ties: Ints, query: int, gap: float, row: int, tie: float
) -> None:
    """Keep the nearest rows, sorted by (gap, row), and count those tied with the last of them."""
    last = gaps.shape[1] - 1
    left_out = max(gap, gaps[query, last])
    place = last + 1
    while place > 0 and (
        gap < gaps[query, place - 1]
        or (gap == gaps[query, place - 1] and row < rows[query, place - 1])
    ):
        if place <= last:
            gaps[query, place], rows[query, place] = gaps[query, place - 1], rows[query, place - 1]
        place -= 1
    if place <= last:
        gaps[query, place], rows[query, place] = gap, row
    ties[query] = ties[query] + 1 if left_out <= gaps[query, last] * tie < np.inf else 0


@_compiled
def scan(
    X: Floats,
    weights: Floats,
    tree: Any,
    panels: Any,
    centre: Floats,
    scale: float,
    manhattan: bool,
    tie: float,
    Q: Floats,
    queries: Ints,
    floors: Floats,
    gaps: Floats,
    rows: Ints,
    ties: Ints,
    inside: Ints,
) -> None:
    """Fill in the last four arrays for `queries`. Rows below a query's floor are only counted."""
    order, spans, axes, lows, highs = tree
    d, last = X.shape[1], gaps.shape[1] - 1
    to_filter = (scale if manhattan else scale * scale / 2) * (1 + 1e-6)
    lightest = np.inf
    for weight in weights:
        lightest = min(lightest, weight / (1 + 1e-6))
    tiles = np.empty((GROUP // TILE, d + 2, TILE), np.float32)
    low, high = np.empty((1, d)), np.empty((1, d))
    stack = np.empty(64, np.int64)

    for first in range(0, len(queries), GROUP):
        group = queries[first : first + GROUP]
        pack(Q, group, centre, scale if manhattan else -scale, manhattan, tiles)
        for i in range(GROUP):
            tiles[i // TILE, d + 1, i % TILE] = np.inf if i < len(group) else -np.inf
        for j in range(d):
            low[0, j], high[0, j] = np.inf, -np.inf
        for query in group:
            for j in range(d):
                low[0, j], high[0, j] = min(low[0, j], Q[query, j]), max(high[0, j], Q[query, j])

        stack[0], height, widest = 0, 1, np.inf
        while height:
            height -= 1
            node = stack[height]
            if _gap_to_box(low, high, 0, lows, highs, node, manhattan) * lightest > widest:
                continue
            if node < len(spans) // 2:
                left, axis = 2 * node + 1, axes[node]
                right_first = (
                    low[0, axis] + high[0, axis] > highs[left, axis] + lows[left + 1, axis]
                )
                stack[height], stack[height + 1] = left + 1 - right_first, left + right_first
                height += 2
                continue

            for tile in range((len(group) + TILE - 1) // TILE):
                members = min(TILE, len(group) - tile * TILE)
                for i in range(members):
                    query = group[tile * TILE + i]
                    gap = _gap_to_box(Q, Q, query, lows, highs, node, manhattan)
                    if gap * lightest <= gaps[query, last]:
                        break
                else:
                    continue
                for panel in range(spans[node, 0] // PANEL, (spans[node, 1] + PANEL - 1) // PANEL):
                    if manhattan:
                        masks = candidates(tiles, tile, panels, panel, True)
                    else:
                        masks = candidates(tiles, tile, panels, panel, False)
                    if not masks[0] | masks[1] | masks[2] | masks[3] | masks[4] | masks[5]:
                        continue
                    real = (1 << min(PANEL, len(X) - panel * PANEL)) - 1
                    for i in range(members):
                        query, mask = group[tile * TILE + i], masks[i] & real
                        while mask:
                            row = order[panel * PANEL + lowest_bit(mask)]
                            mask &= mask - 1
                            gap = _gap(Q, query, X, row, manhattan) * weights[row]
                            if gap < floors[query]:
                                inside[query] += 1
                            elif gap <= gaps[query, last] * tie:
                                _offer(gaps, rows, ties, query, gap, row, tie)
                                tiles[tile, d + 1, i] = gaps[query, last] * to_filter
            widest = 0.0
            for query in group:
                widest = max(widest, gaps[query, last])
