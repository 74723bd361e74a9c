"""Rows laid out for a coarse, fast filter that never loses a neighbour.

With rows centred, ‖q − r‖²/2 = ‖q‖²/2 + ‖r‖²/2 − q·r, and float32 gets the right side wrong by
less than (d + 2)·2⁻²³ of the two norms. Each norm is lowered by more than that, so the filter
underestimates every distance. The same holds for the Manhattan distance with 1-norms.

Where they are fine enough, the coordinates are 16-bit integers instead. Clipping them only shortens
a distance, and rounding them adds at most √d, by which each query's reach is widened.
"""

import platform
from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import compiled
from imbalance_cli.geometry.tile import DIFFERENCE, PANEL, PRODUCT, SHORT_PRODUCT, TILE
from imbalance_cli.geometry.tree import build_tree

_UNDERFLOW = 1e-30
_SAMPLE = 64  # rows that set the centre and the scale
_WILD = 100  # times the usual distance from the centre; such values are clipped
_SHORTS_ARE_FASTER = platform.machine().lower() in ("x86_64", "amd64")
_FEATURES_FOR_SHORTS = 8
_ROUNDINGS_PER_LEAF = 200  # across most leaves, or too many rows would pass the filter


class Index(NamedTuple):
    """`order` to `high` are those of the rows' `Tree`."""

    X: Floats
    weights: Floats
    lightest: float  # of the weights
    tie: float  # gaps within this factor are equal
    term: int
    centre: Floats
    scale: float
    rounding: float
    panels: Any
    order: Ints
    spans: Ints
    axes: Ints
    low: Floats
    high: Floats


def build_index(X: Floats, weights: Floats, tie: float, manhattan: bool, depth: int) -> Index:
    tree, d = build_tree(X, depth, PANEL), X.shape[1]
    # Order statistics, as one wild value would move a mean far from all the other rows.
    sample = np.sort(X[:: 1 + len(X) // _SAMPLE], axis=0)
    centre = sample[len(sample) // 2].copy()
    term, rounding = DIFFERENCE if manhattan else PRODUCT, 0.0
    scale = 1 / (float(np.maximum.reduce(tree.high[0] - tree.low[0])) or 1.0)
    if depth and d >= _FEATURES_FOR_SHORTS and _SHORTS_ARE_FASTER and not manhattan:
        extents = np.abs(sample - centre).max(axis=1)
        widest = extents[extents <= _WILD * np.median(extents)].max()
        fine = _largest_short(d) / (2 * float(widest) or 1.0)
        leaves = np.sort(np.linalg.norm((tree.high - tree.low)[2**depth - 1 :], axis=1))
        if fine * leaves[len(leaves) // 10] > _ROUNDINGS_PER_LEAF * np.sqrt(d):
            term, scale, rounding = SHORT_PRODUCT, fine, float(np.sqrt(d * weights.max()))
    panels = panels_for(len(X), (d + 1) // 2 if term == SHORT_PRODUCT else d)
    pack(X, tree.order, weights, centre, scale, term, panels)
    return Index(X, weights, weights.min(), tie, term, centre, scale, rounding, panels, *tree)


def panels_for(rows: int, coordinates: int) -> Any:
    """Aligned to the cache's lines, since a load that spans two of them takes twice as long."""
    shape = -(-rows // PANEL), coordinates + 2, PANEL
    memory = np.empty(shape[0] * shape[1] * PANEL + PANEL, np.float32)
    start = -memory.__array_interface__["data"][0] % 64 // 4
    return memory[start : start - PANEL].reshape(shape)


@compiled(inline=True)
def _largest_short(d: int) -> float:
    """So that a sum of d products fits in 32 bits."""
    return np.floor(np.sqrt((2**31 - 1) / d))


@compiled(inline=True)
def _coordinate(value: float, term: int, largest: float) -> float:
    return np.rint(min(max(value, -largest), largest)) if term == SHORT_PRODUCT else value


@compiled("reassoc", "nsz")
def pack(
    X: Floats, rows: Ints, weights: Floats, centre: Floats, scale: float, term: int, out: Any
) -> None:
    """Lay `rows` out as panels, or as tiles, which need no weights. The last row pads."""
    d, (blocks, lines, width) = X.shape[1], out.shape
    error, largest = (d + 8) * 2.0**-23, _largest_short(d)
    signed = -scale if width == TILE and term != DIFFERENCE else scale
    for block in range(blocks):
        # The norms come first: their loop is short, so the rows' reads from memory overlap.
        for lane in range(width):
            row, norm = rows[min(block * width + lane, len(rows) - 1)], 0.0
            for j in range(d):
                value = _coordinate((X[row, j] - centre[j]) * signed, term, largest)
                norm += abs(value) if term == DIFFERENCE else value * value
            offset = -error * norm if term == DIFFERENCE else (1 - error) * norm / 2
            out[block, lines - 2, lane] = offset - _UNDERFLOW if width == PANEL else -offset
            out[block, lines - 1, lane] = 1 / weights[row] if width == PANEL else -np.inf
        for lane in range(width):
            row, pair = rows[min(block * width + lane, len(rows) - 1)], 0
            for j in range(d):
                value = _coordinate((X[row, j] - centre[j]) * signed, term, largest)
                if term == SHORT_PRODUCT:
                    pair = pair | int(value) << 16 if j % 2 else int(value) & 0xFFFF
                    out[block, j // 2, lane] = np.int32(pair).view(np.float32)
                else:
                    out[block, j, lane] = value
