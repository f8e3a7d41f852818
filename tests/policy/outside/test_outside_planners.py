"""`--planner`, the checks on its answers, and the adapter for chunk policies."""

import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from foldback_camera.ingest import IngestCamera
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions
from foldback_core.loop import fold
from foldback_core.settings import IngestSettings, Task, method_named
from foldback_core.types import IMAGE_KEY, Failure, Plan
from foldback_executor.executor import ArmExecutor
from foldback_policy.outside.checks import CheckedPlanner
from foldback_policy.outside.chunks import ChunkAdapter
from foldback_policy.outside.process import LeRobotPlanner, ProcessAdapter
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from support import made_recordings as made
from support.command import run

EXAMPLES = Path(__file__).parents[3] / "examples"
CHUNKS = Task(method=method_named("chunks"))
ACTIONS = made.hands()[1:]


@pytest.fixture(autouse=True)
def _path_is_put_back(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])


@pytest.fixture(scope="module")
def world():
    return World(Scene())


@pytest.fixture(scope="module")
def view():
    return made.episode().observations[0]


def answering(**answers):
    planner = Mock(ingest_settings=lambda task: IngestSettings(), **answers)
    return CheckedPlanner(planner, "lab:Mine")


def changed(index, value):
    actions = ACTIONS.copy()
    actions[index] = value
    return Plan(actions)


def test_the_chunk_example_recovers_from_a_slip(capfd):
    scene = ("--rotate=0", "--slip=one", "--faults=off", "--size=0.35x0.55")
    planner = f"{EXAMPLES}/chunk_policy.py:TowelPlanner"
    found = run(capfd, "fold", "--planner", planner, *scene, "--json").json
    assert (found["error_code"], found["retries"], found["neat"]) == ("NONE", 1, True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("lab", "is not module:Class"),
        ("absent_lab:Mine", "No module named 'absent_lab'"),
        ("absent.py:Mine", "there is no file"),
        ("labs_own:Other", "labs_own has no class Other"),
        ("labs_own.py:Empty", "has no method ingest_settings, plan, refine, repair"),
        ("labs_own:Broken", "ZeroDivisionError: division by zero (labs_own.py:4)"),
        ("json.py:Empty", "another module is named json"),
    ],
)
def test_a_planner_that_cannot_be_loaded_is_named(capfd, monkeypatch, tmp_path, name, cause):
    code = "class Empty:\n def __init__(self, *_): pass\nclass Broken:\n def __init__(*_): 1 / 0\n"
    for file in ("labs_own.py", "json.py"):
        (tmp_path / file).write_text(code)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(sys.modules, "labs_own", raising=False)
    done = run(capfd, "plan", "cloud.pcd", "--planner", name)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert cause in done.err


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "returned NoneType, where Plan was expected"),
        (Plan("fold it"), "not an array of numbers"),
        (Plan(np.zeros((5, 14))), "of shape (5, 14)"),
        (Plan(np.zeros((0, 2, 8))), "of shape (0, 2, 8)"),
        (changed((3, 0, 1), np.nan), "not finite"),
        (changed((9, 0, 7), 100), "gripper values from 0 to 100"),
        (changed((..., 7), 0), "no gripper closes"),
        (changed((-1, 0, 7), 1), "ends with a gripper closed"),
        (changed((20, 0, 0), 450), "outside the workspace"),
        (changed((20, 0, slice(3, 7)), 0), "without an orientation"),
        (KeyError("weights"), "in plan, raised KeyError: 'weights'"),
    ],
)
def test_nonsense_is_named_and_the_arms_do_not_move(world, view, answer, cause):
    planner = answering(plan=Mock(side_effect=[answer]))
    executor, before = ArmExecutor(LocalArms(world), world.cell), world.time
    outcome = fold(Task(), Mock(observe=lambda *_: view), planner, Mock(), executor)
    assert outcome.code in (ErrorCode.BAD_MODEL, ErrorCode.MOTION_REFUSED)
    assert cause in outcome.message
    assert world.time == before


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(changed((1, 0, 0), 0.5), "verified history"), (changed((..., 1, 7), 0), "the order")],
)
def test_a_refinement_may_change_neither_history_nor_order(view, answer, cause):
    with pytest.raises(FoldBackError, match=cause):
        answering(refine=lambda *_: answer).refine(Task(), view, Plan(ACTIONS, 3, 3))


def test_a_refinement_of_only_actions_does_not_start_the_fold_again(view):
    found = answering(refine=lambda *_: Plan(ACTIONS)).refine(Task(), view, Plan(ACTIONS, 5, 3))
    assert (found.cursor, found.verified) == (5, 3)


class Replay(ChunkAdapter):
    actions, size = ACTIONS, 9

    def predict_action_chunk(self, batch):
        self.batch = batch
        return self.actions[batch["frame_index"][0] :][: self.size].reshape(1, -1, 16)


def test_a_chunk_that_ends_in_a_grasp_is_extended_until_the_lift(view):
    actions = Replay(Cell(), None).plan(CHUNKS, view).actions
    np.testing.assert_array_equal(actions, ACTIONS[:18])


def test_a_fast_policy_is_thinned_but_for_its_grasps(view):
    fast = Replay(Cell(), None)
    fast.FPS, fast.size, fast.actions = 25, 200, made.hands(np.arange(1, 157) / 25)
    np.testing.assert_allclose(fast.plan(CHUNKS, view).actions, ACTIONS, atol=1e-9)
    fast.actions = fast.actions.copy()
    fast.actions[44:48, 0, 7] = 1
    actions = fast.plan(CHUNKS, view).actions
    np.testing.assert_array_equal(actions[actions[:, 0, 7].argmax()], fast.actions[44])


