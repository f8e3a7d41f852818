"""What a lab's arms have and their URDF lacks: pads, a wrist camera, covers and a cable."""

from dataclasses import dataclass, replace

import numpy as np

from foldback_core.robot.model import RobotModel
from foldback_core.robot.shapes import Part, Shape, box, cylinder, sphere, transform
from foldback_core.types import Array

_PAD_SIZES = (0.010, 0.003, 0.012), (0.040, 0.009, 0.040)
"""The least and the greatest, across the finger, through it and along it, m."""
_FINGER_WIDTHS = 0.3, 1.05
"""As shares of the model's. Baxter's other tips are 0.4 as wide as its paddles."""
_CAMERA_SIZES = (0.020, 0.040, 0.023), (0.032, 0.090, 0.042)
"""Out from the hand, across it and along it, m. These span a RealSense D405 and a D435."""
_BULGE_RADII = 0.012, 0.035
"""m"""
_BULGE_HEIGHTS = 0.004, 0.020
"""How far a bulge stands out of its link, m."""
_SWELLING = -0.002, 0.004
"""How far a link's sides are from the model's, m."""
_FINGER_SWELLING = 0.25
"""A finger's, as a share of a link's."""
_CABLE_RADII = 0.002, 0.005
"""m"""
_CABLE_SLACK = 0.02, 0.07
"""How far the cable stands off the arm, m."""
_CABLE_KNOTS = 10
_CABLE_SIDES = 5
_PAD_CHANCE = 0.8
_CAMERA_CHANCE = 0.6
_CABLE_CHANCE = 0.8
_MOST_BULGES = 4
_REPAINT_CHANCE = 0.5
_PAINTS = (0.08, 0.08, 0.09), (0.2, 0.2, 0.22), (0.6, 0.61, 0.63), (0.9, 0.9, 0.88)
"""Black, dark grey, aluminium and white."""
_BRIGHT_CHANCE = 0.3
"""Of any other colour, as tape and printed parts have."""


@dataclass(frozen=True, eq=False)
class Cable:
    """A Bezier curve from the hand to a link farther up the arm."""

    frames: list[int]
    controls: Array
    """(4, 3) each in its one of `frames`."""
    radius: float
    color: tuple[float, ...]

    def shape(self, frames: Array) -> Shape:
        """In `base`, for an arm's `link_frames`."""
        poses, t = frames[self.frames], np.linspace(0, 1, _CABLE_KNOTS)[:, None]
        controls = np.einsum("kij,kj->ki", poses[:, :3, :3], self.controls) + poses[:, :3, 3]
        knots = ((1, 3, 3, 1) * t ** np.arange(4) * (1 - t) ** np.arange(4)[::-1]) @ controls
        across = np.linalg.svd(np.gradient(knots, axis=0)[:, None])[2][:, 1:]
        angles = np.linspace(0, 2 * np.pi, _CABLE_SIDES, endpoint=False)
        rings = self.radius * np.column_stack([np.cos(angles), np.sin(angles)]) @ across
        here = np.arange((_CABLE_KNOTS - 1) * _CABLE_SIDES)
        beside = here - here % _CABLE_SIDES + (here + 1) % _CABLE_SIDES
        faces = [
            (here, beside, here + _CABLE_SIDES),
            (beside, *np.add([beside, here], _CABLE_SIDES)),
        ]
        return Shape((knots[:, None] + rings).reshape(-1, 3), np.hstack(faces).T, self.color)


def _paint(rng: np.random.Generator) -> tuple[float, ...]:
    if rng.random() < _BRIGHT_CHANCE:
        return tuple(rng.uniform(0.05, 0.9, 3).tolist())
    return _PAINTS[rng.integers(len(_PAINTS))]


def _swollen(part: Part, by: float) -> Part:
    """Thicker across its longest direction, so that a finger keeps its length."""
    offsets = part.shape.vertices - part.shape.vertices.mean(axis=0)
    across = np.linalg.eigh(offsets.T @ offsets)[1][:, :2]
    across = np.eye(3)[:, :2] if part.is_finger else across
    outward = offsets @ across @ across.T
    radius = np.linalg.norm(outward, axis=1).max()
    growth = max(by * (_FINGER_SWELLING if part.is_finger else 1) / radius, -0.2)
    return replace(part, shape=replace(part.shape, vertices=part.shape.vertices + growth * outward))


def _narrowed(part: Part, share: float) -> Part:
    scale = np.diag([share if part.is_finger else 1, 1, 1, 1])
    return replace(part, shape=part.shape.placed(scale))


