"""DP3, SKIL and the paper's backbone: their training, and the shipped ones in the one fold loop."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from foldback_camera.ingest import ingest
from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.robot.motion import check_motion
from foldback_core.settings import IngestSettings, Task, method_named
from foldback_learn.dataset import Dataset, Episode
from foldback_policy.baselines import joint_training
from foldback_policy.baselines.chunks import HORIZON, chunk_at, features_of
from foldback_policy.model_files import load_policy
from foldback_policy.planner import LearnedPlanner
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.trials.trial import run_trial
from support.command import run
from support.lagging_arms import AT_HOME

DATA = Path(__file__).parents[2] / "fixtures" / "dataset_v1"
AS_TRAINED = Scene(rotate=0, size=(0.35, 0.55), camera="usual", faults=False)
WITH_IMAGES = IngestSettings(close_up=56)


@pytest.fixture(scope="module")
def world():
    return World(AS_TRAINED)


@pytest.fixture(scope="module")
def view(world):
    return ingest(world.capture(), world.cell, WITH_IMAGES, AT_HOME)


def test_a_chunk_decodes_to_its_steps_and_stops_where_the_fold_does():
    features = np.random.default_rng(0).normal(size=(30, 2, 7))
    assert np.allclose(features_of(chunk_at(features, 3)), features[3 : 3 + HORIZON])
    assert np.allclose(features_of(chunk_at(features, 25)), features[25:])
    assert len(features_of(chunk_at(features, 30))) == 0


def test_a_close_up_holds_the_whole_garment_and_needs_an_organised_cloud(world, view):
    positions = view.close_up[..., :2]
    for extreme in (np.nanmin, np.nanmax):
        wanted = extreme(view.garment_points[:, :2], axis=0)
        assert extreme(positions, axis=(0, 1)) == pytest.approx(wanted, abs=0.03)
    cloud = world.capture()
    flat = replace(cloud, points=cloud.points.reshape(-1, 3), colors=cloud.colors.reshape(-1, 3))
    with pytest.raises(FoldBackError, match="needs organised colour clouds"):
        ingest(flat, world.cell, WITH_IMAGES, AT_HOME)


@pytest.mark.parametrize("kind", ["dp3", "skil", "joint"])
def test_a_baseline_trains_and_loads(capfd, monkeypatch, tmp_path, view, kind):
    monkeypatch.setattr(joint_training, "_TOKENIZER_ROUNDS", 1)
    (episode,) = source = Dataset(DATA)
    data = Dataset.create(tmp_path / "data", source.info.model_copy(update={"ingest": WITH_IMAGES}))
    views = {s: replace(v, close_up=view.close_up) for s, v in episode.observations.items()}
    data.add("only", Episode(episode.actions, views))
    flags = "--policy", kind, "--preset", "tiny", "--only", "policy", "--steps", 50
    assert run(capfd, "train", data.folder, "--out", tmp_path, *flags).status == 0
    assert load_policy("towel", tmp_path, kind).info.provenance["steps"] == 50
    for table in (tmp_path / "curves").glob("*.csv"):
        losses = np.loadtxt(table, delimiter=",", skiprows=1)[:, 1]
        assert losses[-1] < losses[0]


@pytest.mark.parametrize("kind", ["dp3", "skil", "joint"])
def test_a_version_1_baseline_opens_whole(kind):
    assert load_policy("towel", DATA.with_name("baselines_v1"), kind).info.provenance["steps"] == 20


def test_skil_refuses_data_without_images(capfd, tmp_path):
    done = run(capfd, "train", DATA, "--policy", "skil", "--out", tmp_path)
    assert done.status == 2
    assert "demos --images" in done.err


def test_a_garment_without_that_baseline_is_refused_by_name(capfd):
    done = run(capfd, "fold", "--garment", "napkin", "--method", "skil", "--json")
    assert done.status == 2
    assert "no shipped skil policy for the garment 'napkin'" in done.err


@pytest.mark.parametrize("method", ["dp3", "skil"])
def test_a_diffusion_policy_adds_a_chunk_to_its_history(view, method):
    planner, task = LearnedPlanner(Cell()), Task(method=method_named(method))
    first = planner.plan(task, view)
    second = planner.refine(task, view, replace(first, cursor=2))
    assert (len(first.actions), len(second.actions)) == (HORIZON, 2 + HORIZON)
    assert np.array_equal(second.actions[:2], first.actions[:2])
    assert np.array_equal(planner.plan(task, view).actions, first.actions)


def test_a_policy_that_saw_no_carries_goes_by_the_view_before_one(view):
    planner, task = LearnedPlanner(Cell()), Task(method=method_named("dp3"))
    held = replace(plan := planner.plan(task, view), cursor=14)
    hands = plan.actions[13]
    state = replace(AT_HOME, hands=hands, joints=check_motion(plan.actions, AT_HOME, Cell())[13])
    views = (replace(view, state=state, points=view.points + rise) for rise in (0, 0.2))
    first, second = (planner.refine(task, each, held).actions for each in views)
    assert hands[:, 7].any() and np.array_equal(first, second)


def test_dp3_with_rollback_notices_a_slip_and_picks_again():
    scene = AS_TRAINED.model_copy(update={"slip": "one"})
    trial = run_trial(scene, Task(method=method_named("dp3-rollback")))
    told = [e["kind"] for e in trial.events if e["kind"] in ("judged", "rolled_back", "repaired")]
    assert told[:4] == ["judged", "rolled_back", "repaired", "judged"]


def test_the_papers_backbone_plans_both_arms_in_one_stream(view):
    plan = LearnedPlanner(Cell()).plan(Task(method=method_named("paper-backbone")), view)
    assert len(plan.actions) == 4 * plan.tokens.shape[1]
    assert np.array_equal(*plan.tokens)
