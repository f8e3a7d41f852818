"""The policy node around a scripted planner. Some garments make it misbehave."""

import time

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import IngestSettings
from foldback_core.types import Candidate, Plan, Repair
from foldback_policy.ros.node import PolicyNode
from foldback_ros.nodes.running import run_node
from support.lagging_arms import hands, path


def one_stage():
    def both(x, height, closed):
        return hands((x, 0.2, TABLE_Z + height), (x, -0.2, TABLE_Z + height), (closed, closed))

    stops = [
        (0.7, 0.1, 0),
        (0.7, 0, 1),
        (0.7, 0.1, 1),
        (0.6, 0.1, 1),
        (0.6, 0.02, 0),
        (0.6, 0.1, 0),
    ]
    return path(*(both(*stop) for stop in stops))


class ScriptedPlanner:
    def __init__(self, cell, model):
        if model:
            raise FoldBackError(ErrorCode.BAD_MODEL, f"{model} is damaged")

    def ingest_settings(self, task):
        if task.garment == "sock":
            raise FoldBackError(ErrorCode.UNKNOWN_GARMENT, "no model for a sock")
        return IngestSettings()

    def plan(self, task, observation):
        if task.garment == "endless":
            time.sleep(3600)
        if task.garment == "slow":
            print("thinking", flush=True)
            time.sleep(2)
        if task.garment == "buggy":
            raise ZeroDivisionError("a bug")
        return Plan(np.concatenate([one_stage()] * (2 if task.garment == "twice" else 1)))

    def resume(self, task, observation, plan, before):
        return plan

    def refine(self, task, observation, plan):
        return plan

    def repair(self, task, observation, plan, failure):
        return Repair(plan, (Candidate(np.zeros((2, 3)), 1.0, "chosen"),), 1)


if __name__ == "__main__":
    run_node(lambda: PolicyNode(ScriptedPlanner))
