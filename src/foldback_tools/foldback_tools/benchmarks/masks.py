"""How well the garment is found in the simulated cell."""

from typing import NamedTuple

import numpy as np
import shapely

from foldback_camera.perception import perceive
from foldback_core.robot.kinematics import hands_in
from foldback_core.settings import IngestSettings
from foldback_core.types import GARMENTS, Cloud, RobotState
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene

GOOD_IOU = 0.95


class MaskResult(NamedTuple):
    iou: float
    iou_with_table: float
    """With a recording of the empty table."""
    refused: bool
    """Whether something was taken for an obstacle."""


def mask_result(scene: Scene) -> MaskResult:
    """For a flat garment's first frame, over the table that the robot leaves in view."""
    world = World(scene)
    cloud, state = (
        world.capture(),
        RobotState(0.0, world.joints, hands_in(world.cell, world.joints)),
    )
    outline = shapely.Polygon(world.garment.on_table(world.garment.outline))

    def measure(empty_table: Cloud | None) -> tuple[float, bool]:
        seen = perceive(cloud, world.cell, IngestSettings(), state, empty_table)
        cells = np.flatnonzero(~seen.view.hidden & (seen.view.has_depth | (seen.cloth_cells > 0)))
        places = seen.view.grid.points_in(cells, world.garment.material.thickness)[:, :2]
        found, true = (
            seen.cloth_cells.take(cells) == seen.garment,
            shapely.contains_xy(outline, places),
        )
        return float((found & true).sum() / max((found | true).sum(), 1)), len(seen.obstacles) > 0

    (iou, refused), (with_table, _) = measure(None), measure(World(scene, bare=True).capture())
    return MaskResult(iou, with_table, refused)


def mask_figures(scenes: int, first: Scene) -> dict[str, object]:
    """Over so many seeds from the `first` scene's on, with each category in turn."""
    results = {}
    for seed in range(first.seed, first.seed + scenes):
        values = {"garment": GARMENTS[seed % len(GARMENTS)], "seed": seed}
        results[seed] = mask_result(first.model_copy(update=values))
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
