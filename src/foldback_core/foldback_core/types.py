"""The values that travel between camera, planner, monitor and executor.

Units are metres, radians and seconds. Positions are in the cell's `base` frame unless a name says
otherwise, and quaternions are xyzw. Arm 0 is the left arm and arm 1 the right.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from foldback_core.errors import ErrorCode, FoldBackError

Array: TypeAlias = NDArray[Any]
Points: TypeAlias = Array
"""(N, 3) positions."""
Joints: TypeAlias = Array
"""(2, J) angles of both arms, from the base out. Baxter's seven are s0 s1 e0 e1 w0 w1 w2."""
Hands: TypeAlias = Array
"""(2, 8): per arm the fingertip's position, its quaternion, and the gripper (1 is closed)."""
Actions: TypeAlias = Array
"""(T, 2, 8): one `Hands` per step, `STEP_SECONDS` apart."""

POSITION, QUATERNION, POSE, GRIPPER = slice(0, 3), slice(3, 7), slice(0, 7), 7
"""Indexes the last axis of an action."""
LEFT, RIGHT = 0, 1
ARMS = (LEFT, RIGHT)
ARM_NAMES = ("left", "right")
STEP_SECONDS = 0.24
"""Flat'n'Fold's demonstrations run at about 4.2 Hz."""

IMAGE_KEY = "observation.images.camera"
"""The colour image's name in a LeRobot set, and in the batch that a chunk policy is given."""
GARMENTS = ("napkin", "towel", "pants", "tshirt", "shirt", "long-tshirt")
"""The categories that are recognised. `foldback_garments.categories` has others, which are told."""
AUTO = "auto"
"""In place of a garment's category: recognise it."""

CloudFrame: TypeAlias = Literal["base", "optical", "body"]
"""`optical` is the camera with z forward and y down; `body` has x forward and z up."""


@dataclass(frozen=True, eq=False)
class RobotState:
    """The arms as measured at `stamp`. A gripper is closed if it was last commanded so."""

    stamp: float
    joints: Joints
    """(2, J) angles, where J is 7 for Baxter."""
    hands: Hands
    """(2, 8) in the layout of one action."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """A raw cloud, captured at `stamp`. Invalid points are not finite."""

    points: Array
    """(N, 3), or (H, W, 3) when organised."""
    colors: Array | None
    """RGB bytes in the shape of `points`."""
    frame: CloudFrame
    stamp: float = 0.0


@dataclass(frozen=True, eq=False)
class Photo:
    """A frame's colours, for a person to look at."""

    colors: Array
    """(H, W, 3) RGB bytes."""
    projection: Array
    """(3, 4) from (x, y, z, 1) in `base` to a multiple of (column, row, 1), from the corner."""


def place_among(points: Points) -> Array:
    """(2,) the x and y of a middling one. Of several things, it is on one and not between them."""
    return points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin(), :2]


@dataclass(frozen=True, eq=False)
class Observation:
    """What ingest makes of one cloud, with the state of the robot that it shows."""

    stamp: float
    """When the cloud was captured."""
    state: RobotState
    points: Points
    """The sampled cloud, without the robot."""
    garment: Array
    """(N,) whether each of `points` is garment."""
    table: Array
    """(3,) the table's plane: z = table @ (x, y, 1)."""
    dense: Points
    """Every point of the crop that is not the robot."""
    robot: Points
    """Every point that is the robot, or that is seen just past it."""
    viewpoint: Array
    """(3,) where the camera is."""
    image: Array | None = None
    """(H, W, 3) RGB bytes, when asked for and the cloud is organised."""
    close_up: Array | None = None
    """(S, S, 6) a square of the image around the garment, if the ingest settings ask for one.

    Each pixel has its position, NaN off the garment, then its colour from 0 to 1.
    """
    foreign: Array | None = None
    """(N,) which of the garment's `points` show a thing that lies on it. None if none do."""
    pieces: Array | None = None
    """(N,) the number from 1 of the piece of cloth that each of `points` is, or 0. None if the
    garment is the only piece."""
    obstacles: Points = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    """Every point on or over the table that is neither cloth nor the robot."""
    no_depth: Points = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    """Places on the table, in a large patch that gives no depth and may hide the garment."""
    garment_colors: tuple[int, ...] = ()
    """Each is 0xRGB."""
    photo: Photo | None = None
    """For the fold's log and the preparer. It is None without colour, and in other nodes."""

    @property
    def garment_points(self) -> Points:
        return self.points[self.garment]

    def table_height(self, x: float, y: float) -> float:
        return float(self.table @ (x, y, 1.0))

    def require_clear_garment(self) -> None:
        """Raise, with the place, if the garment gives no depth or something lies on it."""
        if len(self.no_depth):
            x, y = place_among(self.no_depth)
            deep, wide = np.ptp(self.no_depth[:, :2], axis=0)
            raise FoldBackError(
                ErrorCode.VIEW_BLOCKED if self.garment.any() else ErrorCode.NO_GARMENT,
                f"depth is missing over {deep:.2f} by {wide:.2f} m around ({x:.2f}, {y:.2f}); "
                "if cloth lies there, it is too dark or too shiny for the camera",
            )
        self.require_nothing_on_garment()

    def require_nothing_on_garment(self) -> None:
        if self.foreign is not None and self.foreign.any():
            x, y = place_among(self.points[self.foreign])
            raise FoldBackError(
                ErrorCode.FOREIGN_OBJECT,
                f"a foreign object lies on the garment at ({x:.2f}, {y:.2f}) m; take it off",
            )


