"""The whole simulated cell, on its own clock."""

from collections import deque
from copy import copy
from dataclasses import replace
from itertools import islice

import numpy as np
import shapely

from foldback_core.cell import TABLE_Z, CameraPose, Cell
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.baxter import HOME_ASIDE
from foldback_core.robot.settings import DEFAULT_ROBOT
from foldback_core.types import ARM_NAMES, ARMS, Array, Cloud, Joints
from foldback_sim.cell.arms import GRIP_SECONDS, SimulatedArms
from foldback_sim.cell.categories import draw_garment
from foldback_sim.cell.contacts import Contacts
from foldback_sim.cell.grasps import FaultRates, Grasps
from foldback_sim.cell.laundry import tipped_out, with_places
from foldback_sim.cell.optics.camera import (
    CAMERA_POSES,
    FRAME_SECONDS,
    LONGEST_LATENCY,
    StereoCamera,
)
from foldback_sim.cell.optics.render import View
from foldback_sim.cell.scenery.clutter import draw_clutter
from foldback_sim.cell.scenery.parts import Kind, Part
from foldback_sim.cell.scenery.room import Room, Snapshot
from foldback_sim.cell.scenery.visitor import Visitor
from foldback_sim.physics.cloth import Cloth
from foldback_sim.scene import Scene

__all__ = ["GRIP_SECONDS", "World"]

_FLOOR_ERROR = 0.001
"""The standard deviation of a calibration's measure of where a fingertip meets the table."""
_ASIDE = (0.68, 0.52)
_TICK = 0.02
_KEPT_FRAMES = 4500
_KEPT_LAYOUTS = 200
_STILL_ANGLE = 1e-4
"""An arm that turns less between two frames stands still, rad."""
_STILL_CLOTH = 0.002
"""Likewise for a vertex of the cloth, m."""
_VISIBLE_PIXELS = 4
"""Of a thinned frame, for a thing to count as seen."""
_SEARCHED_FRAMES = 30
"""So many of the past frames, evenly spread, tell whether it was."""


def _uncalibrated(scene: Scene) -> Cell:
    if scene.camera == "overhead" and scene.robot == DEFAULT_ROBOT:
        homes = {side: {"home": home} for side, home in zip(ARM_NAMES, HOME_ASIDE, strict=True)}
        return Cell.parse({"robot": {"name": DEFAULT_ROBOT, **homes}})
    return cell_of_robot(scene.robot)


