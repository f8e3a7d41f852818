"""A four-lane float32 vector for numba, which would otherwise work on each coordinate alone.

Positions keep their fourth lane at zero. Arrays of vectors are C-contiguous (N, 4) float32.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

Vector: TypeAlias = Any
_LANES = ir.VectorType(ir.FloatType(), 4)
_INDEX = ir.IntType(32)
_FAST = ("fast",)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("float32x4")


_VECTOR = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _LANES)


def _shuffled(builder: Any, vector: Any, *lanes: int) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, 4), lanes))


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors: a number fills all four lanes."""
    vectors = []
    for kind, value in zip(signature.args, values, strict=True):
        if kind != _VECTOR:
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(ir.Constant(_LANES, None), number, _INDEX(0))
            value = _shuffled(builder, first, 0, 0, 0, 0)
        vectors.append(value)
    return vectors


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, _LANES.as_pointer()), [index])


def _load(_context: Any, rows: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, signature, values), align=4)

    return _VECTOR(rows, index), emit


def _store(_context: Any, rows: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row(context, builder, signature, values), align=4)

    return types.none(rows, index, vector), emit


def _binary(result: Any, build: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_context: Any, first: Any, second: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return build(builder, *_operands(context, builder, signature, values))

        return result(first, second), emit

    return intrinsic(typed)


def _dot(builder: Any, a: Any, b: Any) -> Any:
    products = builder.fmul(a, b, flags=_FAST)
    halves = builder.fadd(products, _shuffled(builder, products, 2, 3, 2, 3))
    return builder.extract_element(
        builder.fadd(halves, _shuffled(builder, halves, 1, 1, 1, 1)), _INDEX(0)
    )


def _all_at_most(builder: Any, a: Any, b: Any) -> Any:
    lanes = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(4))
    return builder.icmp_unsigned("==", lanes, ir.IntType(4)(-1))


load: Any = intrinsic(_load)
"""load(rows, index)"""
store: Any = intrinsic(_store)
"""store(rows, index, vector)"""
dot = _binary(types.float32, _dot)
all_at_most = _binary(types.boolean, _all_at_most)
lower = _binary(_VECTOR, lambda to, a, b: to.select(to.fcmp_ordered("<", a, b), a, b))
upper = _binary(_VECTOR, lambda to, a, b: to.select(to.fcmp_ordered(">", a, b), a, b))


def _define(operation: Any, instruction: str) -> None:
    apply = _binary(_VECTOR, lambda to, a, b: getattr(to, instruction)(a, b, flags=_FAST))
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if _VECTOR in (a, b) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
