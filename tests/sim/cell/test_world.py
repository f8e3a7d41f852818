import numpy as np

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
