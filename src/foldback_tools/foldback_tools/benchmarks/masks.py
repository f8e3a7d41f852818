"""How well the garment is found in the simulated camera's light."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foldback_camera.cropping import crop
from foldback_camera.ingest import scene_and_arms
from foldback_camera.segmentation import find_garment
from foldback_camera.segmentation.foreign import foreign_cells
from foldback_camera.segmentation.recorded import marks_of
from foldback_core.robot.kinematics import hands_at
from foldback_core.settings import IngestSettings
from foldback_core.types import GARMENTS, Array, RobotState
from foldback_sim.cell.parts import Kind
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene

GOOD_IOU = 0.95


class MaskResult(NamedTuple):
    iou: float
    iou_with_table: float
    """With a recording of the empty table."""
    refused: bool
    """Whether something was taken for a foreign object. No scene has one."""


def _iou(found: Array, true: Array) -> float:
    return float((found & true).sum() / max((found | true).sum(), 1))


def mask_result(scene: Scene) -> MaskResult:
    """For the scene's first frame, over the points of the crop that are not the robot."""
    world, settings = World(scene), IngestSettings()
    state = RobotState(0.0, world.joints, hands_at(world.joints, np.zeros(2)))
    cloud, truth = world.photograph(world.frames[0])
    # The truth travels through the crop as the colour of a copy of the cloud.
    labels = np.repeat(truth.kinds[..., None] == Kind.CLOTH, 3, axis=2).astype(np.uint8)
    seen, _ = scene_and_arms(cloud, world.cell, settings, state)
    labelled, _ = scene_and_arms(replace(cloud, colors=labels), world.cell, settings, state)
    true = np.asarray(labelled.colors)[:, 0] > 0
    empty = World(scene, bare=True).capture()
    plain = find_garment(seen, settings, None)
    recorded = find_garment(
        seen, settings, marks_of(crop(empty, world.cell, settings.crop), settings)
    )
    refused = bool(foreign_cells(plain.view, plain.found, plain.patch).any())
    return MaskResult(_iou(plain.garment, true), _iou(recorded.garment, true), refused)


def mask_figures(scenes: int, camera: str, first_seed: int = 10_000) -> dict[str, object]:
    """Over so many scenes, with each category in turn."""
    results = {}
    for seed in range(first_seed, first_seed + scenes):
        values = {"garment": GARMENTS[seed % len(GARMENTS)], "seed": seed, "camera": camera}
        results[seed] = mask_result(Scene.parse(values, "bad flag"))
    plain, recorded, refused = np.array(list(results.values())).T
    return {
        "scenes": scenes,
        "good_masks": float(np.mean(plain >= GOOD_IOU)),
        "good_masks_with_table": float(np.mean(recorded >= GOOD_IOU)),
        "median_iou": float(np.median(plain)),
        "worst_iou": float(min(plain.min(), recorded.min())),
        "false_refusals": int(refused.sum()),
        "failed_seeds": [seed for seed, result in results.items() if min(result[:2]) < GOOD_IOU],
    }
