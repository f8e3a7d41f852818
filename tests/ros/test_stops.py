"""Each cause of a stop, between a real executor process and a real simulator process."""

import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import load_cell
from foldback_core.robot.baxter import HOME
from foldback_core.robot.transit import lead_in
from foldback_executor.settings import DriverSettings
from foldback_policy.preparation.dragging import drags
from foldback_policy.preparation.flatten.drawing import drawings
from foldback_policy.preparation.flatten.lay_path import Lay
from foldback_policy.preparation.motions import PRESS, first_safe
from foldback_policy.preparation.towing import tows
from foldback_ros.nodes.liveness import Peer
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.executor import RemoteExecutor
from foldback_tools.cell.soak.stops import overrun_at
from support.command import run
from support.robot_rig import executor_spec, failure, rise, shared_rig

CANCEL = FoldBackError(ErrorCode.CANCELED, "canceled")
DEFAULTS = DriverSettings()
OPTIONS = {"simulated": True, "claim_timeout": 4.0}


@pytest.fixture(scope="module")
def started():
    with shared_rig(**OPTIONS) as rig:
        yield rig


@pytest.fixture
def rig(started):
    """Every test ends by showing that the next motion works."""
    yield started
    np.testing.assert_allclose(started.recover().joints, HOME, atol=0.01)
    started.arms.end()


def lifting(rig):
    return rig.under_way(rise(rig.arms.begin(), steps=12, closed=1))


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [
        ("estop", ErrorCode.ESTOP, "e-stop button"),
        ("disable", ErrorCode.DISABLED, "disabled"),
        ("cuff", ErrorCode.CUFF, "right cuff"),
        ("collision", ErrorCode.COLLISION, "right arm"),
        ("force", ErrorCode.FORCE_LIMIT, "120 N"),
        ("gripper_error", ErrorCode.GRIPPER_FAULT, "right gripper"),
        ("stuck", ErrorCode.TRACKING_ERROR, "from its command"),
        ("fingers_only", ErrorCode.STALE_STATE, "14 of 14 arm joints"),
        ("stalled_bridge", ErrorCode.STALE_STATE, "bridge"),
    ],
)
def test_a_fault_stops_the_arms_in_time_and_nothing_resumes(rig, fault, code, words):
    motion = lifting(rig)
    with rig.fault(fault, arm=1) as fault_at:
        error = motion.exception(60)
    assert (error.code, words in error.message) == (code, True), error
    known_at = fault_at + DEFAULTS.stale_after * (code == ErrorCode.STALE_STATE)
    rig.sim.wait(0.2)
    if code == ErrorCode.TRACKING_ERROR:
        known_at = overrun_at(rig.sim.track(fault_at), DEFAULTS.tracking_limit)
    stop = rig.stop_after(fault_at, known_at - 0.011)
    assert stop.latency is not None
    assert not stop.problems
    assert failure(rig.arms.state).code == code
    if code in (ErrorCode.ESTOP, ErrorCode.DISABLED, ErrorCode.GRIPPER_FAULT):
        assert failure(rig.arms.begin).code == ErrorCode.ROBOT_NOT_READY
        assert rig.enable()
    assert failure(rig.arms.begin).code == ErrorCode.CLOTH_HELD


def set_parameter(rig, name, value):
    client = AsyncParameterClient(rig.probe, "/foldback/executor")
    executor = Peer(rig.probe, "executor", 60)
    wait_until(lambda: executor.alive() and client.services_are_ready(), 60, "the executor")
    answer = client.set_parameters([Parameter(name, value=value)])
    wait_until(answer.done, 60, "the parameter")
    assert answer.result().results[0].successful


