"""What the physics needs to know of a garment. Its colours and landmarks are the cell's."""

from typing import Protocol

from foldback_core.types import Array
from foldback_sim.physics.fabric import Material


class StartingShape(Protocol):
    """How cloth lies that does not start flat."""

    def shape(self, flat: Array) -> tuple[Array, Array]:
        """Where (V, 2) flat points lie, and their (V,) heights, before the cloth settles."""

    def bends(self, flat: Array) -> Array:
        """Whether the cloth is bent at each of (V, 2) flat points."""


class Sheet(Protocol):
    @property
    def outline(self) -> Array:
        """(K, 2) flat."""

    @property
    def mesh(self) -> tuple[Array, Array]:
        """Flat vertices and triangles."""

    @property
    def material(self) -> Material: ...

    @property
    def wrinkle(self) -> StartingShape | None: ...

    @property
    def crumpling(self) -> int | None:
        """The seed of the heap that it starts in, if it does."""

    @property
    def physics(self) -> str:
        """The name of the engine that moves it."""

    def on_table(self, flat: Array) -> Array:
        """Where flat points lie at the start, as x and y in `base`."""
