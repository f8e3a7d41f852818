"""`foldback record`, over the topics of the simulator's node."""

import io
import threading
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from baxter_core_msgs.msg import EndEffectorState
from sensor_msgs.msg import PointCloud2

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import save_cell
from foldback_core.key_actions import find_key_actions, order_of
from foldback_core.robot.baxter import FINGER_TRAVEL, HOME
from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_core.robot.kinematics import hands_at
from foldback_core.settings import KeyActionSettings
from foldback_core.types import Cloud
from foldback_executor.ros.gripper import fingers_closed
from foldback_learn.dataset import Dataset, DatasetInfo
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import wait_until
from foldback_sim.cell.world import World
from foldback_sim.ros.clouds import CloudPublisher
from foldback_sim.ros.faults import Fault
from foldback_sim.scene import Scene
from foldback_tools.data.recorder import Recorder
from support.command import run
from support.robot_rig import simulator_spec
from support.teleoperator import Teleoperator

PATIENT = ("--timeout=60", "--set", "cloud_timeout=30")
COMMANDS = (
    *topics.JOINT_COMMAND,
    *topics.GRIPPER_COMMAND,
    *topics.SPEED_RATIO,
    *topics.COMMAND_TIMEOUT,
    topics.ENABLE,
    topics.RESET,
)
PICK = (0.62, 0.12, TABLE_Z)


class Keyboard(io.StringIO):
    """Types each text of a script. Whatever else is in it is called, on the way to the next."""

    def __init__(self, *script):
        self.script = list(script)

    def readline(self):
        while callable(step := self.script.pop(0)):
            step()
        return step + "\n"


def pick_and_place():
    actions = np.tile(hands_at(HOME, np.zeros(2)), (12, 1, 1))
    corners = [actions[0, 0, :3], PICK, np.add(PICK, (0, 0, 0.12)), np.add(PICK, (0, 0.1, 0.05))]
    for axis, values in enumerate(np.transpose(corners)):
        actions[:, 0, axis] = np.interp(range(12), [0, 4, 8, 11], values)
    actions[4:11, 0, 7] = 1
    return actions


def test_a_teleoperators_fold_is_kept_and_nothing_else(nodes, probe, tmp_path, capfd, monkeypatch):
    nodes.start([simulator_spec(nodes.folder, faults=False)])
    hand, actions, data = Teleoperator(probe), pick_and_place(), tmp_path / "data"
    wait_until((nodes.folder / "cell.yaml").exists, 60, "the cell file")
    hand.sim.inject(Fault.BLANK_GRIPPER)
    stray = actions[[-2, -1]]
    stray[-1, 0, 1] = 0.72

    def only_listens():
        ends = [end for topic in COMMANDS for end in probe.get_publishers_info_by_topic(topic.name)]
        assert {end.node_name for end in ends} == {"probe"}

    def crash():
        assert [path.name for path in data.iterdir() if path.is_file()] == ["dataset.json"]
        raise KeyboardInterrupt

    keyboard = Keyboard(
        *("", lambda: hand.perform(actions), only_listens, "", "", "K"),
        *("", lambda: hand.perform(stray), "", "d"),
        *("", lambda: hand.sim.wait(0.3), ""),
        *("", crash),
    )
    monkeypatch.setattr("sys.stdin", keyboard)
    flags = ("--out", data, "--cell", nodes.folder / "cell.yaml", "--use-sim-time", *PATIENT)
    done = run(capfd, "record", "--garment", "apron", *flags, "--images", "--json")
    assert done.json == {"episodes": 1, "kept": 1, "discarded": 1, "failed": 1}, done.err
    assert done.err.count("Warning") == done.err.count("outside the workspace") == 1
    assert "Not recorded: the arms did not move" in done.err

    [episode] = dataset = Dataset(data)
    pick, _ = keys = find_key_actions(episode.actions, KeyActionSettings())
    assert (dataset.info.garment, order_of(keys)) == ("apron", (("pick", (0,)), ("place", (0,))))
    assert episode.actions[pick.steps[0], 0, :3] == pytest.approx(PICK, abs=0.01)
    assert episode.observations[0].garment_points[:, :2].mean(0) == pytest.approx(
        (0.68, 0), abs=0.1
    )
    video = dataset.video(*dataset.names())
    assert len(video.jpegs) > len(episode.observations)
    assert np.diff(video.steps).max() < 3
    lifted = episode.observations[pick.stop]
    assert pick.start in episode.observations
    assert (lifted.garment_points[:, 2] > TABLE_Z + 0.03).any()


