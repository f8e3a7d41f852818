from dataclasses import replace

import numpy as np
import pytest

from foldback_core.cell import TABLE_Z
from foldback_core.robot.kinematics import hands_in
from foldback_sim.cell.scenery.clutter import Thing
from foldback_sim.cell.scenery.distances import any_within
from foldback_sim.cell.scenery.parts import block
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene


@pytest.mark.parametrize(
    ("point", "distance"), [((0.2, 0.2, 0.3), 0.3), ((0.5, -0.4, 0.3), 0.5), ((-3, -4, 0), 5)]
)
def test_the_distance_to_a_triangle_is_exact_off_its_face_its_edge_and_its_corner(point, distance):
    mesh = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0.0]]), np.array([[0, 1, 2]])
    found = [any_within(np.array([point]), np.array([distance + d]), *mesh) for d in (-1e-6, 1e-6)]
    assert found == [False, True]


def contacts_of_a_swing(box_at):
    """The left shoulder turns a little, with a small box where `box_at` its hand puts it."""
    world = World(Scene(seed=1))
    goal = world.joints[0] - 0.4 * np.eye(7)[0]
    tip = hands_in(world.cell, np.stack([goal, world.joints[1]]))[0, :3]
    box = block(np.full(3, 0.06), -0.03, np.ones(3))
    box = box._replace(vertices=box.vertices + box_at(tip))
    world.room = replace(world.room, things=(Thing("box", "beside", box),))
    world.command(0, goal)
    world.advance(1.0)
    return world.contacts.count


def test_an_arm_that_swings_into_a_box_meets_it_once():
    assert contacts_of_a_swing(lambda tip: tip) == 1
    assert contacts_of_a_swing(lambda tip: (1.0, -0.4, TABLE_Z)) == 0
