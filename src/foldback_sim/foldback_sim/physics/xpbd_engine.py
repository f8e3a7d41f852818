"""The arrays that our own compiled time step works on."""

import numpy as np

from foldback_core.types import Array
from foldback_sim.physics import xpbd
from foldback_sim.physics.clusters import make_clusters, topology
from foldback_sim.physics.contacts import Contacts
from foldback_sim.physics.engine import Pinches
from foldback_sim.physics.fabric import Fabric

_PAIRS_PER_VERTEX, _CONTACTS_PER_VERTEX = 250, 60
_STABLE_MEAN, _STABLE_MOST = 0.1, 0.35
"""Bending is explicit. Soft cloth is stable when it is bent in only every second substep."""


def _stiffness(fabric: Fabric, substeps: int) -> Array:
    """(H,) each hinge's squared frequency, times the squared time step."""
    return (fabric.hinge_weights**2).sum(axis=1) * (substeps * xpbd.SUBSTEP) ** 2


def _stabilised(fabric: Fabric, substeps: int) -> Fabric:
    """With the hinges of the rim's thinnest triangles softened, which would otherwise ring."""
    scale = np.minimum(1, np.sqrt(_STABLE_MOST / _stiffness(fabric, substeps)))
    return fabric._replace(
        hinge_weights=fabric.hinge_weights * scale[:, None],
        hinge_stiffness=fabric.hinge_stiffness * scale**2,
        hinge_limits=fabric.hinge_limits * scale,
    )


def _floats(*shape: int) -> Array:
    return np.zeros(shape, np.float32)


def _indices(*shape: int) -> Array:
    return np.zeros(shape, np.uint32)


def _neighbours(fabric: Fabric) -> xpbd.Neighbours:
    count = len(fabric.flat)
    parts = np.arange(count, dtype=np.uint32)[:, None], fabric.triangles, fabric.edges
    vertices, triangles, edges = (make_clusters(fabric.flat, each) for each in parts)
    return xpbd.Neighbours(
        anchor=_floats(count, 4),
        travel=_floats(count, 4),
        counts=np.zeros(3, np.int64),
        face_pairs=_indices(_PAIRS_PER_VERTEX * count, 4),
        edge_pairs=_indices(_PAIRS_PER_VERTEX * count, 4),
        sharp=np.ones(len(fabric.edges), bool),
        creased=np.zeros(count, bool),
        vertices=vertices,
        triangles=triangles,
        edges=edges,
        face_topology=topology(vertices, triangles),
        edge_topology=topology(edges, edges),
    )


class XpbdEngine:
    """An `Engine`."""

    round_seconds = xpbd.SUBSTEP * xpbd.SUBSTEPS_PER_ROUND

    def __init__(self, fabric: Fabric) -> None:
        count, room = len(fabric.weights), _CONTACTS_PER_VERTEX * len(fabric.weights)
        self._bend_every = 2 if _stiffness(fabric, 2).mean() < _STABLE_MEAN else 1
        self._fabric = _stabilised(fabric, self._bend_every)
        self._limits = self._fabric.hinge_limits.copy()
        self._state = xpbd.State(
            x=_floats(count, 4),
            v=_floats(count, 4),
            old=_floats(count, 4),
            creases=_floats(len(fabric.hinges), 4),
            touching=np.zeros(count, bool),
            axes=np.eye(4, dtype=np.float32),
            lag=_floats(count, 4),
        )
        self._near = _neighbours(fabric)
        self._contacts = Contacts(
            _indices(room, 4), _floats(room, 4), _floats(room, 4), _floats(room)
        )
        self._path = _floats(4, 4)

    def step(self, vertices: Array, pinches: Pinches, path: Array, rounds: int) -> None:
        self._state.x[:, :3], self._path[:, :3] = vertices, path.reshape(4, 3)
        arrays = self._state, self._fabric, self._near, self._contacts
        xpbd.step(*arrays, pinches, self._path, rounds, self._bend_every)
        vertices[:] = self._state.x[:, :3]

    @property
    def memory(self) -> tuple[Array, Array]:
        """The (V, 4) velocities and (H, 4) creases, which may be written to."""
        return self._state.v, self._state.creases

    def halt(self) -> None:
        self._state.v[:] = self._state.lag[:] = 0

    def soften(self, hinges: Array, resilience: float) -> None:
        self._fabric.hinge_limits[hinges] *= resilience / self._fabric.material.resilience

    def reset_creases(self) -> None:
        self._state.creases[self._fabric.hinge_limits != self._limits] = 0
        self._fabric.hinge_limits[:] = self._limits
