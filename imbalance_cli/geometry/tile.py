"""The innermost loop of the search: 6 queries against 16 rows, in float32 vector registers.

numba does not keep a block of sums in registers on its own, so the loop is spelled out in LLVM's
vector instructions, which compile to whatever the processor has. No distance is ever stored.

`tiles` is (count, d + 2, TILE) and `panels` is (count, d + 2, PANEL). After the d coordinates come
an offset and a factor. A pair's estimate is

    row's offset + Σ term(query, row) − query's offset,

where the term is |q − r| for the Manhattan distance, and q·r otherwise.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from imbalance_cli.geometry.compiled import compiled

TILE = 6  # queries
PANEL = 16  # rows
TAG = 255  # the low bits of an estimate that `keep_lowest` gives up to a tag

_intrinsic: Any = intrinsic(prefer_literal=True)
_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), PANEL), ir.VectorType(_INT, PANEL)


@compiled()
def next_candidates(
    tiles: Any, tile: int, panels: Any, first: int, stop: int, manhattan: bool
) -> Any:
    """The first panel from `first` on with a row in some query's reach, or else `stop`; and for
    each query, a bit for each such row. Kept apart from its callers, to have all the registers.
    """
    for panel in range(first, stop):
        if manhattan:
            found, masks = _candidates(tiles, tile, panels, panel, True)
        else:
            found, masks = _candidates(tiles, tile, panels, panel, False)
        if found:
            return panel, masks
    return stop, (0, 0, 0, 0, 0, 0)


@_intrinsic
def _candidates(_: Any, tiles: Any, tile: Any, panels: Any, panel: Any, manhattan: Any) -> Any:
    """A row is in a query's reach if their estimate is at most the product of their factors."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def as_bits(flags: Any) -> Any:
            return builder.zext(builder.bitcast(flags, ir.IntType(PANEL)), ir.IntType(64))

        block, kept = _Block(context, builder, signature, arguments), []
        for query, total in enumerate(block.sums()):
            factors = block.query(block.factor, query), block.rows(block.factor)
            reach = block.call("fmuladd", *factors, block.query(block.offset, query))
            kept.append(builder.fcmp_unordered("<=", total, reach))  # NaN, of an overflow, is kept
        each = context.make_tuple(builder, masks, list(map(as_bits, kept)))
        found = as_bits(reduce(builder.or_, kept))
        return context.make_tuple(builder, signature.return_type, [found, each])

    masks = types.UniTuple(types.int64, TILE)
    result = types.Tuple((types.int64, masks))
    return result(tiles, types.int64, panels, types.int64, manhattan), generate


@_intrinsic
def keep_lowest(
    _: Any, tiles: Any, tile: Any, panels: Any, panel: Any, manhattan: Any, lowest: Any, tag: Any
) -> Any:
    """Lower `lowest`, (TILE, PANEL), to the estimates, as integers that end in `tag`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        block = _Block(context, builder, signature, arguments)
        kept = context.make_array(lowest)(context, builder, arguments[5]).data
        for query, total in enumerate(block.sums()):
            estimate = block.call("fabs", builder.fsub(total, block.query(block.offset, query)))
            bits = builder.and_(builder.bitcast(estimate, _INTS), _INTS([~TAG] * PANEL))
            new = builder.or_(bits, block.spread(arguments[6]))
            place = builder.bitcast(builder.gep(kept, [_INT(query * PANEL)]), _INTS.as_pointer())
            old = builder.load(place, align=4)
            builder.store(builder.select(builder.icmp_signed("<", new, old), new, old), place, 4)

    blocks = tiles, types.int64, panels, types.int64
    return types.void(*blocks, manhattan, lowest, types.int32), generate


@_intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), generate


class _Block:
    """Writes the instructions for one tile and one panel."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder, self.manhattan = builder, signature.args[4].literal_value
        starts = []
        for position in (0, 2):
            array = context.make_array(signature.args[position])
            array = array(context, builder, arguments[position])
            _, lines, width = cgutils.unpack_tuple(builder, array.shape)
            start = builder.mul(arguments[position + 1], builder.mul(lines, width))
            starts.append(builder.gep(array.data, [start]))
        self._tile, self._panel = starts
        self.offset, self.factor = (builder.sub(lines, lines.type(back)) for back in (2, 1))

    def sums(self) -> list[Any]:
        builder = self.builder
        sums = [cgutils.alloca_once_value(builder, self.rows(self.offset)) for _ in range(TILE)]
        with cgutils.for_range(builder, self.offset) as loop:
            rows = self.rows(loop.index)
            for query, place in enumerate(sums):
                value, total = self.query(loop.index, query), builder.load(place)
                if self.manhattan:
                    total = builder.fadd(total, self.call("fabs", builder.fsub(value, rows)))
                else:
                    total = self.call("fmuladd", value, rows, total)
                builder.store(total, place)
        return [builder.load(place) for place in sums]

    def rows(self, line: Any) -> Any:
        place = self.builder.gep(self._panel, [self.builder.mul(line, line.type(PANEL))])
        return self.builder.load(self.builder.bitcast(place, _FLOATS.as_pointer()), align=4)

    def query(self, line: Any, query: int) -> Any:
        position = self.builder.add(self.builder.mul(line, line.type(TILE)), line.type(query))
        return self.spread(self.builder.load(self.builder.gep(self._tile, [position])))

    def spread(self, value: Any) -> Any:
        first = self.builder.insert_element(ir.VectorType(value.type, PANEL)(None), value, _INT(0))
        return self.builder.shuffle_vector(first, first, _INTS(None))

    def call(self, name: str, *values: Any) -> Any:
        kind, name = ir.FunctionType(_FLOATS, [_FLOATS] * len(values)), f"llvm.{name}.v{PANEL}f32"
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, values)
