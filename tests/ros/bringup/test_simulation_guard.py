"""A simulation never commands a robot, though the robot's bridge runs on the same machine."""

import pytest

from foldback_core.errors import ErrorCode
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.nodes.waiting import wait_until
from support.robot_rig import Rig, executor_spec, failure, rise, shared_rig, simulator_spec
from support.stand_in_bridge import stand_in_bridge


@pytest.mark.parametrize("published", [topics.STATE, topics.JOINTS], ids=["state", "lazy-state"])
def test_neither_simulator_nor_executor_starts_beside_a_bridge(nodes, published):
    with stand_in_bridge([published]) as commands:
        nodes.start([simulator_spec(nodes.folder), executor_spec(nodes.folder, simulated=True)])
        for name, process in nodes.running.items():
            assert process.wait(120) == 2
            assert f"{published.name} is published by ros_bridge" in nodes.output(name)
    assert not commands


def test_a_bridge_that_starts_later_ends_the_simulation_and_gets_no_command(nodes, probe):
    rig = Rig(nodes, probe).start(simulated=True, connect_timeout=5.0)
    actions = rise(rig.arms.begin())
    with stand_in_bridge() as commands:
        assert nodes.running["simulator"].wait(60) == 2
        # The executor notices either the bridge or the simulator's silence first.
        refusals = ErrorCode.ROBOT_NOT_READY, ErrorCode.STALE_STATE
        assert failure(rig.arms.execute, actions).code in refusals
        assert failure(rig.arms.release).code in refusals
    assert not commands


def test_an_isolated_simulation_moves_its_arms_unheard_by_a_bridge_on_the_callers_domain(probe):
    with stand_in_bridge() as commands:
        with shared_rig(simulated=True) as rig:
            state = rig.arms.begin()
            assert rig.arms.execute(rise(state, 0.05, 1, closed=1)).hands[0, 2] > 0.15
        assert not commands
        # The stand-in does hear what is sent on its own domain.
        publisher, message = topics.RESET.publisher(probe, 1), topics.RESET.type()
        wait_until(lambda: commands, 30, "the stand-in", lambda: publisher.publish(message))
