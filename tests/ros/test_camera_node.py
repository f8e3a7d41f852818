"""The camera node, as a process of its own."""

import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from foldback_msgs.srv import Observe
from geometry_msgs.msg import TransformStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointCloud2

from foldback_camera.ingest import ingest
from foldback_camera.ros.transform import CameraTransform
from foldback_core.cell import CameraPose
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import save_cell
from foldback_core.robot.baxter import HOME
from foldback_core.robot.camera_frames import CLOUD_TOPIC, ZED_FRAME, camera_in_base
from foldback_core.robot.kinematics import hands_at
from foldback_core.settings import IngestSettings
from foldback_core.types import RobotState
from foldback_ros.bringup.graph import NodeSpec
from foldback_ros.messages.conversions import observation_from_msg, state_to_msg
from foldback_ros.messages.point_cloud import decode_cloud, encode_cloud
from foldback_ros.nodes.waiting import call, wait_until
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene

SETTINGS = IngestSettings(points=512)


def state_now():
    return RobotState(time.time(), HOME, hands_at(HOME, np.zeros(2)))


def start(nodes, probe, **parameters):
    """A function that asks the new node to observe."""
    nodes.start([NodeSpec("camera", "foldback_camera.ros.node", parameters)])
    client = probe.create_client(Observe, "camera/observe")

    def observe(state):
        request = Observe.Request(settings=SETTINGS.model_dump_json(), state=state_to_msg(state))
        return observation_from_msg(call(client, request, 120, nodes.check).observation)

    return observe


def failure(observe):
    with pytest.raises(FoldBackError) as raised:
        observe(state_now())
    return raised.value


def test_live_clouds_with_a_gap_a_silence_and_a_return(nodes, probe):
    world = World(Scene(seed=1))
    cloud = world.grab(0.0)
    cloud = replace(cloud, points=cloud.points[:256, 96:544], colors=cloud.colors[:256, 96:544])
    save_cell(world.cell, file := nodes.folder / "cell.yaml")
    observe = start(nodes, probe, cell_file=str(file))
    feed = SimpleNamespace(resumes=0.0, frame=ZED_FRAME)
    publisher, reports = probe.create_publisher(PointCloud2, CLOUD_TOPIC, 1), []

    def publish():
        if (now := time.time()) >= feed.resumes:
            message = encode_cloud(replace(cloud, stamp=now))
            message.header.frame_id = feed.frame
            publisher.publish(message)

    probe.create_timer(0.1, publish)
    probe.create_subscription(
        DiagnosticArray, "/diagnostics", lambda array: reports.append(array.status[0].message), 1
    )
    wait_until(lambda: "OK" in reports, 120, "clouds to reach the node", nodes.check)
    live = observe(state := state_now())
    assert live.stamp >= state.stamp
    # Sampling can turn on a rounding, so equal arrays need the axes that the wire carries.
    as_sent = decode_cloud(encode_cloud(cloud))
    assert np.array_equal(live.points, ingest(as_sent, world.cell, SETTINGS, state).points)
    assert live.table == pytest.approx(ingest(cloud, world.cell, SETTINGS, state).table, abs=1e-5)

    feed.resumes = time.time() + 0.8
    assert observe(state_now()).stamp >= feed.resumes - 0.2

    feed.resumes = np.inf
    silence = failure(observe)
    assert (silence.code, "within 3 s" in silence.message) == (ErrorCode.NO_CLOUD, True)
    wait_until(lambda: "no clouds are arriving" in reports[-1], 30, "the diagnosis")

    feed.resumes = 0.0
    assert observe(state_now()).garment.any()

    feed.frame = "map"
    assert "'map' is unknown" in failure(observe).message


def test_without_a_cell_file_it_does_not_observe(nodes, probe):
    assert failure(start(nodes, probe)).code == ErrorCode.NOT_CALIBRATED


def test_with_the_wrong_pyzed_it_does_not_start(nodes, probe, tmp_path, monkeypatch):
    (tmp_path / "pyzed.py").touch()
    monkeypatch.chdir(tmp_path)
    assert "get_python_api.py" in failure(start(nodes, probe, source="zed")).message


def test_tf_puts_the_clouds_frame_where_ingest_does_beneath_the_drivers_own_links(monkeypatch):
    sent, listeners = [], []
    monkeypatch.setitem(sys.modules, "tf2_msgs.msg", SimpleNamespace(TFMessage=SimpleNamespace))
    node = SimpleNamespace(
        create_publisher=lambda *_: SimpleNamespace(publish=sent.append),
        create_subscription=lambda _type, _topic, callback, _qos: listeners.append(callback),
    )
    in_base = camera_in_base(CameraPose(), "body")
    CameraTransform(node, ZED_FRAME, in_base)
    drivers = TransformStamped(child_frame_id=ZED_FRAME)
    drivers.header.frame_id, drivers.transform.translation.y = "zed_camera_link", 0.06
    listeners[0](SimpleNamespace(transforms=[drivers]))
    listeners[0](sent[-1])

    for message, child, lens in zip(sent, (ZED_FRAME, "zed_camera_link"), (0, 0.06), strict=True):
        (link,) = message.transforms
        turn, shift = link.transform.rotation, link.transform.translation
        ahead = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply((1, lens, 0))
        assert (link.header.frame_id, link.child_frame_id) == ("base", child)
        np.testing.assert_allclose(
            np.add(ahead, (shift.x, shift.y, shift.z)), (in_base @ (1, 0, 0, 1))[:3]
        )
