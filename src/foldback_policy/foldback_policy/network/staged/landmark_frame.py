"""A garment's frame in true metres, with its landmarks."""

from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.categories import CATEGORIES, LANDMARKS
from foldback_garments.outline import Outline, anticlockwise, box_centre, sides_swapped, turned
from foldback_garments.recognition import Recognition
from foldback_policy.network.frame import NOMINAL_SIZE, TABLE_MIDDLE, GarmentFrame
from foldback_policy.network.staged.close_sleeves import with_close_sleeves_as_caps

FAMILIES = ("top", "pants", "rectangle", "other")
LANDMARK_ROOM = 12
POSE_FEATURES = 4
_EDGE_TOLERANCE = 0.002
_NAMES = dict(zip(FAMILIES, (*LANDMARKS.values(), LANDMARKS["rectangle"]), strict=True))
_UNSCALED = np.full(2, NOMINAL_SIZE)


@dataclass(frozen=True, eq=False)
class LandmarkFrame(GarmentFrame):
    """Clothes point along its y. Anything else is turned by under 45 degrees from `base`."""

    family: str
    landmarks: Array
    """(L, 2) in the frame. Those of a garment of no known family are the corners of its box."""
    edge: Array = field(default_factory=lambda: np.zeros((0, 2)))
    """(K, 2) in the frame, if the garment was recognised. The network is not shown it."""

    @classmethod
    def of(cls, family: str, yaw: float, landmarks: Array, table: Array) -> "LandmarkFrame":
        """From (L, 2) landmarks in `base`, in their family's order."""
        if family in ("rectangle", "other"):
            yaw = (yaw + np.pi / 4) % (np.pi / 2) - np.pi / 4
            landmarks = turned(anticlockwise(turned(landmarks, -yaw)), yaw)
        flat = turned(landmarks, -yaw)
        centre = box_centre(flat)
        return cls(turned(centre, yaw), yaw, _UNSCALED, table, family, flat - centre)

    @classmethod
    def recognised(cls, found: Recognition, table: Array) -> "LandmarkFrame":
        landmarks = np.array([*with_close_sleeves_as_caps(found.outline).landmarks.values()])
        frame = cls.of(found.family, found.yaw, found.on_table(landmarks), table)
        edge = shapely.Polygon(found.on_table(found.outline.points)).simplify(_EDGE_TOLERANCE)
        edge = turned(shapely.get_coordinates(edge)[:-1] - frame.centre, -frame.yaw)
        return replace(frame, edge=frame.landmarks if found.family == "rectangle" else edge)

    @classmethod
    def of_box(cls, box: GarmentFrame) -> "LandmarkFrame":
        """For a garment of no known family."""
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * box.size / 2
        return cls.of("other", box.yaw, turned(corners, box.yaw) + box.centre, box.table)

    @classmethod
    def unpack(cls, values: Array) -> "LandmarkFrame":
        box, family = GarmentFrame.unpack(values), FAMILIES[int(values[8])]
        landmarks, edge = np.split(values[9:].reshape(-1, 2), [len(_NAMES[family])])
        return cls(box.centre, box.yaw, box.size, box.table, family, landmarks, edge)

    def pack(self) -> Array:
        family = FAMILIES.index(self.family)
        return np.concatenate([super().pack(), [family], *self.landmarks, *self.edge])

    @property
    def outline(self) -> Outline:
        """Of a recognised garment. Its category is any of its family's."""
        category = next(name for name, each in CATEGORIES.items() if each.family == self.family)
        marks = dict(zip(_NAMES[self.family], self.landmarks, strict=True))
        return Outline(category, self.edge, marks)

    def mirrored(self) -> "LandmarkFrame":
        """The frame that the scene's mirror image in the plane y = 0 would have."""
        landmarks = (turned(self.landmarks, self.yaw) + self.centre) * [1, -1]
        return self.of(
            self.family, np.pi - self.yaw, sides_swapped(landmarks), self.table * [1, -1, 1]
        )

    @property
    def padded_landmarks(self) -> Array:
        return np.pad(self.landmarks, ((0, LANDMARK_ROOM - len(self.landmarks)), (0, 0)))

    @property
    def pose(self) -> Array:
        """The offset from the middle of the table, and the yaw's cosine and sine."""
        return np.array([*(self.centre - TABLE_MIDDLE), np.cos(self.yaw), np.sin(self.yaw)])
