"""The example of an outside planner."""

import runpy
from pathlib import Path

from foldback_core.settings import Method
from foldback_sim.scene import Scene
from foldback_tools.trials.evaluation import evaluate


def test_an_outside_planner_recovers_from_a_slip():
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/own_planner.py"))
    scene = Scene(rotate=0, slip="one", faults=False)
    result = evaluate(scene, Method(), trials=1, planner=example["BoxPlanner"])
    assert (result["fs"], result["det"], result["rs"]) == (1, 1, 1)
