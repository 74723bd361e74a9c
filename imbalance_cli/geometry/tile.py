"""The innermost loop of the search: 6 queries against 16 rows, in float32 vector registers.

numba does not keep a block of sums in registers on its own, so the loop is spelled out in LLVM's
vector instructions, which compile to whatever the processor has. No distance is ever stored: the
sums are compared with each query's reach, and only a bit per pair comes out.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

TILE = 6  # queries
PANEL = 16  # rows

_intrinsic: Any = intrinsic(prefer_literal=True)
_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), PANEL)


@_intrinsic
def candidates(_: Any, tiles: Any, tile: Any, panels: Any, panel: Any, manhattan: Any) -> Any:
    """For each query of `tiles[tile]`, a bit for each row of `panels[panel]` that may be in reach.

    `tiles` is (count, d + 2, TILE) and `panels` is (count, d + 2, PANEL). After the d coordinates
    come an offset and a factor. A pair is ruled out when

        row's offset + Σ term(query, row) > query's factor × row's factor + query's offset,

    where the term is |q − r| for the Manhattan distance and q·r otherwise.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def block(position: int) -> tuple[Any, Any]:
            array = context.make_array(signature.args[position])
            array = array(context, builder, arguments[position])
            _, lines, width = cgutils.unpack_tuple(builder, array.shape)
            start = builder.mul(arguments[position + 1], builder.mul(lines, width))
            return builder.gep(array.data, [start]), lines

        def call(name: str, *values: Any) -> Any:
            kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
            name = f"llvm.{name}.v{PANEL}f32"
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

        def row_values(line: Any) -> Any:
            pointer = builder.gep(rows, [builder.mul(line, line.type(PANEL))])
            return builder.load(builder.bitcast(pointer, _VECTOR.as_pointer()), align=4)

        def query_value(line: Any, query: int) -> Any:
            position = builder.add(builder.mul(line, line.type(TILE)), line.type(query))
            value = builder.load(builder.gep(queries, [position]))
            first = builder.insert_element(_VECTOR(None), value, _INDEX(0))
            return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, PANEL)(None))

        def add_term(total: Any, query: Any, row: Any) -> Any:
            if manhattan.literal_value:
                return builder.fadd(total, call("fabs", builder.fsub(query, row)))
            return call("fmuladd", query, row, total)

        (queries, lines), (rows, _) = block(0), block(2)
        offset, factor = (builder.sub(lines, lines.type(back)) for back in (2, 1))
        sums = [cgutils.alloca_once_value(builder, row_values(offset)) for _ in range(TILE)]
        with cgutils.for_range(builder, offset) as loop:
            row = row_values(loop.index)
            for query, total in enumerate(sums):
                value = query_value(loop.index, query)
                builder.store(add_term(builder.load(total), value, row), total)

        masks = []
        for query, total in enumerate(sums):
            reach = query_value(factor, query), row_values(factor), query_value(offset, query)
            # Unordered, so that an overflow to NaN keeps the pair.
            kept = builder.fcmp_unordered("<=", builder.load(total), call("fmuladd", *reach))
            masks.append(builder.zext(builder.bitcast(kept, ir.IntType(PANEL)), ir.IntType(64)))
        return context.make_tuple(builder, signature.return_type, masks)

    masks = types.UniTuple(types.int64, TILE)
    return masks(tiles, types.int64, panels, types.int64, manhattan), generate


@_intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), generate
