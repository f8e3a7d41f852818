"""Float32 vectors for numba, which would otherwise work on each number alone.

A `Vector` has four lanes: a position, whose fourth stays at zero. `Lanes` has eight: one number of
each of eight things. Arrays of either are C-contiguous float32, with one in each row.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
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


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors: a number fills all the lanes."""
    vectors, wide = [], _vector_among(*signature.args)
    for kind, value in zip(signature.args, values, strict=True):
        if kind != wide:
            number = context.cast(builder, value, kind, types.float32)
            empty = ir.Constant(context.get_value_type(wide), None)
            first = builder.insert_element(empty, number, _INDEX(0))
            value = _shuffled(builder, first, *[0] * wide.width)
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
