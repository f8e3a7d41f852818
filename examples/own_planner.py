"""Measure a planner of your own in the simulated cell. It gets the monitor and rollback for free.

This one learns nothing: it halves a towel that lies square to the table, by its bounding box.
"""

from pathlib import Path

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.settings import IngestSettings, Method, Task
from foldback_core.types import (
    ARMS,
    GRIPPER,
    POSITION,
    QUATERNION,
    Actions,
    Array,
    Failure,
    Observation,
    Plan,
    Repair,
)
from foldback_sim.scene import Scene
from foldback_tools.trials.evaluation import evaluate

UP = np.array([0, 0, 1.0])


def stage(start: Array, picks: Array, places: Array) -> Actions:
    """From (2, 3) fingertips at `start`. An arm whose pick is its place waits there."""
    working = (picks != places).any(axis=1)
    up = working[:, None] * UP
    along = np.linspace(0, np.pi, 14)[:, None, None]
    carry = picks + (places - picks) * (1 - np.cos(along)) / 2 + 0.12 * np.sin(along) * up
    reach = [*np.linspace(start, picks + 0.08 * up, 10), *np.linspace(picks + 0.06 * up, picks, 3)]
    tips = np.array([*reach, *carry, *np.linspace(places, places + 0.1 * up, 5)])
    actions = np.zeros((len(tips), 2, 8))
    actions[..., POSITION] = tips
    for arm in ARMS:
        actions[:, arm, QUATERNION] = reaching_orientation(arm, tips[:, arm]).as_quat()
    actions[len(reach) : -5, working, GRIPPER] = 1
    return actions


def halve_twice(towel: Array, tips: Array, z: float) -> Actions:
    """For the towel's (N, 3) points, from (2, 3) fingertips, picking at the height `z`."""
    low, high = np.quantile(towel[:, :2], [0.005, 0.995], axis=0)
    (near, right), (far, left) = low + 0.015, high - 0.015
    corners = np.array([[far, left, z], [far, right, z]])
    first = stage(tips, corners, corners + np.array([near - far, 0, 0.02]))
    end, aside = np.array([(3 * near + far) / 4, left, z]), [0.5, -0.42, 0.12]
    other_end = end + np.array([0, right - left + 0.01, 0.03])
    second = stage(first[-1, :, POSITION], np.array([end, aside]), np.array([other_end, aside]))
    return np.concatenate([first, second])


class BoxPlanner:
    def __init__(self, cell: Cell, model: Path | None) -> None:
        self._floor = min(cell.floor_z) - 0.007

    def ingest_settings(self, task: Task) -> IngestSettings:
        return IngestSettings()

    def plan(self, task: Task, observation: Observation) -> Plan:
        tips = observation.state.hands[:, POSITION]
        return Plan(halve_twice(observation.garment_points, tips, self._floor))

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        return plan

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        """The arms have rolled back, and the cursor with them: the same plan tries again."""
        return Repair(plan, candidates=(), batches=0)

    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        raise bad_input("this planner cannot resume")


if __name__ == "__main__":
    result = evaluate(Scene(rotate=0, slip="one"), Method(), trials=2, planner=BoxPlanner)
    print(*(f"{key}: {result[key]}" for key in ("fs", "iou", "det", "rs")), sep="\n")
