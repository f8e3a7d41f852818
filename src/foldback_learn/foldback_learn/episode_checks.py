"""Whether an episode file's arrays are what the format promises. Every reading checks them."""

from collections.abc import Mapping

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.types import Array

_Shape = tuple[int | None, ...]
"""None stands for any length."""

_VIEW_SHAPES: dict[str, _Shape] = {
    "stamps": (2,),
    "joints": (2, None),
    "hands": (2, 8),
    "points": (None, 3),
    "table": (3,),
    "dense": (None, 3),
    "viewpoint": (3,),
}


def _shaped(arrays: Mapping[str, Array], key: str, shape: _Shape, kinds: str, name: str) -> Array:
    """`kinds` are those that NumPy's dtypes have, and `name` is for the message."""
    if (values := arrays.get(key)) is None:
        raise bad_input(f"it has no array {key!r}")
    sizes = zip(values.shape, shape, strict=False)
    if values.ndim != len(shape) or any(wanted not in (None, size) for size, wanted in sizes):
        raise bad_input(f"{name} has the shape {values.shape}, not {shape}".replace("None", "N"))
    if values.dtype.kind not in kinds:
        expected = {"f": "floats", "b": "bool"}.get(kinds[0], "integers")
        raise bad_input(f"{name} is {values.dtype}, not {expected}")
    return values


def _check_view(arrays: Mapping[str, Array], step: int) -> None:
    def shaped(name: str, shape: _Shape, kinds: str) -> Array:
        return _shaped(arrays, f"{step}.{name}", shape, kinds, f"at step {step}, {name}")

    for name, shape in _VIEW_SHAPES.items():
        if not np.isfinite(shaped(name, shape, "fiu")).all():
            raise bad_input(f"at step {step}, {name} is not finite")
    shaped("garment", (len(arrays[f"{step}.points"]),), "b")
    if f"{step}.close_up" in arrays:
        shaped("close_up", (None, None, 6), "f")


def checked_steps(arrays: Mapping[str, Array]) -> list[int]:
    """The steps that have an observation, or `BAD_INPUT` if any array is missing or unsound."""
    actions = _shaped(arrays, "actions", (None, 2, 8), "f", "actions")
    if not len(actions):
        raise bad_input("it has no actions")
    if len(bad := np.argwhere(~np.isfinite(actions))):
        raise bad_input(f"pose {bad[0, 0]} is not finite")
    steps = sorted({0, *_shaped(arrays, "steps", (None,), "iu", "steps").tolist()})
    if steps[0] < 0 or steps[-1] > len(actions):
        raise bad_input(f"its clouds must begin at step 0 and end by step {len(actions)}")
    for step in steps:
        _check_view(arrays, step)
    return steps
