"""Measure what `foldback learn` wins back in a cell whose grasps hold the cloth too far in.

It logs folds in that cell, and learns from them. Then the same fresh seeds are folded three times:
in a sound cell, in the faulty one, and there with the learned model. The six categories take turns.
"""

from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import typer
from tqdm import tqdm

from foldback_core.formats.fold_log import FoldLog
from foldback_core.settings import Method
from foldback_core.types import GARMENTS
from foldback_sim.cell.grasps import FaultRates
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.commands import options
from foldback_tools.training.on_the_job import learn_from
from foldback_tools.trials.comparisons.figures import sign_test
from foldback_tools.trials.evaluation import result_of
from foldback_tools.trials.trial import fold_in
from foldback_tools.trials.workers import run_all

_TO_FRESH_SEEDS = 1000


def _fold(depth: float, model: Path | None, logs: Path, seed: int) -> dict[str, Any]:
    scene = Scene(garment=GARMENTS[seed % len(GARMENTS)], seed=seed)
    world, task = World(scene, FaultRates(grip_depth=depth)), scene.task(Method())
    log = FoldLog(logs / f"{seed}.jsonl", task, simulated=True)
    return result_of(fold_in(world, task, model, [log], paper_metrics=False))


def main(
    out: Annotated[Path, typer.Argument(help="A new folder, for the logs and the model.")],
    depth: Annotated[float, typer.Option(min=0, max=0.05, help="The fault, m.")] = 0.015,
    folds: Annotated[int, typer.Option(min=1, max=1000, help="To learn from.")] = 40,
    trials: Annotated[int, typer.Option(min=1, help="Fresh seeds.")] = 48,
    seed: Annotated[int, typer.Option(min=0, help="The first to learn from.")] = 690_000,
    workers: options.Workers = None,
) -> None:
    def run(name: str, seeds: range, fault: float, model: Path | None = None) -> list[Any]:
        work = partial(_fold, fault, model, out / name)
        return list(tqdm(run_all(work, seeds, workers), name, len(seeds)))

    run("learning", range(seed, seed + folds), depth)
    learned = learn_from(out / "learning", model := out / "model")
    options.emit(learned, as_json=True)
    fresh, neat = range(first := seed + _TO_FRESH_SEEDS, first + trials), {}
    cells = {"sound": (0.0, None), "faulty": (depth, None)}
    for name, cell in (cells | ({"learned": (depth, model)} if learned["model"] else {})).items():
        results = run(name, fresh, *cell)
        neat[name] = [result["neat"] for result in results]
        error = 1000 * median(result["fold_error"] for result in results)
        typer.echo(f"{name}: {sum(neat[name])} of {trials} neat, median error {error:.1f} mm")
    if "learned" in neat:
        typer.echo(f"learned against faulty: {sign_test(neat['learned'], neat['faulty'])}")


if __name__ == "__main__":
    typer.run(main)
