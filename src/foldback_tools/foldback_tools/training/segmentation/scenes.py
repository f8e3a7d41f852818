"""What the training frames show. They range more widely than the simulated cell does."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from foldback_core.cell import TABLE_MIDDLE, TABLE_Z
from foldback_core.errors import FoldBackError
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.robot.transit import lead_in
from foldback_core.types import GARMENTS, GRIPPER, POSITION, QUATERNION, Actions, Array, Hands
from foldback_executor.executor import ArmExecutor
from foldback_garments.outline import turned
from foldback_garments.routes.router import choose_route
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.scenery.clutter import Thing, draw_clutter
from foldback_sim.cell.scenery.parts import Kind, Part, block, sheet
from foldback_sim.cell.scenery.patterns import pattern_of
from foldback_sim.cell.scenery.photos import photos_in, print_in, surface_in
from foldback_sim.cell.scenery.room import Room, Snapshot
from foldback_sim.cell.scenery.table import draw_photo
from foldback_sim.cell.scenery.visitor import Arm
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.teaching.demonstrator import Demonstrator
from foldback_tools.training.segmentation.laid_photos import LaidPhoto

_REACH = np.array([0.4, 0.6])
"""From the middle, within which things are put, m."""
_HOIST_SHARE = 0.17
_HOIST_STEPS = 10
_DRAPE_POINTS = 60
_DRAPE_REACH = 0.05  # m, over which cloth comes down from the top of a pile
_LAYER_GAP = 0.005  # m
_SLIGHT_THINGS = ("phone", "keys", "cable", "tool")
_MOST_DRAWS = 90
"""Of things for a littered scene. About one in ten is kept."""


@dataclass(frozen=True, eq=False)
class Shot:
    """The parts to be drawn, and the moment whose arms they show."""

    parts: list[Part]
    moment: Snapshot
    glossy: bool


def _hoist(hands: Hands, cloth: Array, rng: np.random.Generator) -> Actions:
    """One hand lifts some point high, so that the cloth hangs like a rope, and lets it down."""
    pick = np.array([*cloth[rng.integers(len(cloth)), :2], TABLE_Z])
    arm, top = int(pick[1] < 0), np.array([0.65, pick[1] / 2, rng.uniform(0.1, 0.42)])
    above, down = pick + np.array([0, 0, 0.1]), np.array([*top[:2], TABLE_Z + 0.1])
    corners = np.array([hands[arm, POSITION], above, pick, top, down])
    tips = np.concatenate([np.linspace(a, b, _HOIST_STEPS + 1)[1:] for a, b in pairwise(corners)])
    actions = np.tile(hands, (len(tips), 1, 1))
    actions[:, arm, POSITION], actions[:, arm, QUATERNION] = (
        tips,
        reaching_orientation(arm, tips).as_quat(),
    )
    actions[2 * _HOIST_STEPS - 1 : -1, arm, GRIPPER] = 1
    return actions


def play_episode(seed: int) -> World:
    """A fold with failed grasps that nobody mends, or the same motions on a heap, or a hoist."""
    rng = np.random.default_rng(seed)
    values = {
        "seed": seed,
        "garment": GARMENTS[seed % len(GARMENTS)],
        "start": rng.choice(["flat", "wrinkled", "crumpled"], p=[0.62, 0.1, 0.28]),
        "camera": rng.choice(["wide", "overhead"], p=[0.8, 0.2]),
        "robot": rng.choice(["baxter", "ur5e-pair"], p=[0.88, 0.12]),
        "fold": rng.choice(["quarters", "thirds"], p=[0.6, 0.4]),
    }
    world = World(Scene.parse(values))
    executor = ArmExecutor(LocalArms(world), world.cell)
    with suppress(FoldBackError):
        state = executor.begin()
        if rng.random() < _HOIST_SHARE:
            executor.execute(lead_in(state.hands, _hoist(state.hands, world.cloth.vertices, rng)))
            executor.home()
            return world
        route = choose_route(world.garment, asked=world.scene)
        teacher = Demonstrator(world.garment, world.cloth, route, rng)
        for actions in teacher.stages(state.hands):
            state = executor.execute(lead_in(state.hands, actions))
        executor.home()
    return world


def _draped(cloth: Array, pile: Array) -> Array:
    """(V, 3) vertices, each raised by the height of the pile around it."""
    if not len(pile):
        return cloth
    gaps, nearest = KDTree(pile[:, :2]).query(cloth[:, :2], _DRAPE_POINTS)
    heights = (pile[nearest, 2] - TABLE_Z + _LAYER_GAP) * np.exp(-((gaps / _DRAPE_REACH) ** 2))
    return cloth + np.outer(heights.max(axis=1), (0, 0, 1))


def _has_faint_rim(garment: Garment, table_color: Array) -> bool:
    pattern = pattern_of(garment, table_color)
    return pattern.like_the_table and pattern.kind in ("border", "end bands")


class Stager:
    """Sets an episode's moments, and real photographs, in ever new rooms."""

    def __init__(self, world: World, photos: Path, rng: np.random.Generator) -> None:
        self._world, self._folder, self._rng = world, photos, rng
        self._table_photo: Path | None = None

    def _chance(self, share: float) -> bool:
        return bool(self._rng.random() < share)

    def _photo(self, subfolder: str = "") -> Path:
        photos = photos_in(self._folder / subfolder)
        return photos[self._rng.integers(len(photos))]

    def _anywhere(self, share: float = 1.0) -> Array:
        return TABLE_MIDDLE + share * self._rng.uniform(-_REACH, _REACH)

    def room(self) -> Room:
        """Half have a photographed table, and some a table that is smaller than the crop."""
        photos = str(self._folder) if self._chance(0.55) else ""
        scene = Scene(seed=int(self._rng.integers(2**40, 2**62)), photos=photos)
        room, self._table_photo = Room.drawn(scene, self._world.cell.model), draw_photo(scene)
        if self._chance(0.15):
            low, high = TABLE_MIDDLE + [[-1], [1]] * _REACH * self._rng.uniform(0.8, 1.2, (2, 2))
            room = replace(room, table=replace(room.table, low=low, high=high))
        return room

    def _painted(self, table_color: Array) -> Garment:
        """Often dark, or near the table's colour."""
        rng = self._rng
        colors = rng.random((3, 3)) * np.where(rng.random((3, 1)) < 0.25, 0.2, 1)
        if self._chance(0.15):
            colors[0] = table_color * rng.uniform(0.6, 1.4) + rng.normal(0, 0.03, 3)
        return replace(
            self._world.garment,
            colors=colors.clip(0, 1),
            stripes=np.eye(3)[rng.integers(3), :2] * rng.uniform(4, 25) * rng.integers(2),
            print_radius=rng.uniform(-0.1, 0.1),
        )

    def _recolored(self, room: Room) -> Garment:
        """With a photograph's print, which is mostly the table's, or painted.

        A rim in the table's colour is the hardest to see, so it is drawn far more than its share.
        """
        garment = self._painted(room.table_color)
        if self._table_photo and self._chance(0.85):
            garment = replace(
                garment, photo=self._table_photo if self._chance(0.6) else self._photo()
            )
        elif self._chance(0.15):
            garment = replace(garment, photo=self._photo())
        elif not self._table_photo and self._chance(0.15):
            while not _has_faint_rim(garment, room.table_color):
                garment = self._painted(room.table_color)
        vars(garment)["mesh"] = self._world.garment.mesh  # Or it would be triangulated again.
        return garment

    def _moved(self, moment: Snapshot, to: Array) -> Snapshot:
        """With its cloth elsewhere, at any turn, and at times a scrap."""
        xy = moment.vertices[:, :2] - moment.vertices[:, :2].mean(axis=0)
        xy *= self._rng.uniform(0.15, 0.7) if self._chance(0.08) else 1
        xy = turned(xy, self._rng.uniform(0, 2 * np.pi)) + to
        return replace(moment, vertices=np.column_stack([xy, moment.vertices[:, 2]]))

    def _moment(self) -> Snapshot:
        frames, luck = self._world.frames, self._rng.random()
        if luck > 0.55:
            return frames[self._rng.integers(len(frames))]
        moment = frames[0] if luck > 0.15 else frames[-1]
        return self._moved(moment, self._anywhere(0.4)) if self._chance(0.6) else moment

    def _laid(self, size: tuple[float, float], centre: Array, subfolder: str = "") -> LaidPhoto:
        yaw = self._rng.integers(4) * np.pi / 2 + self._rng.normal(0, 0.4) * self._rng.integers(2)
        return LaidPhoto.of(self._photo(subfolder), self._rng.uniform(*size), float(yaw), centre)

    def _others(self, cloth: Array) -> Iterator[Part]:
        """Shoes, a book with a picture on it, and a person's arm."""
        rng = self._rng
        if self._chance(0.06):
            shoes = self._laid((0.12, 0.3), self._anywhere(), "things")
            yield shoes.subject(Kind.THING, rng.uniform(0.03, 0.1))
        if self._chance(0.08):
            centre, half = self._anywhere(), rng.uniform(0.04, 0.14, 2)
            cover = (print_in if self._chance(0.5) else surface_in)(self._photo())
            top = TABLE_Z + rng.uniform(0.009, 0.05)
            yield sheet(Kind.THING, centre - half, centre + half, top, cover)
        if self._chance(0.22):
            xy = cloth[rng.integers(len(cloth)), :2] if self._chance(0.6) else self._anywhere()
            height = 0.018 + rng.exponential(0.1) * rng.integers(2)
            yield Arm.drawn(rng).part(np.array([*xy, TABLE_Z + height]))

    def _cluttered(self, room: Room, cloth: Array, share: float) -> Room:
        count = int(self._rng.integers(1, 6)) * self._chance(share)
        low = cloth[:, 2] < TABLE_Z + 0.05
        lying = cloth[low] if low.any() else cloth
        return replace(room, things=tuple(draw_clutter(count, lying, self._anywhere(), self._rng)))

    def simulated(self, room: Room) -> Shot:
        """A moment of the episode. At times the table has no garment, or a second one."""
        moment = self._moment()
        room = self._cluttered(room, moment.vertices, 0.4)
        garment, things = self._recolored(room), [thing.part for thing in room.things]
        if self._chance(0.15):
            things = [thing._replace(colors=garment.colors[0]) for thing in things]
        parts = [*room.parts(moment, None), *things]
        if not self._chance(0.12):
            parts.append(room.cloth(garment, moment.vertices))
        if self._chance(0.15):
            second = self._moved(self._world.frames[-self._rng.integers(2)], self._anywhere())
            parts.append(room.cloth(self._recolored(room), second.vertices))
        return Shot([*parts, *self._others(moment.vertices)], moment, self._chance(0.4))

    def piled(self, room: Room) -> Shot:
        """Up to four garments of other colours, each draped over those before it."""
        frames, parts, pile = self._world.frames, [], np.zeros((0, 3))
        middle, moment = self._anywhere(0.7), frames[-1]
        for _ in range(self._rng.integers(2, 5)):
            laid = self._moved(
                frames[-self._rng.integers(2)], middle + self._rng.normal(0, 0.08, 2)
            )
            vertices = _draped(laid.vertices, pile)
            parts.append(room.cloth(self._recolored(room), vertices))
            pile = np.vstack([pile, vertices])
        return Shot([*room.parts(moment, None), *parts], moment, self._chance(0.4))

    def littered(self, room: Room) -> Shot:
        """A moment of the episode, with slight things on the garment or half under it."""
        rng, moment = self._rng, self._moment()
        lying = moment.vertices[moment.vertices[:, 2] < moment.vertices[:, 2].min() + 0.05]
        things: list[Thing] = []
        for _ in range(rng.integers(_MOST_DRAWS)):
            (thing,) = draw_clutter(1, lying, self._anywhere(), rng)
            share = 0.4 if thing.place == "on" else 0.05
            slight = thing.name in _SLIGHT_THINGS and self._chance(share)
            if (slight or thing.place == "under") and all(
                thing.footprint.distance(other.footprint) > 0.03 for other in things
            ):
                things.append(thing)
        room = replace(room, things=tuple(things))
        return Shot(room.parts(moment, self._recolored(room)), moment, self._chance(0.4))

    def _flat_cloth(self, room: Room) -> Part:
        """Around the origin: the episode's garment or a rectangle, plain or in bold stripes."""
        rng, flat = self._rng, self._world.garment.mesh[0]
        top, dyes = TABLE_Z + rng.uniform(0.0002, 0.005), rng.random((2, 3)).astype(np.float32)
        if self._chance(0.35):
            vertices = np.column_stack([flat * rng.uniform(0.5, 1), np.full(len(flat), top)])
            return room.cloth(self._recolored(room), vertices)
        dyes[1] = (dyes[0], dyes[1], 0.1 * dyes[1], room.table_color)[
            rng.choice(4, p=[0.4, 0.15, 0.3, 0.15])
        ]
        stripes = dyes[np.arange(rng.integers(3, 26)) % 2][None].swapaxes(0, rng.integers(2))
        half = rng.uniform(0.04, 0.3, 2)
        return sheet(Kind.CLOTH, -half, half, top, np.ascontiguousarray(stripes))

    def plain(self, room: Room) -> Shot:
        """An even table with no cloth, one piece, or two that nearly touch, and plain things."""
        rng, moment = self._rng, self._world.frames[0]
        even = room.table_color[None, None].astype(np.float32)
        room = replace(room, table=replace(room.table, image=even))
        parts, yaw = room.parts(moment, None), rng.normal(0, 0.7) * rng.integers(2)
        pieces = [self._flat_cloth(room) for _ in range(rng.choice(3, p=[0.2, 0.5, 0.3]))]
        gap, centre = rng.uniform(0.02, 0.09), self._anywhere(0.25)
        for side, piece in zip((1, -1), pieces, strict=False):
            xy = piece.vertices[:, :2].copy()
            xy[:, 1] += side * (gap / 2 - (side * xy[:, 1]).min()) * (len(pieces) - 1)
            vertices = np.column_stack([turned(xy, yaw) + centre, piece.vertices[:, 2]])
            parts.append(piece._replace(vertices=vertices))
        if pieces and self._chance(0.45):
            shares = rng.dirichlet(np.ones(3), 2)[..., None]
            spots = (shares * rng.choice(parts[-1].vertices, (2, 3))).sum(axis=1)
            parts += [self._small_thing(spot, parts[-1]) for spot in spots[: rng.integers(1, 3)]]
        if self._chance(0.15 if pieces else 0.8):
            parts.append(self._plain_box())
        return Shot(parts, moment, self._chance(0.2))

    def _plain_box(self) -> Part:
        """Only its flat top and its sharp edges tell it from a finished fold."""
        rng = self._rng
        size = rng.uniform((0.08, 0.1, 0.012), (0.26, 0.36, 0.06))
        box = block(size, TABLE_Z, rng.random(3) * rng.uniform(0.3, 1))
        yaw = rng.uniform(0, np.pi) * rng.integers(2)
        xy = turned(box.vertices[:, :2], yaw) + self._anywhere(0.7)
        return box._replace(kind=Kind.THING, vertices=np.column_stack([xy, box.vertices[:, 2]]))

    def _small_thing(self, spot: Array, cloth: Part) -> Part:
        """On the cloth, and at times in its colour. Or a print, which has no height."""
        rng, printed = self._rng, self._chance(0.3)
        color = rng.random(3) * rng.uniform(0.1, 1)
        if cloth.texture and self._chance(0.25):
            color = cloth.texture.image[0, 0]
        size = np.array([*rng.uniform(0.025, (0.08, 0.17)), rng.uniform(0.0045, 0.012)])
        thing = block(size * (1, 1, 0.1 if printed else 1), 0, color)
        return thing._replace(
            kind=Kind.CLOTH if printed else Kind.THING, vertices=thing.vertices + spot
        )

    def photographed(self, room: Room) -> Shot:
        """A real garment on its own surface, or cut out onto the room's table."""
        moment, rng = self._world.frames[0], self._rng
        laid = self._laid((0.4, 1.05), self._anywhere(0.25))
        parts = room.parts(moment, None)
        if self._chance(0.72):
            parts = [laid.table(rng) if part.kind == Kind.TABLE else part for part in parts]
        elif self._chance(0.5):
            laid = laid.tinted(rng.uniform(0.6, 1.3, 3))
        cloth = laid.subject(Kind.CLOTH, rng.uniform(0.0002, 0.005))
        things = self._cluttered(room, cloth.vertices, 0.15).things
        parts += [cloth, *(thing.part for thing in things if thing.place != "under")]
        if self._chance(0.4):
            parts += self._others(cloth.vertices)
        return Shot(parts, moment, self._chance(0.15))
