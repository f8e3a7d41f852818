"""Arithmetic on three numbers, for numba's kernels. It makes tuples, which cost no allocation.

Numba's cache does not notice a change here. After one, delete the callers' `__pycache__`.
"""

from numba import njit

from foldback_core.types import Array

Vector = tuple[float, float, float]


@njit(inline="always")
def minus(a: Vector | Array, b: Vector | Array) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@njit(inline="always")
def dot(a: Vector | Array, b: Vector | Array) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(inline="always")
def cross(a: Vector | Array, b: Vector | Array) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