def test_the_operator_hears_of_a_lost_camera_before_finishing(tmp_path):
    def grab(after):
        raise FoldBackError(ErrorCode.NO_CLOUD, "no fresh cloud")

    world, warned, heard_in_time = World(Scene()), threading.Event(), []
    live = Mock(cloud=world.capture, joints=lambda: HOME, closed=lambda before: before)
    live.source.grab, live.fingertip_offset = grab, lambda: world.cell.fingertip_offset
    dataset = Dataset.create(tmp_path, DatasetInfo(garment="apron", source="recorded"))
    recorder = Recorder(live, world.cell, None, dataset)
    with pytest.raises(FoldBackError, match="no fresh cloud"):
        recorder.record(lambda: heard_in_time.append(warned.wait(60)), lambda cause: warned.set())
    assert heard_in_time == [True]
    with pytest.raises(FoldBackError, match="run `foldback calibrate`"):
        Recorder(live, Cell(fingertip_offset=0.12), None, dataset)


def test_the_simulator_thins_frames_of_moving_arms_for_the_camera_node_alone(domain):
    world, clouds = World(Scene()), CloudPublisher()

    def rendered():
        world.photograph = Mock(return_value=(cloud, None))
        world.photograph_thinned = Mock(return_value=cloud)
        world.advance(0.4)
        clouds.update(world, commanded_at=world.time)
        return world.photograph.called, world.photograph_thinned.called

    cloud = Cloud(np.ones((2, 2, 3), np.float32), None, "optical")
    with closing(clouds), background_node("camera") as camera:
        camera.create_subscription(PointCloud2, CLOUD_TOPIC, lambda message: None, 1)
        with background_node("record") as recorder:
            end = recorder.create_subscription(PointCloud2, CLOUD_TOPIC, lambda message: None, 1)
            wait_until(lambda: rendered() == (True, False), 60, "a whole frame")
            recorder.destroy_subscription(end)
            wait_until(lambda: rendered() == (False, True), 60, "a thinned frame")


def test_a_trembling_trigger_is_one_pick_and_thick_cloth_is_held():
    def closed(opening, before, gripping=0):
        listener = SimpleNamespace(
            finger=lambda arm: opening * FINGER_TRAVEL,
            latest=lambda topic: EndEffectorState(gripping=gripping),
        )
        return fingers_closed(listener, 0, before)

    seen = [False]
    for opening in (0.45, 0.55, 0.3, 0.55, 0.45, 0.7):
        seen.append(closed(opening, seen[-1]))
    assert seen[1:] == [False, False, True, True, True, False]
    assert closed(0.7, False, gripping=1) and not closed(1, False, gripping=2)


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (("--garment", " "), 2, "--garment is empty"),
        (("--cell", "absent.yaml"), 2, "cannot read the cell file absent.yaml"),
        (("--timeout=1",), 1, "check the bridge"),
        (("--timeout=1", "--use-sim-time"), 1, "/clock"),
    ],
)
def test_what_is_missing_is_named(domain, tmp_path, capfd, monkeypatch, flags, status, cause):
    monkeypatch.chdir(tmp_path)
    save_cell(Cell(), tmp_path / "cell.yaml")
    done = run(capfd, "record", "--garment", "apron", "--out", "data", *flags)
    assert (done.status, cause in done.err) == (status, True), done.err