def test_a_retry_elsewhere_is_taken_and_else_the_old_one_runs_again(view):
    adapter, plan = Replay(Cell(), None), Plan(ACTIONS, 3, 3)
    pick = find_key_actions(ACTIONS, CHUNKS.method.windows)[0]
    failure = Failure(pick, (0,), (ACTIONS[pick.steps[0], :1, :2], np.zeros((0, 2))))
    assert adapter.repair(CHUNKS, view, plan, failure).plan is plan
    adapter.actions = ACTIONS.copy()
    adapter.actions[:, 0, 1] += 0.05
    retry = adapter.repair(CHUNKS, view, plan, failure).plan.actions
    assert retry[pick.steps[0], 0, 1] == pytest.approx(ACTIONS[pick.steps[0], 0, 1] + 0.05)


def test_a_policy_gets_the_image_as_lerobot_gives_it(world):
    adapter = Replay(Cell(), None)
    adapter.INGEST = IngestSettings(image=True)
    state = ArmExecutor(LocalArms(world), world.cell).state()
    seen = IngestCamera(world, world.cell).observe(adapter.ingest_settings(CHUNKS), state)
    adapter.plan(CHUNKS, seen)
    np.testing.assert_allclose(adapter.batch[IMAGE_KEY][0, 2], seen.image[..., 2] / 255, atol=1e-6)
    with pytest.raises(FoldBackError, match="needs an image"):
        adapter.plan(CHUNKS, replace(seen, image=None))


def test_a_history_has_each_frames_pose_and_the_view_nearest_to_it(view):
    adapter, later = Replay(Cell(), None), replace(view, points=view.points + 1)
    adapter.HISTORY, adapter.size = 3, 4
    plan = adapter.plan(CHUNKS, view)
    np.testing.assert_allclose(
        adapter.batch["observation.state"][0], [view.state.hands.ravel()] * 3
    )
    later = replace(later, state=replace(view.state, hands=ACTIONS[2]))
    adapter.size = 1
    adapter.refine(CHUNKS, later, replace(plan, cursor=3))
    states, clouds = (adapter.batch[f"observation.{key}"] for key in ("state", "point_cloud"))
    np.testing.assert_allclose(states, ACTIONS[None, :3].reshape(1, 3, 16), atol=1e-6)
    np.testing.assert_allclose(clouds[0], [view.points, later.points, later.points], atol=1e-6)


APART = """
import os, time
import numpy as np

class Policy:
    HISTORY = 2
    def __init__(self, model):
        print("loading")
        self.actions = np.load(model / "actions.npy")
    def predict_action_chunk(self, batch):
        assert batch["observation.state"].shape == (1, 2, 16)
        assert "PYTHONPATH" not in os.environ or "/ours" not in os.environ["PYTHONPATH"]
        {}
        return self.actions.reshape(1, -1, 16)
"""


def apart(folder, line="", **settings):
    np.save(folder / "actions.npy", ACTIONS)
    (folder / "policy.py").write_text(APART.format(line))
    settings = {"PYTHON": sys.executable, "POLICY": f"{folder}/policy.py:Policy"} | settings
    return CheckedPlanner(type("Apart", (ProcessAdapter,), settings)(Cell(), folder), "lab:Apart")


def test_a_policy_in_another_process_plans_and_is_loaded_once(view, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("PYTHONPATH", "/ours")
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    for _ in range(2):
        np.testing.assert_allclose(apart(tmp_path).plan(CHUNKS, view).actions, ACTIONS)
    assert capfd.readouterr() == ("", "loading\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 / 0", r"raised ZeroDivisionError: division by zero \(policy.py:13\)"),
        ("os._exit(3)", "lost the policy's process"),
        ("time.sleep(60)", "did not answer within 2 s"),
    ],
)
def test_another_process_that_fails_dies_or_hangs_ends_the_fold(view, tmp_path, line, cause):
    with pytest.raises(FoldBackError, match=cause) as raised:
        apart(tmp_path, line, ANSWER_TIMEOUT=2).plan(CHUNKS, view)
    assert raised.value.code == ErrorCode.BAD_MODEL


def test_a_missing_python_or_policy_is_named(tmp_path, monkeypatch):
    monkeypatch.delenv("LEROBOT_PYTHON", raising=False)
    with pytest.raises(FoldBackError, match="set LEROBOT_PYTHON"):
        LeRobotPlanner(Cell(), None)
    with pytest.raises(FoldBackError, match="no Python at '/no/python'"):
        apart(tmp_path, PYTHON="/no/python")
    with pytest.raises(FoldBackError, match=r"is no file\.py:Class"):
        apart(tmp_path, POLICY="absent.py:Policy")


def test_joint_angles_for_a_chunk_and_a_method_without_chunks_are_refused(view):
    adapter = Replay(Cell(), None)
    adapter.predict_action_chunk = lambda batch: np.zeros((1, 16, 14))
    with pytest.raises(FoldBackError, match=r"a chunk of shape \(1, 16, 14\)"):
        CheckedPlanner(adapter, "lab:Mine").plan(CHUNKS, view)
    with pytest.raises(FoldBackError, match="choose the method chunks"):
        adapter.ingest_settings(Task())
