"""The innermost loop of the search: 6 queries against 16 or 32 rows, in vector registers.

numba does not keep a block of sums in registers on its own, so the loop is spelled out in LLVM's
vector instructions, which compile to whatever the processor has. No distance is ever stored.

`tiles` is (count, lines, TILE) and `panels` is (count, lines, PANEL). After the coordinates come a
line of offsets and a line of factors. A pair's estimate is

    row's offset + Σ term(query, row) − query's offset,

and the term is q·r (PRODUCT), |q − r| (DIFFERENCE), or q·r for 16-bit integers, which lie two to a
float's place and are multiplied twice as fast (SHORT_PRODUCT).

`cgutils` is outside `numba.extending`, but numba's own guide to extensions writes its examples with
it. A change in it fails every test of `tests/geometry/test_space.py`.
"""

from functools import reduce
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

from imbalance_cli.geometry.compiled import compiled

_FOR_THIS_CPU = not config.CPU_NAME  # type: ignore[attr-defined]
_WIDE = _FOR_THIS_CPU and binding.get_host_cpu_features().get("avx512bw")
TILE = 6  # queries
PANEL = 32 if _WIDE else 16  # rows: twelve registers of sums keep x86's multipliers busy
PRODUCT, DIFFERENCE, SHORT_PRODUCT = range(3)
TAG = 255  # the low bits of an estimate that `find_lowest` gives up to its panel
NONE = 2**31 - 1

_intrinsic: Any = intrinsic(prefer_literal=True)
_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), PANEL), ir.VectorType(_INT, PANEL)


@compiled()
def next_candidates(tiles: Any, tile: int, panels: Any, first: int, stop: int, term: int) -> Any:
    """The first panel from `first` on with a row in some query's reach, or else `stop`; and for
    each query, a bit for each such row. Kept apart from its callers, to have all the registers.
    """
    for panel in range(first, stop):
        if term == SHORT_PRODUCT:
            found, masks = _candidates(tiles, tile, panels, panel, SHORT_PRODUCT)
        elif term == PRODUCT:
            found, masks = _candidates(tiles, tile, panels, panel, PRODUCT)
        else:
            found, masks = _candidates(tiles, tile, panels, panel, DIFFERENCE)
        if found:
            return panel, masks
    return stop, (0, 0, 0, 0, 0, 0)


@compiled()
def find_lowest(
    tiles: Any, tile: int, panels: Any, first: int, stop: int, term: int, lowest: Any
) -> None:
    """Each query's lowest estimate in each lane, as an integer that ends in `panel − first`."""
    for query in range(TILE):
        for lane in range(PANEL):
            lowest[query, lane] = NONE
    for panel in range(first, min(stop, first + TAG)):
        if term == SHORT_PRODUCT:
            _keep_lowest(tiles, tile, panels, panel, SHORT_PRODUCT, lowest, panel - first)
        elif term == PRODUCT:
            _keep_lowest(tiles, tile, panels, panel, PRODUCT, lowest, panel - first)
        else:
            _keep_lowest(tiles, tile, panels, panel, DIFFERENCE, lowest, panel - first)


@_intrinsic
def _candidates(_: Any, tiles: Any, tile: Any, panels: Any, panel: Any, term: Any) -> Any:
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
    return result(tiles, types.int64, panels, types.int64, term), generate


@_intrinsic
def _keep_lowest(
    _: Any, tiles: Any, tile: Any, panels: Any, panel: Any, term: Any, lowest: Any, tag: Any
) -> Any:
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
    return types.void(*blocks, term, lowest, types.int32), generate


@_intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), generate


class _Block:
    """Writes the instructions for one tile and one panel."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder, self.term = builder, signature.args[4].literal_value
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
        builder, short = self.builder, self.term == SHORT_PRODUCT
        start = _INTS(None) if short else self.rows(self.offset)
        places = [cgutils.alloca_once_value(builder, start) for _ in range(TILE)]
        with cgutils.for_range(builder, self.offset) as loop:
            rows = self.rows(loop.index)
            for query, place in enumerate(places):
                total = self._add_term(builder.load(place), self.query(loop.index, query), rows)
                builder.store(total, place)
        sums = [builder.load(place) for place in places]
        if short:
            return [builder.fadd(builder.sitofp(s, _FLOATS), self.rows(self.offset)) for s in sums]
        return sums

    def _add_term(self, total: Any, query: Any, rows: Any) -> Any:
        builder = self.builder
        if self.term == PRODUCT:
            return self.call("fmuladd", query, rows, total)
        if self.term == DIFFERENCE:
            return builder.fadd(total, self.call("fabs", builder.fsub(query, rows)))
        # LLVM knows this pattern as one instruction, x86's pmaddwd.
        shorts, wide = (ir.VectorType(ir.IntType(bits), 2 * PANEL) for bits in (16, 32))
        products = builder.mul(
            *(builder.sext(builder.bitcast(v, shorts), wide) for v in (query, rows))
        )
        even, odd = (
            builder.shuffle_vector(products, products, _INTS(list(range(first, 2 * PANEL, 2))))
            for first in (0, 1)
        )
        return builder.add(total, builder.add(even, odd))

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
