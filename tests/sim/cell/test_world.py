import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from foldback_sim.cell.arms import SimulatedArms
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene


def test_frames_of_still_cloth_share_its_vertices_and_moved_cloth_gets_its_own():
    world = World(Scene(garment="napkin"))
    world.advance(2.0)
    assert len(world.frames) > 20
    assert len({id(frame.vertices) for frame in world.frames}) == 1

    world.cloth.vertices[:, 0] += 0.01
    world.advance(0.1)
    shift = world.frames[-1].vertices - world.frames[0].vertices
    assert np.allclose(shift, (0.01, 0, 0), atol=1e-6)


@pytest.mark.parametrize(
    ("tilt", "roll", "holds"), [(0, 0, False), (1.0, 0, True), (0, 0.7, False)]
)
def test_a_rigid_hand_pinches_as_low_as_both_of_its_fingers_reach(tilt, roll, holds):
    world = World(Scene(garment="napkin", robot="ur5e-pair", faults=False))
    tip = np.eye(4)
    tip[:3, :3] = Rotation.from_euler("xy", [roll, np.pi - tilt]).as_matrix()
    tip[:3, 3] = world.cloth.vertices.mean(axis=0) + np.array([0, 0, 0.005])
    rim = SimulatedArms(np.random.default_rng(0), world.cell.model).rim(0, tip)
    world.grasps.close(0, tip, 0.0, rim)
    assert world.cloth.holds(0) == holds
