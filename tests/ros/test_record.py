"""`foldback record`, over the topics of the simulator's node."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from baxter_core_msgs.msg import EndEffectorState

from foldback_core.baxter import FINGER_TRAVEL, HOME
from foldback_core.cell import TABLE_Z, Cell
from foldback_core.cell_file import save_cell
from foldback_core.key_actions import find_key_actions, order_of
from foldback_core.kinematics import hands_at
from foldback_core.settings import KeyActionSettings
from foldback_executor.ros.gripper import fingers_closed
from foldback_learn.dataset import Dataset
from foldback_ros import baxter_topics as topics
from foldback_ros.waiting import wait_until
from foldback_sim.ros.faults import Fault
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
    stray[-1, 0, 1] = 0.58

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
    done = run(capfd, "record", "--garment", "apron", *flags, "--json")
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
    lifted = episode.observations[pick.stop]
    assert pick.start in episode.observations
    assert (lifted.garment_points[:, 2] > TABLE_Z + 0.03).any()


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
