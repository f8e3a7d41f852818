"""A garment's frame in true metres, with its landmarks."""

from dataclasses import dataclass

import numpy as np

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.types import Array
from foldback_garments.outline import anticlockwise, box_centre, turned
from foldback_garments.recognition import Recognition
from foldback_policy.network.frame import UNSCALED, GarmentFrame

FAMILIES = ("top", "pants", "rectangle", "other")
LANDMARK_ROOM = 12
POSE_FEATURES = 4


@dataclass(frozen=True, eq=False)
class LandmarkFrame(GarmentFrame):
    """Clothes point along its y. Anything else is turned by under 45 degrees from `base`."""

    family: str
    landmarks: Array
    """(L, 2) in the frame. Those of a garment of no known family are the corners of its box."""

    @classmethod
    def of(cls, family: str, yaw: float, landmarks: Array, table: Array) -> "LandmarkFrame":
        """From (L, 2) landmarks in `base`, in their family's order."""
        if family in ("rectangle", "other"):
            yaw = (yaw + np.pi / 4) % (np.pi / 2) - np.pi / 4
            landmarks = turned(anticlockwise(turned(landmarks, -yaw)), yaw)
        flat = turned(landmarks, -yaw)
        centre = box_centre(flat)
        return cls(turned(centre, yaw), yaw, UNSCALED, table, family, flat - centre)

    @classmethod
    def recognised(cls, found: Recognition, table: Array) -> "LandmarkFrame":
        landmarks = np.array([*found.outline.landmarks.values()])
        return cls.of(found.family, found.yaw, found.on_table(landmarks), table)

    @classmethod
    def of_box(cls, box: GarmentFrame) -> "LandmarkFrame":
        """For a garment of no known family."""
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * box.size / 2
        return cls.of("other", box.yaw, turned(corners, box.yaw) + box.centre, box.table)

    @classmethod
    def unpack(cls, values: Array) -> "LandmarkFrame":
        box, family = GarmentFrame.unpack(values), FAMILIES[int(values[8])]
        return cls(box.centre, box.yaw, box.size, box.table, family, values[9:].reshape(-1, 2))

    def pack(self) -> Array:
        family = FAMILIES.index(self.family)
        return np.concatenate([super().pack(), [family], *self.landmarks])

    @property
    def padded_landmarks(self) -> Array:
        return np.pad(self.landmarks, ((0, LANDMARK_ROOM - len(self.landmarks)), (0, 0)))

    @property
    def pose(self) -> Array:
        """The offset from the middle of the table, and the yaw's cosine and sine."""
        return np.array([*(self.centre - TABLE_MIDDLE), np.cos(self.yaw), np.sin(self.yaw)])