def test_a_standing_error_can_be_accepted_but_a_new_one_stops_the_arms(rig, capfd):
    with rig.fault("robot_error") as since:
        enabled = run(capfd, "enable", "--timeout", 30)
        assert (enabled.status, "reset the robot" in enabled.out) == (0, False)
        assert "accept_robot_error" in enabled.out
        assert "accept_robot_error" in failure(rig.arms.begin).message
        assert not rig.sim.track(since).commanded.any()
        set_parameter(rig, "accept_robot_error", True)
        assert rig.arms.execute(rise(rig.arms.begin(), 0.05, 1)).hands[0, 2] > 0.15
    rig.sim.wait(0.2)
    motion = lifting(rig)
    with rig.fault("robot_error"):
        assert motion.exception(60).code == ErrorCode.DISABLED
        rig.sim.inject("estop")
        rig.sim.inject("estop", False)
        assert rig.enable() == ["reset the robot", "enabled the robot"]
    set_parameter(rig, "accept_robot_error", False)


def test_a_new_speed_applies_from_the_next_claim(rig):
    def seconds_to_rise():
        before = rig.sim.streamed
        rig.arms.execute(rise(rig.arms.state(), 0.02, 1))
        return rig.sim.streamed - before

    rig.arms.begin()
    set_parameter(rig, "speed_scale", 0.3)
    fast = seconds_to_rise()
    rig.arms.begin()
    slow = seconds_to_rise()
    set_parameter(rig, "speed_scale", 1)
    assert slow > 1.5 * fast


def test_cancel_during_a_move(rig):
    motion = lifting(rig)
    now = rig.sim.now
    rig.arms.stop(CANCEL)
    assert motion.exception(60).code == ErrorCode.CANCELED
    stop = rig.stop_after(now, now)
    assert stop.latency is not None
    assert not stop.problems


PICKS = np.array([[0.8, -0.1, PRESS], [0.8, 0.1, PRESS]])
SIDES = {"waist": (0.3, 0.12), "cuff_inner": (-0.45, 0.08), "cuff_outer": (-0.45, 0.2)}
PANTS = SimpleNamespace(
    family="pants",
    outline=SimpleNamespace(size=(0.4, 0.75)),
    landmarks={
        f"{name}_{side}": np.array([0.68 + sign * x, y])
        for name, (y, x) in SIDES.items()
        for side, sign in (("left", -1), ("right", 1))
    },
)
MOVES = {
    "tow": lambda: tows(PANTS, shapely.box(0.48, -0.45, 0.88, 0.3), lambda e, _: -e[:, 1].min()),
    "draw": lambda: drawings(np.array([0.7, 0.1, PRESS]), 1.0),
    "lay": Lay(PICKS, PICKS[:, :2], 0.5, 0.75, 0.75, 0.59).carries,
    "drag": lambda: drags(shapely.box(0.8, -0.2, 1.0, 0.2), lambda e, _: e.max(), False),
}


@pytest.mark.parametrize("cause", ["estop", "cancel"])
@pytest.mark.parametrize("move", MOVES)
def test_a_preparers_move_stops_at_its_highest_and_the_arms_get_home(rig, move, cause):
    cell, view = load_cell(rig.nodes.folder / "cell.yaml"), SimpleNamespace(state=rig.arms.begin())
    actions, carry = first_safe(MOVES[move](), view, cell, [])
    rig.arms.allow_span(carry.span)
    top = np.where(actions[..., 7], actions[..., 2], -1).max(axis=1).argmax()
    assert (actions[top, :, 2].max() > 0.4) == (move in ("draw", "lay"))
    rig.arms.execute(lead_in(view.state.hands, actions[: top + 1]))
    motion, now = rig.under_way(actions[top + 1 :]), rig.sim.now
    if cause == "cancel":
        rig.arms.stop(CANCEL)
        assert motion.exception(60).code == ErrorCode.CANCELED
    else:
        with rig.fault(cause) as now:
            assert motion.exception(60).code == ErrorCode.ESTOP
    stop = rig.stop_after(now, now - 0.011 * (cause == "estop"))
    assert stop.latency is not None and not stop.problems
    assert cause == "cancel" or rig.enable()


