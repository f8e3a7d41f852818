"""Fit the inspector's `LIMITS` to simulated tuning folds, and print them.

    python scripts/fit_verdict.py SAMPLES.jsonl --trials 600

It adds the folds that the file lacks, so a run can be stopped and taken up again.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import typer
from scipy.optimize import minimize

from foldback_core.events import Event
from foldback_core.settings import Task, method_named
from foldback_core.types import GARMENTS, Array, Observation
from foldback_garments.folds.expectation import Expectation
from foldback_garments.recognition.alignment import seen_edge
from foldback_garments.recognition.silhouette import Silhouette
from foldback_monitor.inspection.inspector import LIMITS
from foldback_monitor.inspection.misfit import Misfit, misfit
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.scoring.neat import judge_neatness
from foldback_tools.trials.trial import fold_in
from foldback_tools.trials.workers import run_all, use_one_thread

FIRST_SEED = 550_000
METHODS = ("foldback", "foldback", "mgp-long")
"""In turn. The default's folds are judged again once they are put aside."""
UNCLEAR = 0.25  # of a limit of `neat`; no camera could call a fold that near it
MOST_FAILED = 0.03  # of the neat folds
STEEPNESS = 6.0  # of the log-odds of being untidy, against the log of the share
PRIOR = 4.0  # the cost of each squared log of a limit's change


def sample(seed: int) -> dict[str, Any]:
    """One fold, with the misfit and the true share of `neat`'s limits at each verdict."""
    garment = GARMENTS[seed % len(GARMENTS)]
    method = METHODS[seed // len(GARMENTS) % len(METHODS)]
    world, verdicts = World(Scene(garment=garment, seed=seed)), []
    views: list[Observation] = []

    def note(event: Event) -> None:
        if event.observation:
            views[:] = [event.observation]
        if event.kind == "verdict" and (found := event.inspection) and len(found.flat):
            expected = Expectation(found.flat, found.creases, found.meant)
            seen = Silhouette.of(views[0])
            measures = misfit(expected, found.thickness, seen, seen_edge(seen, views[0]), views[0])
            truth = judge_neatness(world.garment, world.cloth.vertices).worst_share
            verdicts.append([*np.maximum(measures, 0), truth])

    task = Task(garment=garment, method=method_named(method), put_aside=method == "foldback")
    outcome = fold_in(world, task, observers=[note], paper_metrics=False).outcome
    return {"seed": seed, "method": method, "message": outcome.message, "verdicts": verdicts}


def shares(measures: Array, limits: Array) -> Array:
    return np.linalg.norm(measures / limits, axis=1)


def fit(measures: Array, untidy: Array) -> Array:
    """By logistic regression from the present limits, and then widened to pass the neat folds."""

    def loss(changes: Array) -> float:
        odds = STEEPNESS * np.log(shares(measures, np.exp(changes) * LIMITS))
        return np.logaddexp(0, np.where(untidy, -odds, odds)).sum() + PRIOR * changes @ changes

    limits = np.exp(minimize(loss, np.zeros(len(LIMITS))).x) * LIMITS
    return limits * max(np.quantile(shares(measures[~untidy], limits), 1 - MOST_FAILED), 1)


def main(samples: Path, trials: int = 600, workers: int | None = None) -> None:
    use_one_thread()
    with samples.open("a+") as file:
        file.seek(0)
        folds = [json.loads(line) for line in file]
        seeds = sorted(set(range(FIRST_SEED, FIRST_SEED + trials)) - {f["seed"] for f in folds})
        for fold in run_all(sample, seeds, workers) if seeds else ():
            folds.append(fold)
            print(json.dumps(fold), file=file, flush=True)
    rows = np.array([row for fold in folds for row in fold["verdicts"]])
    rows = rows[abs(rows[:, -1] - 1) > UNCLEAR]
    measures, untidy = rows[:, :-1], rows[:, -1] > 1
    for name, limits in (("present", np.array(LIMITS)), ("fitted", fit(measures, untidy))):
        failed = shares(measures, limits) >= 1
        print(f"{name}: {Misfit(*limits.round(4).tolist())}")
        print(f"  fails {failed[~untidy].sum()} of {(~untidy).sum()} neat folds")
        print(f"  passes {(~failed[untidy]).sum()} of {untidy.sum()} untidy folds")


if __name__ == "__main__":
    typer.run(main)
