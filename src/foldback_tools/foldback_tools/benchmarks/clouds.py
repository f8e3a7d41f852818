"""Our whole ingest, beside Open3D's crop and farthest-point sampling."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial

import fpsample
import numpy as np
import open3d as o3d
from scipy.spatial import KDTree

from foldback_camera.ingest import ingest
from foldback_camera.perception import perceive
from foldback_core.cell import Cell
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.settings import IngestSettings
from foldback_core.types import Cloud, Observation, Points
from foldback_executor.executor import ArmExecutor
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.optics.camera import WIDTH
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.benchmarks.timing import Figures, Job, Timer

HD_WIDTH = 1280


def first_view(
    scene: Scene, settings: IngestSettings, width: int
) -> tuple[Cloud, Cell, Callable[[], Observation]]:
    """A frame of the flat garment, and the ingest of it."""
    world = World(scene, camera_width=width)
    cloud, state = world.capture(), ArmExecutor(LocalArms(world), world.cell).state()
    return cloud, world.cell, partial(ingest, cloud, world.cell, settings, state)


def gap(points: Points, sample: Points, share: float = 0.99) -> float:
    """The distance from the sample within which this share of the points lie."""
    return float(np.quantile(KDTree(sample).query(points)[0], share))


def count_for_equal_coverage(points: Points, sample: Points, share: float = 0.99) -> int:
    """The fewest farthest points that leave no greater `gap` than `sample` does."""
    order = fpsample.bucket_fps_kdline_sampling(points, len(sample), h=7, start_idx=0)
    ours, counts = gap(points, sample, share), range(1, len(sample))
    return 1 + bisect_left(
        counts, True, key=lambda n: gap(points, points[order[:n]], share) <= ours
    )


def _open3d_cloud(points: Points) -> o3d.geometry.PointCloud:
    return o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points.reshape(-1, 3).astype(float)))


def ingest_figures(scene: Scene, settings: IngestSettings, timer: Timer) -> Figures:
    """Ours covers the garment more closely than the table, so Open3D samples the two apart.

    It is not charged for telling them apart, for removing the arms, or for converting the frame.
    """
    cloud, cell, ours = first_view(scene, settings, HD_WIDTH)
    seen, frame = (
        ours(),
        _open3d_cloud(cloud.points).transform(camera_in_base(cell.camera, cloud.frame)),
    )
    crop = partial(
        frame.crop, o3d.geometry.AxisAlignedBoundingBox(settings.crop.low, settings.crop.high)
    )
    jobs: dict[str, Job] = {"ours": ours, "crop": crop}
    jobs["ours_360p"] = first_view(scene, settings, WIDTH)[2]
    jobs["whole"] = partial(crop().farthest_point_down_sample, settings.points)
    on_garment = perceive(cloud, cell, settings, seen.state).pieces == 1
    for name, side in (("garment", True), ("table", False)):
        points = seen.dense[on_garment == side]
        for suffix, share in (("", 0.99), ("_worst", 1.0)):
            count = count_for_equal_coverage(points, seen.points[seen.garment == side], share)
            jobs[name + suffix] = partial(_open3d_cloud(points).farthest_point_down_sample, count)
    ms = {name: 1e3 * seconds for name, seconds in timer(jobs).items()}
    theirs = ms["crop"] + ms["garment"] + ms["table"]
    return {
        "ingest_vs_open3d": theirs / ms["ours"],
        "ingest_vs_open3d_worst": (ms["crop"] + ms["garment_worst"] + ms["table_worst"])
        / ms["ours"],
        "ingest_vs_open3d_same_count": (ms["crop"] + ms["whole"]) / ms["ours"],
        "ingest_ms": ms["ours"],
        "ingest_ms_360p": ms["ours_360p"],
        "open3d_ms": theirs,
    }
