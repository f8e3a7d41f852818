"""The comparisons' bookkeeping. Most trials here are made up; one is real."""

import json
import shutil
from pathlib import Path

import pytest

from foldback_core.errors import FoldBackError
from foldback_core.settings import Method
from foldback_core.types import GARMENTS
from foldback_sim.scene import Scene
from foldback_tools.trials.comparisons import run
from foldback_tools.trials.comparisons.figures import interval
from foldback_tools.trials.comparisons.records import Records
from foldback_tools.trials.comparisons.run import Selection, reproduce

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture
def ran(monkeypatch):
    """The trials that were run. Towels fail on odd seeds, and `no-recovery` on all."""
    trials = []

    def made_up(method, model, scene):
        trials.append((scene, method))
        success = method.name != "no-recovery" and (scene.garment != "towel" or scene.seed % 2 == 0)
        counts = {"judged_failed": 2, "caught": 1}
        stages = {"stages_completed": 1 + success, "stages_required": 2}
        return {"neat": success, "success": success, "iou": 0.9, "counts": counts, **stages}

    monkeypatch.setattr(run, "trial_result", made_up)
    return trials


def towels(count, *methods):
    return Selection(range(count), ["garments"], ["towel"], methods or ["foldback"])


def row(result, table, case, method="foldback"):
    return next(r for r in result["tables"][table] if (r["case"], r["method"]) == (case, method))


def test_wilsons_interval_matches_a_worked_value():
    assert interval(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)


def test_methods_meet_the_same_scenes_and_rows_that_are_alike_share_trials(ran, tmp_path):
    result = reproduce(towels(4, "foldback", "mgp-long"), tmp_path, 1)
    assert [scene for scene, _ in ran[::2]] == [scene for scene, _ in ran[1::2]]
    assert row(result, "ablations", "schedule", "every 12")["fs"] == 0.5
    assert result["monitor"]["monitor_caught"]["count"] == 8
    page = (tmp_path / "tables.md").read_text()
    assert (
        "| towel | foldback | 4 | 0.50 (0.15 to 0.85) |  | 0.50 | 0.75 | 0.90 |  | 0.93 |" in page
    )
    assert "| napkin | foldback | 0 | not run |" in page
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == [
        "ablations",
        "garments",
        "physics",
    ]


def test_a_method_is_compared_with_the_first_on_the_seeds_that_both_met(ran, tmp_path):
    reproduce(towels(20), tmp_path, 1)
    result = reproduce(towels(10, "no-recovery"), tmp_path, 1)
    paired = row(result, "garments", "towel", "no-recovery")["paired"]
    assert paired == {"pairs": 10, "won": 0, "lost": 5, "p": pytest.approx(2 / 2**5)}


def test_a_baseline_that_is_not_shipped_for_a_garment_is_marked_not_run(ran, tmp_path):
    result = reproduce(Selection(range(2), ["garments"], ["long-tshirt"], ["skil"]), tmp_path, 1)
    assert (ran, result["without_a_model"]) == ([], 2)
    assert "| long-tshirt | skil | 0 | not run |" in (tmp_path / "tables.md").read_text()


def test_the_mean_weighs_the_garments_equally(ran, tmp_path):
    reproduce(towels(20), tmp_path, 1)
    result = reproduce(Selection(range(2), ["garments"], methods=["foldback"]), tmp_path, 1)
    mean = row(result, "garments", "all six")
    assert (mean["trials"], mean["fs"]) == (2 * len(GARMENTS), pytest.approx(5.5 / 6))
    assert mean["paper_fs"] == pytest.approx(0.728, abs=0.001)


def test_a_killed_run_repeats_only_the_trial_that_it_was_writing(ran, tmp_path):
    reproduce(towels(3), tmp_path, 1)
    file = tmp_path / "trials.jsonl"
    file.write_bytes(file.read_bytes()[:-20])
    ran.clear()
    assert reproduce(towels(4), tmp_path, 1)["damaged_lines"] == 1
    assert [scene.seed for scene, _ in ran] == [2, 3]
    assert len(Records(file).results) == 4


def test_trials_by_other_weights_are_kept_but_not_counted(ran, tmp_path):
    shutil.copy(FIXTURES / "trials_v1.jsonl", file := tmp_path / "trials.jsonl")
    old = file.read_text()
    result = reproduce(towels(1), tmp_path, 1)
    assert (result["trials"], result["outdated"], result["damaged_lines"]) == (1, 1, 0)
    assert file.read_text().startswith(old)


def test_a_file_saved_on_windows_reads_the_same(ran, tmp_path):
    reproduce(towels(2), tmp_path, 1)
    file = tmp_path / "trials.jsonl"
    clean = Records(file).results
    file.write_text(file.read_text(), "utf-8-sig", newline="\r\n")
    assert Records(file).results == clean


@pytest.mark.parametrize("choice", ["tables", "cases", "methods"])
def test_an_unknown_choice_is_named_before_anything_is_written(choice, tmp_path):
    with pytest.raises(FoldBackError, match="'sock' here; choose from"):
        reproduce(Selection(range(1), **{choice: ["sock"]}), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_another_kind_of_file_is_refused_and_left_alone(tmp_path):
    (file := tmp_path / "trials.jsonl").write_text(text := json.dumps({"version": 2}))
    with pytest.raises(FoldBackError, match="not a version 1 file"):
        reproduce(towels(1), tmp_path)
    assert file.read_text() == text


def test_a_real_trial_is_stored_with_its_scene(tmp_path):
    reproduce(towels(1), tmp_path, 1)
    result = Records(tmp_path / "trials.jsonl").results[Scene(), Method()]
    assert result["counts"]["grasps"] >= 3