class World:
    """Arms, cloth and camera. Not thread-safe.

    `bare` hides the garment from the camera, and `camera_pose` moves the camera.
    """

    def __init__(
        self,
        scene: Scene,
        rates: FaultRates | None = None,
        camera_pose: CameraPose | None = None,
        bare: bool = False,
        camera_width: int | None = None,
    ) -> None:
        self.scene, self.time = scene, 0.0
        self._rates = rates or FaultRates()
        self._bare, self._visits = bare, 0
        self.camera_pose = camera_pose or CAMERA_POSES[scene.camera]
        self._camera = StereoCamera(scene, self.camera_pose, camera_width, calibrating=bare)
        self.intrinsics, self.image_size = self._camera.intrinsics, self._camera.size
        cell = with_places(_uncalibrated(scene)) if scene.pile else _uncalibrated(scene)
        self._arms = SimulatedArms(scene.random("arms"), cell.model)
        floor = TABLE_Z - self._arms.error[:, 2] + scene.random("floor").normal(0, _FLOOR_ERROR, 2)
        measured: dict[str, object] = {
            "camera": self._camera.calibration,
            "floor_z": tuple(floor.tolist()),
        }
        measured["aside"] = cell.aside or _ASIDE
        self.cell = cell.model_copy(update=measured)
        self.room = Room.drawn(scene, cell.model)
        self._draw()
        self.frames: deque[Snapshot] = deque(maxlen=_KEPT_FRAMES)
        """What each of the camera's latest frames shows."""
        self.layouts: deque[Array] = deque(maxlen=_KEPT_LAYOUTS)
        """The cloth's vertices as each stage, or each try at one, found them."""
        self._gripping = [False, False]
        self._expose()

    def _draw(self) -> None:
        self.garments = [draw_garment(each) for each in self.scene.garments()]
        self.garment, piled = self.garments[0], self.scene.pile > 0
        self.cloth = (
            tipped_out(self.garments, self.cell, self.scene) if piled else Cloth(self.garment)
        )
        self.grasps = Grasps(self.scene, self.garments, self.cloth, self._rates)
        scene, cloth, aside = self.scene, self.cloth.vertices, np.array(self.cell.aside)
        things = draw_clutter(scene.clutter, cloth, aside, scene.random("clutter"))
        self.room = replace(self.room, things=tuple(things))
        self.contacts = Contacts()
        self.film: deque[Snapshot] = deque(maxlen=_KEPT_FRAMES)
        """A pile takes longer than `frames` last, so this has one for each second."""
        self.visitor: Visitor | None = None
        if scene.visitor != "none":
            area = shapely.Polygon(self.garment.outline).area
            self.visitor = Visitor(scene.visitor, cloth, area, scene.random("visitor"))

    def with_garment(self, scene: Scene) -> "World":
        """This cell as it now is, but with that scene's garment on its table."""
        world = copy(self)
        world.scene, world._camera = scene, copy(self._camera)
        world._draw()
        world.frames, world.layouts = deque(maxlen=_KEPT_FRAMES), deque(maxlen=_KEPT_LAYOUTS)
        world._expose()
        return world

    def send_visitor(self) -> float:
        """Have a new visitor reach in now. Returns when the arm will enter the workspace."""
        self._visits += 1
        rng, box = self.scene.random(f"visitor {self._visits}"), self.cell.limits.workspace
        self.visitor = Visitor("now", self.cloth.vertices, 0.0, rng)
        return self.time + self.visitor.seconds_until_in(np.array([box.low, box.high]))

    @property
    def joints(self) -> Joints:
        return self._arms.joints

    @property
    def velocities(self) -> Array:
        return self._arms.velocities

    @property
    def opening(self) -> Array:
        return self._arms.opening

    @property
    def speed_ratio(self) -> Array:
        return self._arms.speed_ratio

    @speed_ratio.setter
    def speed_ratio(self, ratio: Array) -> None:
        self._arms.speed_ratio = np.array(ratio, float)

    def command(self, arm: int, angles: Array) -> None:
        self._arms.command(arm, angles)

    def push(self, arm: int, angles: Array) -> None:
        """Put an arm somewhere by outside force, as gravity or a person's hand does."""
        self._arms.command(arm, angles)
        self._arms.joints = self._arms.joints.copy()
        self._arms.joints[arm] = self._arms.targets[arm]

    def grip(self, arm: int, closed: bool) -> None:
        self._arms.closing[arm] = closed

    def advance(self, seconds: float) -> None:
        ticks = int(np.ceil(seconds / _TICK - 1e-9))
        for _ in range(ticks):
            self._tick(seconds / ticks)

    def capture(self) -> Cloud:
        """The newest frame that has had time to arrive."""
        return self.photograph(self._frame_at(self.time - self._camera.latency()))[0]

    def grab(self, after: float) -> Cloud:
        """Wait for a frame exposed no earlier than `after`."""
        latency = self._camera.latency()
        while (frame := self._frame_at(self.time - latency)).time < after:
            self.advance(_TICK)
        return self.photograph(frame)[0]

    def photograph(self, frame: Snapshot, *others: Part) -> tuple[Cloud, View]:
        """The camera's cloud, and the truth behind it, which is never for a fold."""
        parts = [*self.parts(frame), *others]
        return self._camera.capture(parts, frame.time, self.room.table.glossy)

    def arrived_since(self, time: float, most: int) -> list[Snapshot]:
        """The last few frames that were exposed after `time`, and have surely arrived."""
        arrived = (f for f in reversed(self.frames) if f.time <= self.time - LONGEST_LATENCY)
        return [frame for frame in islice(arrived, most) if frame.time > time][::-1]

    def photograph_thinned(self, frame: Snapshot) -> Cloud:
        """Only the pixels that the watch keeps, without their colour."""
        return self._camera.capture_thinned(self.parts(frame), frame.time, self.room.table.glossy)

    def parts(self, frame: Snapshot) -> list[Part]:
        """All that there is to see in a frame."""
        return (
            self.room.parts(frame, None) if self._bare else self.room.parts(frame, *self.garments)
        )

    def _frame_at(self, time: float) -> Snapshot:
        return next((f for f in reversed(self.frames) if f.time <= time), self.frames[0])

    def _tick(self, seconds: float) -> None:
        self.time += seconds
        self._arms.advance(seconds)
        if any(self._gripping) or self._arms.closing.any() or not self.cloth.at_rest:
            poses = self._arms.fingertips()
            self.cloth.advance(seconds, poses[:, :3, 3])
            self.grasps.lift(poses[:, :3, 3], self.time)
            for arm in ARMS:
                self._work_fingers(arm, poses[arm])
        if self.visitor:
            robot = any(self._gripping), len(self.grasps.log), self._arm_mesh
            self.visitor.advance(self.time, seconds, self.cloth.vertices, *robot)
        if self.time >= self.frames[-1].time + FRAME_SECONDS:
            self._expose()
            self._note_contacts(self.frames[-2], self.frames[-1])

    def _note_contacts(self, before: Snapshot, now: Snapshot) -> None:
        """Only while the arms move: whoever touches a robot that stands has not been met by it."""
        fingertips = self.visitor.fingertips if self.visitor else None
        still = np.abs(now.joints - before.joints).max() < _STILL_ANGLE
        if still or (fingertips is None and not self.room.things):
            return
        movers = [self._arm_mesh()]
        if any(map(self.cloth.holds, ARMS)):
            moved = np.linalg.norm(now.vertices - before.vertices, axis=1) > _STILL_CLOTH
            faces = self.cloth.triangles
            movers.append((now.vertices, faces[moved[faces].any(axis=1)]))
        if self.visitor and fingertips is not None:
            self.contacts.note_visitor(self.time, movers, self.visitor.arm.spheres(fingertips))
        for thing in self.room.things:
            self.contacts.note_thing(self.time, movers, thing, self._was_visible)

    def _was_visible(self, thing: Part) -> bool:
        for index in np.unique(np.linspace(0, len(self.frames) - 1, _SEARCHED_FRAMES, dtype=int)):
            parts = self.parts(self.frames[index])
            marked = [p._replace(kind=Kind.THING if p is thing else Kind.ROOM) for p in parts]
            if (self._camera.look_thinned(marked).kinds == Kind.THING).sum() >= _VISIBLE_PIXELS:
                return True
        return False

    def _arm_mesh(self) -> tuple[Array, Array]:
        return self.room.arms.triangles(self.joints, self.opening, self._arms.error)[:2]

    def _work_fingers(self, arm: int, pose: Array) -> None:
        gripping = bool(self._arms.opening[arm] == 0)
        if gripping and not any(self._gripping):
            self.layouts.append(self.cloth.vertices.copy())
        if gripping and not self._gripping[arm]:
            self.grasps.close(arm, pose, self.time, self._arms.rim(arm, pose))
        elif self._gripping[arm] and not gripping:
            self.grasps.open(arm, self.time)
        self._gripping[arm] = gripping

    def _expose(self) -> None:
        vertices = self.cloth.vertices.astype(np.float32)
        if self.frames and np.array_equal(vertices, self.frames[-1].vertices):
            vertices = self.frames[-1].vertices  # Or an idle cell would fill with copies.
        visiting = None
        if self.visitor and (fingertips := self.visitor.fingertips) is not None:
            visiting = self.visitor.arm.part(fingertips)
        self.frames.append(
            Snapshot(self.time, vertices, self.joints, self.opening, self._arms.error, visiting)
        )
        if self.scene.pile and (not self.film or self.time >= self.film[-1].time + 1):
            self.film.append(self.frames[-1])
