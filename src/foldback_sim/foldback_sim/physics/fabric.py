"""A material, and the constraints that give a flat mesh its behaviour."""

from typing import NamedTuple

import numpy as np

from foldback_core.types import Array
from foldback_sim.physics.mesh import areas

GRAVITY = 9.81


class Material(NamedTuple):
    bending_length: float
    """Peirce's, in metres."""
    thickness: float
    table_friction: float
    cloth_friction: float
    resilience: float = 3.0
    """Twice the curvature at which the cloth starts to crease, times its bending length."""
    compression_compliance: float = 3e-5
    """It stands for buckling finer than the mesh. Too little locks a crease."""


class Fabric(NamedTuple):
    """What does not change during a fold. Indices are uint32, and numbers float32."""

    flat: Array
    triangles: Array
    edges: Array
    """(E, 2), the inner ones in the order of `hinges`, and then those of the rim."""
    lengths: Array
    solving_order: Array
    """The edges shuffled, so that solving them in turn pulls in no one direction."""
    hinges: Array
    """(H, 4): an inner edge's two vertices, then the two opposite it."""
    hinge_weights: Array
    """(H, 4): their weighted sum is zero when flat; half its square is the bending energy."""
    hinge_stiffness: Array
    """(H,) the square of that sum for each squared radian of the hinge's angle."""
    hinge_limits: Array
    """(H,) how large that sum may grow before the hinge creases."""
    weights: Array
    """(V,) each vertex's share of the cloth's weight, over the mean. All have the same inertia."""
    material: Material
    table_z: float
    table_end: float
    """The x beyond which cloth hangs over the table's edge."""
    surfaces: Array | None = None
    """(V, 3) thickness, friction on the table and friction on cloth, if garments are joined."""


def _edges_and_hinges(triangles: Array) -> tuple[Array, Array]:
    sides = np.concatenate([np.roll(triangles, n, axis=1) for n in range(3)])
    sides[:, :2].sort(axis=1)
    sides = sides[np.lexsort(sides.T[::-1])]
    shared = np.flatnonzero((sides[1:, :2] == sides[:-1, :2]).all(axis=1))
    hinges = np.column_stack([sides[shared], sides[shared + 1, 2]])
    rim = np.delete(sides[:, :2], [*shared, *(shared + 1)], axis=0)
    return np.vstack([hinges[:, :2], rim]), hinges


def make_fabric(
    flat: Array, triangles: Array, material: Material, table_z: float, table_end: float = 10.0
) -> Fabric:
    """The constraints of a flat mesh."""
    edges, hinges = _edges_and_hinges(triangles)
    lengths = np.linalg.norm(flat[edges[:, 0]] - flat[edges[:, 1]], axis=1)
    shares = np.bincount(triangles.ravel(), np.abs(areas(flat, triangles)).repeat(3) / 3)
    rigidity = GRAVITY * material.bending_length**3 / shares.mean()
    # The signed areas of the triangles that leave out each vertex weigh any flat hinge to zero.
    minors = np.column_stack([(-1) ** i * areas(flat, np.delete(hinges, i, 1)) for i in range(4)])
    area, squared_length = np.abs(minors[:, 2:]).sum(axis=1), lengths[: len(hinges)] ** 2
    stiffness = rigidity * squared_length / area
    scale = np.sqrt(stiffness * squared_length) / (2 * minors[:, 2] * minors[:, 3])
    limits = material.resilience / material.bending_length * np.sqrt(rigidity * area) / 2
    return Fabric(
        flat=flat.astype(np.float32),
        triangles=triangles.astype(np.uint32),
        edges=edges.astype(np.uint32),
        lengths=lengths.astype(np.float32),
        solving_order=np.random.default_rng(0).permutation(len(edges)).astype(np.uint32),
        hinges=hinges.astype(np.uint32),
        hinge_weights=(minors * scale[:, None]).astype(np.float32),
        hinge_stiffness=stiffness.astype(np.float32),
        hinge_limits=limits.astype(np.float32),
        weights=(shares / shares.mean()).astype(np.float32),
        material=Material(*map(float, material)),
        table_z=table_z,
        table_end=table_end,
    )
