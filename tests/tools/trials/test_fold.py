"""Whole folds with the shipped models, through the command."""

import numpy as np
import pytest
from PIL import Image

from foldback_core.errors import ErrorCode
from foldback_core.settings import Task, method_named
from foldback_core.types import GRIPPER
from foldback_garments.folds.neatness import fitted
from foldback_sim.scene import Scene
from foldback_tools.trials.trial import run_trial
from support.command import run, run_apart

FOLD_KEYS = {"success", "stages_completed", "stages_required", "iou", "retries", "events"}
FOLD_KEYS |= {"neat", "fold_error", "protrusion", "height", "seconds"}
EVAL_KEYS = {
    "neat",
    "trials",
    "fs",
    "sc",
    "rs",
    "frs",
    "iou",
    "det",
    "pres",
    "grasps",
    "failed_grasps",
}
SLIP = "--slip", "one", "--faults", "off", "--rotate", 0, "--size", "0.35x0.55", "--json"


def test_a_slip_is_noticed_rolled_back_and_repaired_the_same_way_every_time(capfd, tmp_path):
    done = run(capfd, "fold", *SLIP, "--out", tmp_path)
    assert (done.status, done.json["neat"], done.json["retries"]) == (0, True, 1)
    told = [e["kind"] for e in done.json["events"] if e["kind"] not in ("observed", "moved")]
    assert told[4:8] == ["judged", "rolled_back", "repaired", "judged"]
    assert Image.open(done.json["animation"]).n_frames > 50
    assert Image.open(done.json["mask"]).getcolors()
    cloth = np.load(tmp_path / "cloth.npz")
    error = np.linalg.norm(fitted(cloth["final"][:, :2], cloth["ideal"]) - cloth["ideal"], axis=1)
    assert error.mean() == pytest.approx(done.json["fold_error"])
    assert cloth["triangles"].max() + 1 == len(cloth["flat"]) == len(error)
    assert run(capfd, "fold", *SLIP).json.items() <= done.json.items()


def test_without_recovery_the_same_slip_fails_the_fold(capfd):
    done = run(capfd, "fold", *SLIP, "--method", "no-recovery")
    assert (done.status, done.json["success"], done.json["neat"]) == (1, False, False)
    assert done.json.keys() >= FOLD_KEYS


@pytest.mark.parametrize("method", ["foldback", "foldback-paper"])
def test_history_never_changes_and_the_good_grasp_holds_through_a_real_recovery(method):
    # Unsteered, the paper's repair needs many draws to get clear of the failed pick.
    task = Task(method=method_named(method, {"batches": 15}))
    events = []
    trial = run_trial(
        Scene(seed=2, rotate=90, size=(0.35, 0.55), slip="one", faults=False),
        task,
        None,
        [events.append],
    )
    assert trial.outcome.code == ErrorCode.NONE and trial.outcome.retries >= 1
    plans = [event.plan for event in events if event.plan is not None]
    for plan in plans:
        whole_tokens = plan.verified // 4
        assert np.array_equal(plan.actions[: plan.verified], plans[-1].actions[: plan.verified])
        assert np.array_equal(plan.tokens[:, :whole_tokens], plans[-1].tokens[:, :whole_tokens])
    rollback = next(event for event in events if event.kind == "rolled_back")
    window = slice(rollback.failure.pick.start, rollback.failure.pick.stop)
    (failed,) = rollback.failure.arms
    assert not np.array_equal(
        plans[-1].actions[window, failed], rollback.plan.actions[window, failed]
    )
    after = next(e.observation for e in events[events.index(rollback) :] if e.observation)
    assert after.state.hands[:, GRIPPER].tolist() == [failed == 1, failed == 0]
    good = next(grasp for grasp in trial.world.grasps.log if grasp.arm != failed)
    assert good.holds_at([event for event in events if event.kind == "judged"][1].stamp)


def test_eval_gives_the_same_trials_on_any_number_of_cores():
    words = "eval", "--trials", 2, *SLIP
    results = [run_apart(*words, "--workers", n) for n in (1, 2)]
    assert results[0] == results[1]
    assert results[0].keys() >= EVAL_KEYS
    assert (results[0]["det"], results[0]["pres"], results[0]["failed_grasps"]) == (1, 1, 2)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--garment", "sock"), "unknown garment 'sock'"),
        (("--method", "magic"), "choose from foldback"),
        (("--size", "35x55"), "size"),
        (("--size", "big"), "not WxL"),
        (("--bending", "15"), "bending"),
        (("--friction", "0"), "friction"),
        (("--outline", "no-such.json"), "cannot read the outline file"),
        (("--rotate", "nan"), "rotate"),
        (("--seed", "-1"), "seed"),
        (("--slip", "three"), "'none', 'one' or 'two'"),
        (("--garment", "pants", "--start", "folded"), "'wrinkled' or 'crumpled'"),
        (("--set", "retires=2"), "retires"),
        (("--model", "no-such-folder"), "cannot use the model no-such-folder"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(capfd, flags, cause):
    done = run(capfd, "fold", *flags, "--json")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
    assert len(done.err.splitlines()) == 1
