"""The arms stand as soon as a node is silent, long before it is given up for dead."""

import signal
from contextlib import contextmanager

import numpy as np
import pytest
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Empty

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import load_cell
from foldback_core.robot.camera_frames import WATCH_TOPIC
from foldback_core.types import Cloud
from foldback_ros.bringup.graph import SERVER
from foldback_ros.messages.point_cloud import encode_cloud
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.liveness import HEARTBEAT_SECONDS, Heartbeat
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.controllers import Brake
from foldback_ros.remote.executor import RemoteExecutor
from foldback_ros.remote.watchdog import BRAKED_TOPIC
from support.robot_rig import failure, shared_rig
from support.watched_table import FRAME_SECONDS, NOTHING, TABLE, look

PATIENT = {"pause_after": 0.25, "claim_timeout": 30.0, "stale_after": 1.0}


@pytest.fixture(scope="module", params=["baxter", "ur5e-pair"])
def rig(request):
    robot = {"robot": request.param}
    with shared_rig(robot | {"real_time_factor": 1.0}, **robot, **PATIENT) as rig:
        yield rig


def long_rise(state):
    """About 6 s."""
    actions = np.tile(state.hands, (25, 1, 1))
    actions[..., 2] += np.linspace(0, 0.15, 25)[:, None]
    return actions


def require_a_halt_short_of(rig, motion, start):
    def still():
        return np.ptp(rig.sim.track(rig.sim.now - 0.8).joints, axis=0).max() < 0.002

    wait_until(still, 60, "the arms to stand")
    assert not motion.done()
    assert np.abs(rig.sim.track(rig.sim.now - 0.1).joints[-1] - start.joints).max() < 0.25


@contextmanager
def beating(name):
    with background_node(name) as node:
        yield node.create_timer(HEARTBEAT_SECONDS, Heartbeat(node).beat)


@contextmanager
def watching(rig):
    """Sends the watch frames of a bare table."""
    with background_node("frames") as node:
        frames = endpoints.publisher(node, PointCloud2, WATCH_TOPIC, endpoints.WATCH_QOS)

        def send():
            frames.publish(encode_cloud(Cloud(TABLE, None, "base", rig.sim.now)))

        node.create_timer(FRAME_SECONDS, send)
        wait_until(frames.get_subscription_count, 60, "the executor to listen")
        yield


def test_a_fold_waits_for_a_silent_camera_and_goes_on_when_it_is_heard(rig, monkeypatch):
    with (
        beating("camera") as camera,
        beating("policy"),
        beating("monitor"),
        watching(rig),
        background_node(SERVER) as server,
    ):
        monkeypatch.setattr(rig, "arms", RemoteExecutor(server))
        state = rig.recover()
        look(rig.arms, NOTHING)
        motion = rig.under_way(long_rise(state), 0.02)
        camera.cancel()
        require_a_halt_short_of(rig, motion, state)
        camera.reset()
        assert motion.result(120).hands[:, 2] == pytest.approx(state.hands[:, 2] + 0.15, abs=0.004)
        rig.arms.leave()


def test_an_executor_whose_heartbeat_was_only_late_finishes_its_motion(rig):
    if not (robot := load_cell(rig.nodes.folder / "cell.yaml").controlled):
        pytest.skip("no client stops Baxter")
    brake, notices = Brake(rig.probe, robot), rig.probe.create_publisher(Empty, BRAKED_TOPIC, 10)
    wait_until(lambda: brake.ready and notices.get_subscription_count(), 60, "discovery")
    state = rig.recover()
    motion = rig.under_way(long_rise(state), 0.02)
    notices.publish(Empty())
    brake.apply()
    assert motion.result(120).hands[:, 2] == pytest.approx(state.hands[:, 2] + 0.15, abs=0.004)


def test_the_arms_stand_when_the_executor_is_killed(rig):
    state, process = rig.recover(), rig.nodes.running["executor"]
    motion = rig.under_way(long_rise(state), 0.02)
    process.send_signal(signal.SIGKILL)
    require_a_halt_short_of(rig, motion, state)
    rig.arms.stop(FoldBackError(ErrorCode.NODE_DEAD, "given up"))
    assert failure(motion.result, 60).code == ErrorCode.NODE_DEAD
