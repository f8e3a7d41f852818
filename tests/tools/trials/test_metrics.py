import numpy as np

from foldback_sim.cell.grasps import Grasp
from foldback_tools.trials.metrics import summarize, tally

HERE = np.zeros(3)


def judged(time, **verdicts):
    rows = [{"arm": arm, "verified": verified} for arm, verified in verdicts.items()]
    return {"kind": "judged", "time": time, "stage": 1, "verdicts": rows}


def metrics(good_grasp_ends, stages_done):
    grasps = [
        Grasp(0, 1.0, HERE, ended=good_grasp_ends),
        Grasp(1, 1.0, HERE, "injected", ended=1.5),
        Grasp(1, 4.0, HERE, ended=9.0),
    ]
    events = [
        judged(2.0, left=True, right=False),
        {"kind": "rolled_back", "time": 3.0, "stage": 1},
        judged(5.0, right=True),
        {"kind": "finished", "time": 10.0, "stage": 2},
    ]
    trial = {"success": all(stages_done), "stages_completed": sum(stages_done), "iou": 0.9}
    return summarize([trial | {"stages_required": 2, "counts": tally(grasps, events, stages_done)}])


def test_a_recovered_slip():
    found = metrics(9.0, [True, False])
    assert [found[key] for key in ("fs", "sc", "rs", "frs", "det", "pres")] == [0, 0.5, 1, 1, 1, 1]
    assert (found["grasps"], found["failed_grasps"], found["first_grasp_failure"]) == (3, 1, 0.5)
    assert (found["monitor_caught"], found["monitor_false_alarms"]) == (1, 0)


def test_truth_overrules_the_monitor():
    found = metrics(3.0, [False, False])
    assert (found["rs"], found["pres"]) == (0, 0)


def test_a_drop_after_the_last_verdict_is_undetected_but_no_wrong_verdict():
    events = [judged(2.0, left=True), {"kind": "finished", "time": 10.0, "stage": 1}]
    late, early = (tally([Grasp(0, 1.0, HERE, "injected", t)], events, [False]) for t in (3.0, 1.5))
    assert (late["injected"], late["judged_good"], early["judged_failed"]) == (1, 1, 1)
    assert late.keys().isdisjoint({"detected", "judged_failed"})


def test_a_rate_of_nothing_is_none():
    trial = {"success": True, "stages_completed": 2, "stages_required": 2, "iou": 1, "counts": {}}
    assert summarize([trial])["det"] is None


def test_recoveries_are_counted_without_the_papers_metrics_and_their_rates_are_none():
    found = metrics(9.0, [])
    assert (found["recoveries"], found["rs"], found["frs"]) == (1, None, None)