def _pads(parts: list[Part], tip: float, size: Array, color: tuple[float, ...]) -> list[Part]:
    """One on each finger, with its face where the closed fingers meet and its end at theirs."""
    pads = []
    for side in (1, -1):
        fingers = [p for p in parts if p.is_finger and side * p.shape.vertices[:, 1].mean() > 0]
        if fingers:
            finger = max(fingers, key=lambda part: part.shape.vertices[:, 2].max())
            pad = box(size).placed(transform((0, side * size[1] / 2, tip - size[2] / 2)))
            pads.append(replace(finger, shape=replace(pad, color=color)))
    return pads


def _on_the_side(parts: list[Part], frame: int, share: float, angle: float) -> Array:
    """A (4, 4) pose on a link's side, with its x outward. `share` is how far along the link's z."""
    shapes = [part.shape.vertices for part in parts if part.frame == frame and not part.is_finger]
    shapes = shapes or [np.zeros((1, 3))]
    z = np.interp(share, (0, 1), np.percentile(np.vstack(shapes)[:, 2], (0, 100)))
    there = [each for each in shapes if each[:, 2].min() <= z <= each[:, 2].max()] or shapes
    out = (np.vstack(there)[:, :2] @ (np.cos(angle), np.sin(angle))).max()
    return transform((0, 0, z), (0, 0, angle)) @ transform((out, 0, 0))


def _bulge(parts: list[Part], frame: int, rng: np.random.Generator) -> Part:
    radius, height = rng.uniform(*_BULGE_RADII), rng.uniform(*_BULGE_HEIGHTS)
    solids = sphere(radius), cylinder(radius, 2 * radius), box(np.full(3, 2 * radius))
    pose = _on_the_side(parts, frame, rng.uniform(0.2, 0.7), rng.uniform(0, 2 * np.pi))
    shape = solids[rng.integers(3)].placed(pose @ transform((height - radius, 0, 0)))
    return Part(frame, replace(shape, color=_paint(rng)))


def _wrist_camera(parts: list[Part], hand: int, rng: np.random.Generator) -> Part:
    size = rng.uniform(*_CAMERA_SIZES)
    pose = _on_the_side(parts, hand, rng.uniform(0.55, 0.8), rng.choice([0, np.pi]))
    shape = box(size).placed(pose @ transform((size[0] / 2, 0, 0), (0, rng.uniform(-0.5, 0), 0)))
    return Part(hand, replace(shape, color=_paint(rng)))


def _cable(parts: list[Part], hand: int, upper: int, rng: np.random.Generator) -> Cable:
    angle, slack = rng.uniform(0, 2 * np.pi), rng.uniform(*_CABLE_SLACK)
    start = _on_the_side(parts, hand, rng.uniform(0.6, 0.9), angle)
    end = _on_the_side(parts, upper, rng.uniform(0.4, 0.8), angle + rng.normal(0, 0.5))
    ends = ((start, 0.0), (start, slack), (end, slack), (end, 0.0))
    controls = np.array([pose[:3] @ (out, 0, 0, 1) for pose, out in ends])
    return Cable([hand, hand, upper, upper], controls, rng.uniform(*_CABLE_RADII), _paint(rng))


def draw_fittings(
    robot: RobotModel, arms: list[list[Part]], rng: np.random.Generator
) -> tuple[list[list[Part]], Cable | None]:
    """Each arm's parts as a lab has them, and their cable. Only the bulges differ by arm."""
    hand, forearm = robot.joint_count, max(robot.joint_count - 3, 0)
    swelling = rng.uniform(*_SWELLING, hand + 2)
    width = rng.uniform(*_FINGER_WIDTHS)
    colors = sorted({part.shape.color for parts in arms for part in parts})
    paints = {old: _paint(rng) if rng.random() < _REPAINT_CHANCE else old for old in colors}
    pads = (rng.uniform(*_PAD_SIZES), _paint(rng)) if rng.random() < _PAD_CHANCE else None
    camera = [_wrist_camera(arms[0], hand, rng)] if rng.random() < _CAMERA_CHANCE else []
    cable = _cable(arms[0], hand, forearm, rng) if rng.random() < _CABLE_CHANCE else None
    fitted = []
    for parts in arms:
        own = [_narrowed(_swollen(part, swelling[part.frame]), width) for part in parts]
        own = [replace(p, shape=replace(p.shape, color=paints[p.shape.color])) for p in own]
        frames = rng.choice([hand, hand, forearm], rng.integers(1, _MOST_BULGES + 1))
        own += [_bulge(parts, int(frame), rng) for frame in frames]
        fitted.append(own + camera + (_pads(parts, robot.fingertip_offset, *pads) if pads else []))
    return fitted, cable
