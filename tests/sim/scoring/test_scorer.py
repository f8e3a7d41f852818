import pytest

from foldback_sim.scoring.scorer import score
from support.simulated_views import Bench


def test_stages_count_as_the_cloth_completes_them():
    bench = Bench(seed=3, rotate=0, size=(0.35, 0.55))
    scores = [score(bench.world)]
    for actions in bench.stages():
        bench.executor.execute(actions)
        scores.append(score(bench.world))
    assert [(s.stages_completed, s.success) for s in scores] == [(0, False), (1, False), (2, True)]
    assert [s.neat for s in scores] == [False, False, True]
    assert [s.iou for s in scores[:2]] == pytest.approx([0.25, 0.5], abs=0.06)


def test_a_slip_that_nobody_repairs_fails_the_fold():
    bench = Bench(seed=1, rotate=0, size=(0.35, 0.55), slip="one")
    bench.executor.execute(next(bench.stages()))
    assert sorted(str(grasp.failure) for grasp in bench.world.grasps.log) == ["None", "injected"]
    assert score(bench.world).stages_completed == 0


def test_neat_is_judged_wherever_the_fold_lies_and_the_papers_metrics_are_not():
    bench = Bench(seed=1, rotate=0, size=(0.35, 0.55))
    for actions in bench.stages():
        bench.executor.execute(actions)
    bench.world.cloth.vertices[:, 0] += 0.05
    result = score(bench.world)
    assert (result.neat, result.iou < 0.7) == (True, True)
