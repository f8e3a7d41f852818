"""A garment on the table, and what pinches it, as a MuJoCo model.

The mesh, thickness, frictions and bending length are the garment's own. The cloth bends plastically
past a curvature of 1 over the bending length. A pinch is an equality on the mean of the held
points, with limits on the gaps between them.
"""

from typing import Any, NamedTuple

import numpy as np
import shapely

from foldback_core.cell import TABLE_Z
from foldback_core.extras import require
from foldback_core.types import Array
from foldback_sim.physics.engine import Pinches
from foldback_sim.physics.fabric import Material
from foldback_sim.physics.sheet import Sheet

mujoco = require("mujoco", "mujoco")

_DENSITY = 0.25
"""In kg per square metre."""
_STRETCH_STIFFNESS = 30.0
"""Young's modulus times thickness, in N/m."""
_MOST_RESILIENCE = 1.0
"""A towel that never creases stands in loops at its folds."""
_CONTACT_SOLREF = [0.01, 1]
_PINCH_SOLREF, _PINCH_SOLIMP = [0.01, 1], [0.99, 0.99, 0.001, 0.5, 2]


class Shell(NamedTuple):
    """The fabric in MuJoCo's terms, and how it is solved."""

    thickness: float
    """For stiffness only. Contacts keep layers the material's thickness apart."""
    yield_strain: float
    """In bending; zero for cloth that never creases."""
    step_seconds: float = 0.01
    impratio: float = 10.0
    """MuJoCo's friction creeps unless this is well over 1."""

    @classmethod
    def of(cls, material: Material) -> "Shell":
        rigidity = _DENSITY * 9.81 * material.bending_length**3
        thickness = float(np.sqrt(12 * rigidity / _STRETCH_STIFFNESS))
        # Our hinges measure twice the curvature that MuJoCo's do.
        curvature = min(material.resilience / 2, _MOST_RESILIENCE) / material.bending_length
        return cls(thickness, curvature * thickness / 2)


def rest_shape(garment: Sheet) -> Array:
    """(V, 3) the vertices, flat on the table."""
    flat, height = garment.mesh[0], TABLE_Z + garment.material.thickness / 2
    return np.column_stack([garment.on_table(flat), np.full(len(flat), height)])


def held_points(pinches: Pinches, count: int) -> dict[int, Array]:
    """Per hand that holds cloth, the (L, V) weights of the vertices in each layer's point."""
    held = {}
    for hand in np.flatnonzero(pinches.layers).tolist():
        layers = np.s_[hand, : pinches.layers[hand]]
        held[hand] = np.zeros((pinches.layers[hand], count))
        np.put_along_axis(held[hand], pinches.corners[layers], pinches.weights[layers], 1)
    return held


def build_model(garment: Sheet, shell: Shell, pinches: Pinches) -> Any:
    """Its `qpos` is the vertices' offsets from `rest_shape`.

    Each hand that holds cloth has three equalities, whose first datum is its offset likewise.
    """
    spec, rest = mujoco.MjSpec(), rest_shape(garment)
    spec.memory = 2**28
    option = spec.option
    option.timestep, option.impratio, option.iterations = shell.step_seconds, shell.impratio, 20
    option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    option.solver, option.cone = mujoco.mjtSolver.mjSOL_CG, mujoco.mjtCone.mjCONE_ELLIPTIC
    table = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    table.pos, table.friction = [0, 0, TABLE_Z], [garment.material.table_friction, 0, 0]
    table.priority, table.solref = 1, _CONTACT_SOLREF
    _add_vertices(spec, rest, _DENSITY * shapely.Polygon(garment.outline).area / len(rest))
    _add_flex(spec, garment, shell)
    for hand, weights in held_points(pinches, len(rest)).items():
        _add_pinch(spec, rest, weights, pinches.gaps[hand, 1 : len(weights)])
    return spec.compile()


def _add_vertices(spec: Any, rest: Array, mass: float) -> None:
    for vertex, position in enumerate(rest):
        body = spec.worldbody.add_body(name=str(vertex), pos=position, explicitinertial=True)
        body.mass, body.inertia, body.ipos = mass, [1e-9] * 3, [0, 0, 0]
        for axis, direction in enumerate(np.eye(3)):
            body.add_joint(
                name=f"{vertex} {axis}", type=mujoco.mjtJoint.mjJNT_SLIDE, axis=direction
            )


def _add_flex(spec: Any, garment: Sheet, shell: Shell) -> None:
    flat, triangles = garment.mesh
    flex = spec.add_flex(
        name="cloth", dim=2, radius=garment.material.thickness / 2, elem=triangles.ravel()
    )
    flex.vertbody, flex.vert = list(map(str, range(len(flat)))), np.zeros(3 * len(flat))
    flex.young, flex.thickness = _STRETCH_STIFFNESS / shell.thickness, shell.thickness
    flex.elastic2d = 3  # Both bending and stretching.
    flex.damping, flex.stressyield = 0.01, [0, shell.yield_strain]
    flex.friction, flex.solref = [garment.material.cloth_friction, 0, 0], _CONTACT_SOLREF


def _add_pinch(spec: Any, rest: Array, weights: Array, gaps: Array) -> None:
    """Keep the layers together and their mean at the target. The stack is free to turn over."""
    for axis in range(3):
        grip = spec.add_equality(type=mujoco.mjtEq.mjEQ_TENDON, objtype=mujoco.mjtObj.mjOBJ_TENDON)
        grip.name1 = _add_sum(spec, weights.mean(axis=0), axis).name
        grip.solref, grip.solimp = _PINCH_SOLREF, _PINCH_SOLIMP
        for between, gap in zip(np.diff(weights, axis=0), gaps, strict=True):
            tie = _add_sum(spec, between, axis)
            tie.limited, tie.range = True, np.array([-gap, gap]) - between @ rest[:, axis]
            tie.solref_limit, tie.solimp_limit = _PINCH_SOLREF, _PINCH_SOLIMP


def _add_sum(spec: Any, weights: Array, axis: int) -> Any:
    """A tendon whose length is the weighted sum of the vertices' offsets along an axis."""
    tendon = spec.add_tendon(name=str(len(spec.tendons)))
    for vertex in np.flatnonzero(weights):
        tendon.wrap_joint(f"{vertex} {axis}", weights[vertex])
    return tendon