@dataclass(frozen=True)
class KeyAction:
    """A Pick or Place of one or both arms, and its window: steps `start` up to `stop`."""

    kind: Literal["pick", "place"]
    arms: tuple[int, ...]
    steps: tuple[int, ...]
    """For each of `arms`, the step at which its gripper changes."""
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Plan:
    """A whole fold. Steps before `verified` are history, and those up to `cursor` tentative.

    The fields after those belong to the planner that made the plan, and may stay empty.
    """

    actions: Actions
    cursor: int = 0
    verified: int = 0
    tokens: Array = field(default_factory=lambda: np.zeros((2, 0), np.int64))
    """(2, N): a stream per arm, each token covering T / N steps."""
    confidence: Array = field(default_factory=lambda: np.zeros((2, 0)))
    """(2, N): each token's probability when it was last generated."""
    context: Array = field(default_factory=lambda: np.zeros(0))
    """(K,) floats that only the planner that wrote them reads. Nothing else interprets them.

    A planner keeps nothing between calls, so this is its memory of one fold. Ours keep the
    garment's frame here: the `pack()` of a `GarmentFrame`.
    """
    creases: Array = field(default_factory=lambda: np.zeros((0, 2, 2)))
    """(C, 2, 2) those that it is to make, in order, on the garment as that lay when it was planned:
    a point on each, and the direction of its flap. Without them they are read from the actions."""
    costs: dict[str, float] = field(default_factory=dict)
    """Each named cost that it had when it was chosen."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """The monitor's judgement of one arm's grasp, with the two crops that it saw."""

    arm: int
    probability: float
    verified: bool
    before: Points
    after: Points


@dataclass(frozen=True, eq=False)
class Failure:
    """A Pick that failed for `arms`."""

    pick: KeyAction
    arms: tuple[int, ...]
    """Those that hold nothing. Any other arm of the Pick still holds its cloth."""
    memory: tuple[Array, Array]
    """Per arm, (K, 2) table-plane positions of all its failed picks so far, this one included."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One resampled plan of a repair."""

    picks: Array
    """(2, 3) where each failed arm would pick; NaN for the other, or if it has no such pick."""
    score: float
    outcome: str
    """`chosen`, `valid`, or why it was rejected. A valid one lost before its motion checks."""
    costs: dict[str, float] = field(default_factory=dict)
    """Each named cost that is not 0, if the planner ranks by them."""


@dataclass(frozen=True, eq=False)
class Repair:
    """The repaired plan, its cursor at the new window, or None if no candidate was valid."""

    plan: Plan | None
    candidates: tuple[Candidate, ...]
    """What was considered, for the log and rviz. It may be empty, with 0 `batches`."""
    batches: int


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """Where an unfinished fold can go on from: the end of its last completed stage."""

    garment: str
    stages_completed: int
    plan: Plan
    """With its cursor there."""
    view: Observation
    """The garment as it then lay."""


PreparationKind: TypeAlias = Literal["ready", "drag", "turn", "flatten", "aside", "transfer"]
Place: TypeAlias = Literal["table", "pile", "stack", "rejects"]
"""The middle of the table, or one of the cell file's places for laundry."""
Aim: TypeAlias = Literal["fold", "reach", "aside", Place]
"""To lie flat and within reach; to lie better, since no plan could be run; to be put aside; or to
be carried to a place."""


@dataclass(frozen=True, eq=False)
class Preparation:
    """The next scripted motion outside the plan, or that none is needed."""

    kind: PreparationKind
    garment: str
    """Its category, or `AUTO` for as long as that is not known."""
    message: str
    area: float = 0.0
    """That the garment was seen to cover, m²."""
    actions: Actions = field(default_factory=lambda: np.zeros((0, 2, 8)))
    """One Pick and one Place, or none when `ready`."""
    landmarks: Points = field(default_factory=lambda: np.zeros((0, 3)))
    failed: tuple[int, ...] = ()
    """Once it has been tried, the arms whose grasp failed."""
    move: str = ""
    """The preparer's own name for this sort of motion."""
    restartable: bool = True
    """Once `ready`, whether it expects to flatten this garment again if its fold goes wrong."""
    creases: Array = field(default_factory=lambda: np.zeros((0, 2, 2)))
    """Of a garment that is `ready` to be stacked, those of its `Inspection`."""
    disorder: float = 0.0
    """How far from flat the garment seemed before a flattening move, m."""
    held: Array = field(default_factory=lambda: np.zeros((0, 2)))
    """(hands, 2) where on the flat garment such a move takes hold."""
    span: float = 0.0
    """The distance between two picks on the flat garment, if known. The hands may part to it."""

    @property
    def cost(self) -> float:
        """Toward a method's `manoeuvres`."""
        return 0.0 if self.kind == "ready" else 0.5 if self.failed else 1.0


@dataclass(frozen=True, eq=False)
class Inspection:
    """How a garment lies, beside what the stages so far should have made of it."""

    neat: bool
    quality: float
    """From 0 to 1. It is 0.5 at the limit of `neat`."""
    message: str
    flat: Array
    """(K, 2) the outline that it would have on the table if it were unfolded again."""
    creases: Array
    """(C, 2, 2) in the order of folding: a point on each, and the direction of its flap."""
    expected: Array
    """(M, 2) the outline that those make."""
    thickness: float
    """Of one layer."""
    meant: Array = field(default_factory=lambda: np.zeros((0, 2, 2)))
    """All of the plan's `creases`, moved as the garment has been. Those made so far come first."""
    size: tuple[float, float] = (0.0, 0.0)
    """The sides of the least rectangle around the cloth that was seen, the shorter first."""
