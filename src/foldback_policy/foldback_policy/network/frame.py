"""The garment's frame, in which the policy sees clouds and writes actions.

It is an upright box around the first garment cloud, each side scaled to one nominal size, with
heights taken from the table. Garments of every size and pose then look alike.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.types import ARMS, GRIPPER, POSITION, QUATERNION, Actions, Array, Observation
from foldback_policy.network.boxes import axes, upright_box

NOMINAL_SIZE = 0.45
UNSCALED = np.full(2, NOMINAL_SIZE)
"""The `size` of a frame whose coordinates are true metres."""
NEAR_TABLE = 0.04
"""Below this height a hand is picking or placing, and millimetres matter."""
FEATURES = 7
"""Per arm and step: position in the frame, turn from the reaching orientation, gripper."""
TURN, CLOSED = slice(3, 6), 6
DESCRIPTORS, SIZE = 6, slice(3, 5)
"""How many numbers `describe` gives, and which of them are the size."""
LEAST_GARMENT_POINTS = 50
_DESCRIPTOR_UNIT, _ASPECT_GAIN = 0.1, 8


def garment_xy(observation: Observation) -> Array:
    """(N, 2) the garment's points, or `NO_GARMENT`."""
    points = observation.garment_points[:, :2]
    if len(points) < LEAST_GARMENT_POINTS:
        raise FoldBackError(
            ErrorCode.NO_GARMENT,
            f"found no garment: {len(points)} of {len(observation.dense)} points in the "
            f"workspace differ from the table in colour or height, and {LEAST_GARMENT_POINTS} must",
        )
    return points


@dataclass(frozen=True, eq=False)
class GarmentFrame:
    PACKED: ClassVar[int] = 8
    """How many numbers of a plan's `context` hold these fields."""

    centre: Array
    yaw: float
    size: Array
    table: Array

    @classmethod
    def around(cls, observation: Observation) -> "GarmentFrame":
        box = upright_box(garment_xy(observation))
        return cls(box.centre, box.yaw, box.size, observation.table)

    @classmethod
    def unpack(cls, values: Array) -> "GarmentFrame":
        centre, (yaw,), size, table = np.split(values[: cls.PACKED], [2, 3, 5])
        return cls(centre, float(yaw), size, table)

    @classmethod
    def described(cls, descriptors: Array, table: Array) -> "GarmentFrame":
        """The inverse of `describe`."""
        centre = TABLE_MIDDLE + _DESCRIPTOR_UNIT * descriptors[:2]
        size = NOMINAL_SIZE + _DESCRIPTOR_UNIT * descriptors[SIZE]
        return cls(centre, float(descriptors[2]) / 2, size, table)

    def pack(self) -> Array:
        return np.concatenate([self.centre, [self.yaw], self.size, self.table])

    def creases_from(self, stage: int) -> Array:
        """A plan's `creases`, for the stages from this one. Only some frames know them."""
        return np.zeros((0, 2, 2))

    def describe(self) -> Array:
        """The pose and size, on which reach and strategy depend, as numbers of about unit size."""
        aspect = np.log(self.size[0] / self.size[1])
        place = (self.centre - TABLE_MIDDLE) / _DESCRIPTOR_UNIT
        size = (self.size - NOMINAL_SIZE) / _DESCRIPTOR_UNIT
        return np.array([*place, self.yaw * 2, *size, np.tanh(_ASPECT_GAIN * aspect)])

    def to_frame(self, points: Array) -> Array:
        flat = (points[..., :2] - self.centre) @ axes(self.yaw).T * (NOMINAL_SIZE / self.size)
        return np.concatenate([flat, points[..., 2:] - self._table_under(points[..., :2])], -1)

    def to_base(self, points: Array) -> Array:
        flat = (points[..., :2] * (self.size / NOMINAL_SIZE)) @ axes(self.yaw) + self.centre
        return np.concatenate([flat, points[..., 2:] + self._table_under(flat)], -1)

    def _table_under(self, flat: Array) -> Array:
        return flat @ self.table[:2, None] + self.table[2]

    def to_features(self, actions: Actions) -> Array:
        """(T, 2, FEATURES). Turns are relative, so a hand moved elsewhere can still reach."""
        features = np.empty((len(actions), 2, FEATURES), np.float32)
        features[..., POSITION] = self.to_frame(actions[..., POSITION])
        features[..., CLOSED] = actions[..., GRIPPER]
        for arm in ARMS:
            usual = reaching_orientation(arm, actions[:, arm, POSITION])
            turn = usual.inv() * Rotation.from_quat(actions[:, arm, QUATERNION])
            features[:, arm, TURN] = turn.as_rotvec()
        return features

    def to_actions(self, features: Array) -> Actions:
        actions = np.empty((len(features), 2, 8))
        actions[..., POSITION] = self.to_base(features[..., POSITION])
        actions[..., GRIPPER] = features[..., CLOSED] > 0.5
        for arm in ARMS:
            usual = reaching_orientation(arm, actions[:, arm, POSITION])
            turned = usual * Rotation.from_rotvec(features[:, arm, TURN].astype(float))
            actions[:, arm, QUATERNION] = turned.as_quat()
        return actions
