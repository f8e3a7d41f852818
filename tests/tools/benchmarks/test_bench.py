import itertools

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from foldback_core.errors import FoldBackError
from foldback_policy.baselines.diffusion import DiffusionShape
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.benchmarks import clouds, cold_starts, growth, planning
from foldback_tools.benchmarks.folds import fold_figures, timed_fold
from foldback_tools.benchmarks.timing import Timer
from foldback_tools.cli import app

SLIP = Scene(seed=500_000, slip="one", faults=False)


def test_jobs_take_turns_and_the_first_round_does_not_count():
    now, order = [0.0], []

    def job(name, *durations):
        left = iter(durations)

        def run():
            order.append(name)
            now[0] += next(left)

        return run

    timer = Timer(3, lambda: now[0])
    assert timer({"a": job("a", 99, 1, 2, 50), "b": job("b", 99, 7, 5, 6)}) == {"a": 2, "b": 6}
    assert "".join(order) == "abababab"


@pytest.fixture(scope="module")
def fold():
    """On a clock by which each plan or repair takes a second, and the simulator far longer."""
    now = [0.0]

    def charging(function, seconds):
        def charged(*arguments):
            now[0] += seconds
            return function(*arguments)

        return charged

    with pytest.MonkeyPatch.context() as patch:
        for owner, name, seconds in (
            (planning.LearnedPlanner, "plan", 1),
            (planning.LearnedPlanner, "repair", 1),
            (World, "advance", 100),
            (World, "grab", 1000),
        ):
            patch.setattr(owner, name, charging(getattr(owner, name), seconds))
        return timed_fold(SLIP, lambda: now[0])


def test_thinking_is_the_softwares_time_and_not_the_simulators(fold):
    assert (fold.thinking, len(fold.repairs)) == (2, 1)
    figures = fold_figures([fold])
    assert figures["thinking_share"] == pytest.approx(2 / (fold.simulated + 2))
    assert figures["towel_folds_per_hour"] == pytest.approx(3600 / (fold.simulated + 2))
    assert 0.02 < figures["camera_wait_share"] < 0.2


def test_the_timed_repairs_draw_eight_candidates_and_one(fold):
    jobs = planning.planner_jobs(fold)
    eight, one = (len(jobs[kind][0]().candidates) for kind in ("repair", "repair_1"))
    assert 1 == one < eight <= 8, "those that are drawn alike count once"


def test_ratios_put_the_other_side_over_ours(fold, monkeypatch):
    monkeypatch.setattr(planning, "_DP3_SHAPES", {"dp3": DiffusionShape()})
    ticks = (n**2 for n in itertools.count())  # Each job takes longer than the one before.
    figures = planning.planning_figures([fold], Timer(1, lambda: next(ticks)))
    assert figures["refine_vs_dp3"] < figures["repair_vs_dp3"] < 1


def test_equal_coverage_credits_a_sample_only_for_how_evenly_it_lies():
    points = np.random.default_rng(0).random((20_000, 3), np.float32) * np.float32([1, 1, 0])
    ticks = (np.arange(20) + 0.5) / 20
    even = np.array([(x, y, 0) for x in ticks for y in ticks])
    assert clouds.count_for_equal_coverage(points, even) > 350
    assert clouds.count_for_equal_coverage(points, points[:400]) < 200


def test_memory_is_counted_for_arrays_and_tensors():
    def job():
        for _ in range(3):
            torch.zeros(10**6, dtype=torch.uint8)
            np.ones(2 * 10**6, np.uint8)

    assert growth._peak_bytes(job) == pytest.approx(3e6, rel=0.05)


def test_the_longer_plan_that_is_decoded_has_ten_times_the_steps(fold):
    usual, long = (growth._decoding(fold, times)()[0] for times in (1, 10))
    assert len(long) == 10 * len(usual)


def test_cpu_time_on_several_threads_is_refused():
    result = CliRunner().invoke(app, ["bench", "--cpu-time", "--threads", "2"])
    assert isinstance(result.exception, FoldBackError)
    assert "--threads 1" in result.exception.message


def test_a_cold_start_counts_the_new_process_and_a_command_that_fails_is_not_timed(tmp_path):
    timer = Timer(1, cold_starts.children_cpu_time)
    assert cold_starts.timed_commands({"help": ["--help"]}, tmp_path, timer)["cold_help_s"] > 0.05
    with pytest.raises(FoldBackError, match=r"cannot time `report absent`: .*cannot read the log"):
        cold_starts.timed_commands({"report": ["report", "absent"]}, tmp_path, timer)
