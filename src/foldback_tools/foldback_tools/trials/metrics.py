"""The paper's metrics, from a trial's events and the simulator's truth about each grasp."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from foldback_core.types import ARM_NAMES, ARMS
from foldback_sim.cell.grasps import Grasp

Events = Sequence[Mapping[str, Any]]


def _latest(grasps: Sequence[Grasp], arm: int, time: float) -> Grasp | None:
    return next((g for g in reversed(grasps) if g.arm == arm and g.time <= time), None)


def _count_grasps(grasps: Sequence[Grasp], events: Events) -> Counter[str]:
    counts: Counter[str] = Counter()
    rejected: dict[int, bool] = {}
    judged_at: dict[int, float] = {}
    for event in events:
        for verdict in event.get("verdicts", ()):
            if grasp := _latest(grasps, ARM_NAMES.index(verdict["arm"]), event["time"]):
                rejected[id(grasp)], judged_at[id(grasp)] = not verdict["verified"], event["time"]
    retrying = dict.fromkeys(ARMS, False)
    for grasp in grasps:
        failed, alarm = grasp.failure is not None, rejected.get(id(grasp), False)
        injected, judged = grasp.failure == "injected", id(grasp) in rejected
        # A drop after the last verdict does not make that verdict wrong.
        empty = judged and failed and not grasp.holds_at(judged_at[id(grasp)])
        counts.update(
            grasps=1,
            failed_grasps=failed,
            first_grasps=not retrying[grasp.arm],
            failed_first_grasps=failed and not retrying[grasp.arm],
            injected=injected,
            detected=injected and alarm,
            judged_failed=empty,
            caught=empty and alarm,
            judged_good=judged and not empty,
            false_alarms=alarm and not empty,
        )
        retrying[grasp.arm] = alarm
    return counts


def _count_preserved(grasps: Sequence[Grasp], events: Events) -> Counter[str]:
    """One-arm failures, and those in which the other grasp held until recovery or the end."""
    counts: Counter[str] = Counter()
    judged = [event for event in events if event["kind"] == "judged" and event["stage"]]
    end = next((event for event in events if event["kind"] == "parking"), events[-1])
    for index, event in enumerate(judged):
        good = [verdict["arm"] for verdict in event["verdicts"] if verdict["verified"]]
        if len(event["verdicts"]) == 2 and len(good) == 1:
            later = (e for e in judged[index + 1 :] if all(v["verified"] for v in e["verdicts"]))
            grasp = _latest(grasps, ARM_NAMES.index(good[0]), event["time"])
            held = grasp is not None and grasp.holds_at(next(later, end)["time"])
            counts.update(one_arm_failures=1, preserved=held)
    return counts


def _count_recoveries(events: Events, stages_done: Sequence[bool]) -> Counter[str]:
    counts: Counter[str] = Counter()
    failures = Counter(event["stage"] for event in events if event["kind"] == "rolled_back")
    if not stages_done:
        return Counter(recoveries=len(failures), unscored_recoveries=len(failures))
    for stage, failed_attempts in failures.items():
        done = stage <= len(stages_done) and stages_done[stage - 1]
        counts.update(recoveries=1, recovered=done, recovered_at_once=done and failed_attempts == 1)
    return counts


def tally(grasps: Sequence[Grasp], events: Events, stages_done: Sequence[bool]) -> dict[str, int]:
    """The counts of one trial. `stages_done` is the scorer's word on each stage, if any."""
    counts = _count_grasps(grasps, events) + _count_preserved(grasps, events)
    return dict(counts + _count_recoveries(events, stages_done))


def summarize(trials: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Pool trials' results. A rate with nothing beneath it is None."""
    totals: Counter[str] = Counter()
    for trial in trials:
        totals.update(trial["counts"])
        for key in ("neat", "success", "stages_completed", "stages_required", "iou"):
            if trial.get(key) is not None:
                totals.update({key: trial[key], f"with_{key}": 1})
    totals["scored_recoveries"] = totals["recoveries"] - totals["unscored_recoveries"]
    rates = {
        "neat": ("neat", "with_neat"),
        "fs": ("success", "with_success"),
        "sc": ("stages_completed", "stages_required"),
        "rs": ("recovered", "scored_recoveries"),
        "frs": ("recovered_at_once", "scored_recoveries"),
        "iou": ("iou", "with_iou"),
        "det": ("detected", "injected"),
        "pres": ("preserved", "one_arm_failures"),
        "first_grasp_failure": ("failed_first_grasps", "first_grasps"),
        "monitor_caught": ("caught", "judged_failed"),
        "monitor_false_alarms": ("false_alarms", "judged_good"),
    }
    counted = ("grasps", "failed_grasps", "recoveries", "judged_failed", "judged_good")
    return {
        "trials": len(trials),
        **{name: totals[a] / totals[b] if totals[b] else None for name, (a, b) in rates.items()},
        **{name: int(totals[name]) for name in counted},
    }