def test_cancel_during_a_gripper_wait(rig):
    with rig.fault("jammed_gripper"):
        motion = rig.under_way(rise(rig.arms.begin(), closed=1), angle=0)
        rig.sim.wait(1.0)
        now = rig.sim.now
        rig.arms.stop(CANCEL)
        assert motion.exception(60).code == ErrorCode.CANCELED
    stop = rig.stop_after(now, now)
    assert stop.latency is not None
    assert not stop.problems
    assert stop.distance < 0.001


def test_a_cuff_squeezed_and_let_go_between_motions_ends_the_claim(rig):
    state = rig.arms.begin()
    with rig.fault("cuff") as fault_at:
        rig.sim.wait(0.1)
    rig.sim.wait(0.2)
    assert failure(rig.arms.execute, rise(state)).code == ErrorCode.CUFF
    assert not rig.sim.track(fault_at).commanded.any()


def test_after_a_sag_while_disabled_the_next_move_starts_from_the_measured_angles(rig):
    high = rig.arms.execute(rise(rig.arms.begin(), steps=4))
    motion = rig.under_way(rise(high, 0.05, 12), angle=0.01)
    with rig.fault("disable"):
        assert motion.exception(60).code == ErrorCode.DISABLED
        rig.sim.wait(0.1)
        sagged_at = rig.sim.inject("sag")
    rig.enable()
    assert not rig.sim.track(sagged_at).commanded.any()
    rig.arms.begin()
    assert "measured pose" in failure(rig.arms.execute, high.hands[None]).message
    rig.arms.home()
    track = rig.sim.track(sagged_at + 0.001)
    first = track.commanded.argmax()
    assert track.joints[first, 0, 1] > high.joints[0, 1] + 0.5
    np.testing.assert_allclose(track.commands[first], track.joints[first], atol=0.01)
    commands = track.commands[first:]
    assert np.abs(np.diff(commands, axis=0)).max() < 0.1


def test_a_second_client_is_refused_and_its_leaving_stops_nothing(rig):
    with background_node("intruder") as node:
        other = RemoteExecutor(node)
        motion = rig.under_way(rise(rig.arms.begin()))
        other.claim()
        error = failure(other.home)
        other.end()
    assert (error.code, "in use by probe" in error.message) == (ErrorCode.ROBOT_NOT_READY, True)
    assert motion.result(60).hands[0, 2] > 0.3


def test_a_killed_client_stops_the_arms(rig):
    script = """
from foldback_ros.remote.borrowing import borrowed_arms
import numpy as np
with borrowed_arms("doomed", "foldback", 60) as arms:
    actions = np.tile(arms.begin().hands, (250, 1, 1))
    actions[..., 2] += 0.05 * np.sin(np.arange(250) / 4)[:, None]
    arms.execute(actions)
"""
    with subprocess.Popen([sys.executable, "-c", script]) as client:
        try:
            wait_until(lambda: rig.sim.streaming, 120, "the client's motion")
        finally:
            client.kill()
    killed_at = rig.sim.now
    wait_until(lambda: not rig.sim.track(rig.sim.now - 0.5).commanded.any(), 60, "the stop")
    assert rig.sim.now - killed_at < 2 * OPTIONS["claim_timeout"] + 2


@pytest.mark.parametrize(
    ("number", "code"),
    [(signal.SIGINT, ErrorCode.INTERRUPTED), (signal.SIGTERM, ErrorCode.TERMINATED)],
)
def test_a_signal_stops_the_arms_and_the_next_executor_knows_that_cloth_is_held(rig, number, code):
    motion, process = lifting(rig), rig.nodes.running["executor"]
    now = rig.sim.now
    process.send_signal(number)
    assert motion.exception(60).code == code
    assert process.wait(60) == 0
    stop = rig.stop_after(now, now)
    rig.nodes.start([executor_spec(rig.nodes.folder, **OPTIONS)])
    assert stop.latency is not None
    assert not stop.problems
    assert failure(rig.arms.begin).code == ErrorCode.CLOTH_HELD
