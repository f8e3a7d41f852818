"""Float32 vectors for numba, which would otherwise work on each number alone.

A `Vector` has four lanes: a position, whose fourth stays at zero. `Lanes` has eight: one number of
each of eight things. Arrays of either are C-contiguous float32, with one in each row.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

Vector: TypeAlias = Any
Lanes: TypeAlias = Any
_INDEX = ir.IntType(32)
_FAST = ("fast",)


class _VectorType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"float32x{width}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def _vector_among(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _VectorType)), None)


def _shuffled(builder: Any, vector: Any, *lanes: int) -> Any:
    order = ir.Constant(ir.VectorType(_INDEX, len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, order)


def _splat(builder: Any, number: Any, width: int) -> Any:
    empty = ir.Constant(ir.VectorType(ir.FloatType(), width), None)
    return _shuffled(builder, builder.insert_element(empty, number, _INDEX(0)), *[0] * width)


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors: a number fills all the lanes."""
    vectors, wide = [], _vector_among(*signature.args)
    for kind, value in zip(signature.args, values, strict=True):
        if kind != wide:
            value = _splat(builder, context.cast(builder, value, kind, types.float32), wide.width)
        vectors.append(value)
    return vectors


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    row = context.get_value_type(_vector_among(signature.return_type, *signature.args))
    return builder.gep(builder.bitcast(data, row.as_pointer()), [index])


def _loader(width: int) -> Any:
    def typed(_context: Any, rows: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_row(context, builder, signature, values), align=4)

        return _VectorType(width)(rows, index), emit

    return intrinsic(typed)


def _gather(_context: Any, rows: Any, table: Any, first: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source, indices = (
            context.make_array(signature.args[i])(context, builder, values[i]) for i in (0, 1)
        )
        start, place = (
            context.cast(builder, values[i], signature.args[i], types.intp) for i in (2, 3)
        )
        number, row = start.type, context.get_value_type(_VectorType(4))
        last, vectors = builder.sub(builder.extract_value(indices.shape, 0), number(1)), []
        for offset in range(8):
            k = builder.add(start, number(offset))
            k = builder.select(builder.icmp_signed("<", k, last), k, last)
            index = builder.load(
                builder.gep(indices.data, [builder.add(builder.shl(k, number(2)), place)])
            )
            address = builder.gep(
                builder.bitcast(source.data, row.as_pointer()), [builder.zext(index, number)]
            )
            vectors.append(builder.load(address, align=4))
        return context.make_tuple(builder, signature.return_type, _transposed(builder, vectors))

    return types.UniTuple(_VectorType(8), 3)(rows, table, first, column), emit


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """The x, y and z of eight vectors, by the shuffles that AVX has single instructions for."""

    def mixed(a: Any, b: Any, lanes: Sequence[int]) -> Any:
        return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, 8), list(lanes)))

    a, b, c, d = (mixed(vectors[i], vectors[i + 4], range(8)) for i in range(4))
    low, high = (0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15)
    first, second = (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)
    steps = (low, first), (low, second), (high, first)
    return [mixed(mixed(a, b, pairs), mixed(c, d, pairs), part) for pairs, part in steps]


def _lane(_context: Any, vector: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return types.float32(vector, index), emit


def _filled(_context: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _splat(builder, values[0], 8)

    return _VectorType(8)(types.float32), emit


def _root(_context: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type, [values[0].type])
        name = f"llvm.sqrt.v{vector.width}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    return vector(vector), emit


def _store(_context: Any, rows: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row(context, builder, signature, values), align=4)

    return types.none(rows, index, vector), emit


def _binary(build: Callable[[Any, Any, Any], Any], result: Any = None) -> Any:
    def typed(_context: Any, first: Any, second: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return build(builder, *_operands(context, builder, signature, values))

        return (result or _vector_among(first, second))(first, second), emit

    return intrinsic(typed)


def _if_negative(_context: Any, sign: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        test, *choices = _operands(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered("<", test, test.type(None)), *choices)

    return sign(sign, then, otherwise), emit


def _dot(builder: Any, a: Any, b: Any) -> Any:
    products = builder.fmul(a, b, flags=_FAST)
    halves = builder.fadd(products, _shuffled(builder, products, 2, 3, 2, 3))
    return builder.extract_element(
        builder.fadd(halves, _shuffled(builder, halves, 1, 1, 1, 1)), _INDEX(0)
    )


def _below(builder: Any, a: Any, b: Any) -> Any:
    lanes = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(a.type.count))
    return builder.zext(lanes, ir.IntType(64))


load, load_lanes = _loader(4), _loader(8)
"""load(rows, index)"""
store: Any = intrinsic(_store)
"""store(rows, index, vector)"""
gather: Any = intrinsic(_gather)
"""gather(rows, table, first, column): x, y and z of the rows that eight of an (N, 4) uint32 table
name, from its row `first`. Past its end, the last is repeated."""
lane: Any = intrinsic(_lane)
"""lane(vector, index)"""
filled: Any = intrinsic(_filled)
"""filled(number): `Lanes` that all hold it"""
root: Any = intrinsic(_root)
if_negative: Any = intrinsic(_if_negative)
"""if_negative(sign, then, otherwise), lane by lane"""
dot = _binary(_dot, types.float32)
below = _binary(_below, types.int64)
"""A bit for each lane."""
lower = _binary(lambda to, a, b: to.select(to.fcmp_ordered("<", a, b), a, b))
upper = _binary(lambda to, a, b: to.select(to.fcmp_ordered(">", a, b), a, b))


def _define(operation: Any, instruction: str) -> None:
    apply = _binary(lambda to, a, b: getattr(to, instruction)(a, b, flags=_FAST))
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if _vector_among(a, b) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
