"""Learning from logged folds. Their creases are drawn by geometry, but for one simulated fold."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from foldback_camera.ingest import IngestCamera
from foldback_core.formats.fold_log import FoldLog, read_log
from foldback_core.settings import Task
from foldback_executor.executor import ArmExecutor
from foldback_learn.model_files import save_model
from foldback_monitor.logged_lifts import logged_lift, verified_by
from foldback_monitor.monitor import SHIPPED as MONITOR
from foldback_monitor.monitor import read_monitor
from foldback_policy.inference.token_planner import TokenPlanner
from foldback_policy.model_files import SHIPPED, read_policy
from foldback_policy.network.staged.template import CLOSES, OPENS
from foldback_policy.training.hindsight import overshoots_in
from foldback_sim.cell.grasps import FaultRates
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.logs.report_page import render_report
from foldback_tools.trials.trial import fold_in
from support.command import run
from support.creased_folds import write_fold

FIXTURES = Path(__file__).parents[2] / "fixtures"


def logs(folder, misses, count=20, **grasps):
    for index in range(count):
        write_fold(folder / f"{index}.jsonl", misses, yaw=1 + index / 20, **grasps)
    return folder


def learn(capfd, folder, *words):
    return run(capfd, "learn", folder, "--out", folder.parent / "model", "--json", *words)


@pytest.mark.parametrize("misses", [(0, 0), (0.03, 0.03), (-0.02, -0.02), (0.03, 0)])
def test_a_crease_tells_how_far_each_hand_overshot(misses, tmp_path):
    log = read_log(write_fold(tmp_path / "fold.jsonl", misses, yaw=0.7))
    assert overshoots_in(log)[0] == pytest.approx(misses, abs=0.008)


def test_what_a_plan_allowed_for_is_added_to_what_is_left(tmp_path):
    log = read_log(write_fold(tmp_path / "fold.jsonl", (0.01, 0), allowed=(0.02, -0.02)))
    assert overshoots_in(log)[0] == pytest.approx((0.03, -0.02), abs=0.008)


def test_a_stored_log_still_teaches():
    """It was drawn with overshoots of 30 and 10 mm, by a plan that allowed for 5 more."""
    log = read_log(FIXTURES / "fold_v1_with_views.jsonl")
    assert overshoots_in(log)[0] == pytest.approx((0.035, 0.015), abs=0.008)
    assert all(logged_lift(grasp, True) for grasp in log.grasps)


def test_a_pick_and_its_place_share_the_allowance_for_an_overshoot():
    world, policy = World(Scene(size=(0.35, 0.5), faults=False)), read_policy(SHIPPED)
    view = IngestCamera(world, world.cell).observe(
        policy.info.ingest, ArmExecutor(LocalArms(world), world.cell).begin()
    )
    frame = next(policy.frames(view, Task()))
    tokens = TokenPlanner(world.cell, policy).plan(Task(), view).tokens[None]
    models = (
        policy.conditioned(replace(frame, overshoots=each), view, view.state.hands, 0)
        for each in ((0, 0), (0.04, 0.01))
    )
    plain, allowing = (model.decode(tokens)[0][[CLOSES, OPENS], :, :2] for model in models)
    picks, places = (allowing - plain) @ frame.creases_from(0)[0, 1]
    assert picks == pytest.approx((0.011, 0.005), abs=0.002)
    assert picks + places == pytest.approx((0.04, 0.01), abs=0.003)


def test_a_faulty_hand_is_corrected_once_and_all_else_is_kept(tmp_path, capfd):
    done = learn(capfd, folder := logs(tmp_path / "logs", (0.04, 0.01)))
    assert (done.status, done.json["held_out"], done.json["monitor"]["offered"]) == (0, 5, False)
    old, new = read_policy(SHIPPED), read_policy(model := tmp_path / "model")
    assert new.info.garments == old.info.garments
    assert (model / "policy.safetensors").read_bytes() == (
        SHIPPED / "policy.safetensors"
    ).read_bytes()
    assert new.info.overshoots == pytest.approx((0.04, 0.01), abs=0.008)

    again = run(capfd, "learn", folder, "--model", model, "--out", tmp_path / "again")
    assert (again.status, (tmp_path / "again").exists()) == (1, False)
    assert "no clear gain" in again.out


def test_a_few_folds_are_not_enough_to_change_the_policy(tmp_path, capfd):
    done = learn(capfd, logs(tmp_path / "logs", (0.04, 0.04), count=4))
    assert (done.status, done.json["model"]) == (1, None)
    assert "about 20 folds" in done.json["policy"]["reason"]
    assert [path.name for path in tmp_path.iterdir()] == ["logs"]


def test_corrected_grasps_mend_a_monitor_that_passes_empty_hands(tmp_path, capfd):
    info, classifier = read_monitor(MONITOR)
    classifier.head[-1].weight.zero_()
    classifier.head[-1].bias.fill_(0.5)
    save_model(blind := shutil.copytree(SHIPPED, tmp_path / "blind"), info, classifier)
    folder = logs(tmp_path / "logs", (0, 0), count=4, held=(True, False))
    (folder / "corrections.yaml").write_text(
        "".join(f"{i}.jsonl: {{grasps: {{2: empty}}}}\n" for i in range(4))
    )
    done = learn(capfd, folder, "--model", blind)
    assert (done.json["monitor"]["mistakes_before"], done.json["monitor"]["mistakes_after"]) == (
        1,
        0,
    )
    log = read_log(write_fold(tmp_path / "new.jsonl", (0, 0), held=(False, True)))
    lifts = [logged_lift(grasp, True) for grasp in log.grasps]
    assert verified_by(tmp_path / "model", lifts).tolist() == [False, True]
    assert read_policy(tmp_path / "model").info == read_policy(SHIPPED).info
    assert 'Grasp 2, <b class="verified">right' in render_report(log, "a fold")


def test_logs_that_teach_nothing_are_named(tmp_path, capfd):
    folder = logs(tmp_path / "logs", (0, 0), count=4, real=True)
    write_fold(folder / "simulated.jsonl", (0, 0))
    shutil.copy(FIXTURES / "fold_v1.jsonl", folder / "old.jsonl")
    (folder / "notes.jsonl").write_text("{}")
    (folder / "corrections.yaml").write_text("0.jsonl: {skip: true}")
    (file := folder / "1.jsonl").write_text(file.read_text().replace('"points":"', '"points":"!'))
    done = learn(capfd, folder)
    reasons = {each["log"].removesuffix(".jsonl"): each["reason"] for each in done.json["skipped"]}
    words = {"0": "skips", "1": "damaged", "old": "older", "notes": "not a", "simulated": "real"}
    assert (done.json["folds"], set(reasons)) == (2, set(words))
    assert all(word in reasons[name] for name, word in words.items())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9.jsonl: {skip: true}", "'9.jsonl', which is no log"),
        ("0.jsonl: {grasps: {3: held}}", "grasp 3 of 0.jsonl, which has 2"),
        ("0.jsonl: {grasps: {1: dropped}}", "'held' or 'empty'"),
        ("- 0.jsonl", "must be like"),
        ("0.jsonl: {skip: true}", "no log in"),
    ],
)
def test_a_bad_correction_is_refused_in_one_line(text, cause, tmp_path, capfd):
    ((folder := logs(tmp_path / "logs", (0, 0), count=1)) / "corrections.yaml").write_text(text)
    done = learn(capfd, folder)
    assert done.status == 2
    assert cause in done.err.splitlines()[-1]


def test_a_model_is_never_overwritten(tmp_path, capfd):
    shutil.copytree(MONITOR, tmp_path / "model")
    done = learn(capfd, tmp_path / "logs")
    assert (done.status, "exists already" in done.err) == (2, True)


def test_a_simulated_fold_shows_its_fault_and_the_lifts_that_were_judged(tmp_path):
    world = World(Scene(garment="napkin", faults=False), FaultRates(grip_depth=0.02))
    file, task = tmp_path / "fold.jsonl", Task(garment="napkin")
    fold_in(world, task, observers=[FoldLog(file, task)], paper_metrics=False)
    log = read_log(file, brief=True)
    assert np.nanmean(overshoots_in(log)) > 0.015
    lifts = [logged_lift(grasp, grasp.verified) for grasp in log.grasps]
    assert verified_by(MONITOR, lifts).tolist() == [grasp.verified for grasp in log.grasps]
