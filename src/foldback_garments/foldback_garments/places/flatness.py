"""How far a garment is from lying flat: the pose that most of it has, and what is out of place."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from foldback_core.types import Array
from foldback_garments.outline import rigid_fit, turned
from foldback_garments.places.place_map import PITCH, Places

IN_PLACE = 0.02
"""A point this near where the flat garment would have it is in place, m."""
ON_THE_WAY = 0.012
"""A node lies along a pull if the way through it is longer by less than this, m."""
_WORST_SHARE = 0.06
"""A small flap takes a move to mend, as a large one does, so the worst node counts too."""
_GUESSES = 120
_JUDGES = 200
"""So many pairs of points each give a pose, and so many points judge them."""
_REFITS = 4
_SEEN_WITHIN = 1.3 * PITCH
"""A node shows if some point's place is this near it."""


def disorder(errors: Array) -> Array:
    """(...) one distance from flat, for (..., M) errors of a shape's nodes, m."""
    return errors.mean(axis=-1) + _WORST_SHARE * errors.max(axis=-1)


@dataclass(frozen=True)
class FlatPose:
    """From flat coordinates to the table."""

    mirror: int
    """-1 if the garment lies face down, else 1."""
    turn: float
    shift: Array

    def on_table(self, places: Array) -> Array:
        return turned(places * (self.mirror, 1), self.turn) + self.shift


@dataclass(frozen=True, eq=False)
class Flatness:
    pose: FlatPose
    errors: Array
    """(M,) how far each node is from where the pose has it, m. A hidden one's is an estimate."""
    hidden: Array
    """(M,) which nodes do not show."""

    @property
    def mean(self) -> float:
        return float(self.errors.mean())

    @property
    def disorder(self) -> float:
        return float(disorder(self.errors))

    @property
    def open_share(self) -> float:
        """The share of the garment that shows, and is in place."""
        return float(np.mean((self.errors < IN_PLACE) & ~self.hidden))


def _agreement(offsets: Array) -> Array:
    return 1 / (1 + (offsets / IN_PLACE) ** 2) ** 2


def _best_guess(places: Array, points: Array, weights: Array) -> FlatPose:
    rng, chances = np.random.default_rng(0), weights / weights.sum()
    first, second = rng.choice(len(points), (2, _GUESSES), p=chances)
    judges = rng.choice(len(points), _JUDGES, p=chances)
    seen, guesses = points @ [1, 1j], []
    for mirror in (1, -1):
        flat = places @ [mirror, 1j]
        turns = np.exp(
            1j * np.angle((seen[first] - seen[second]) * (flat[first] - flat[second]).conj())
        )
        shifts = seen[first] - turns * flat[first]
        votes = _agreement(abs(turns[:, None] * flat[judges] + shifts[:, None] - seen[judges])).sum(
            1
        )
        turn, shift = turns[votes.argmax()], shifts[votes.argmax()]
        pose = FlatPose(mirror, float(np.angle(turn)), np.array([shift.real, shift.imag]))
        guesses.append((votes.max(), pose))
    return max(guesses, key=lambda guess: guess[0])[1]


def _pose_of(seen: Places) -> FlatPose:
    points, trust = seen.points[:, :2], seen.confidence + 1e-3
    pose = _best_guess(seen.places, points, trust)
    for _ in range(_REFITS):
        weights = trust * _agreement(np.linalg.norm(pose.on_table(seen.places) - points, axis=1))
        pose = FlatPose(pose.mirror, *rigid_fit(seen.places * (pose.mirror, 1), points, weights))
    return pose


def flatness_of(seen: Places) -> Flatness:
    """A hidden node is taken to be folded back from the nearest cloth that is in place."""
    pose, nodes = _pose_of(seen), seen.shape.nodes
    offsets = np.linalg.norm(pose.on_table(seen.places) - seen.points[:, :2], axis=1)
    gaps, nearest = KDTree(seen.places).query(nodes)
    hidden = gaps > _SEEN_WITHIN
    bare = KDTree(seen.points[:, :2]).query(pose.on_table(nodes))[0]
    tucked = np.maximum(offsets[nearest], 2 * gaps)
    # Cloth lies where a covered node belongs, so the node may well be beneath it.
    estimates = np.where(bare > PITCH, tucked, np.minimum(offsets[nearest], IN_PLACE))
    errors = np.where(hidden, estimates, offsets[nearest])
    return Flatness(pose, errors, hidden)
