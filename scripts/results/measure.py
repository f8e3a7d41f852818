"""Running the trials and the benchmark that are not yet on file."""

import json
import subprocess
import sys
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import method_named
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.scoring.neat import judge_neatness
from foldback_tools.trials.evaluation import result_of
from foldback_tools.trials.trial import fold_in
from foldback_tools.trials.workers import run_all

from .clear_clutter import world_with_clear_clutter
from .records import Record, Recorded, add_record
from .rows import ROWS

Outside = Mapping[str, Sequence[Path]]
"""The paths for each flag that needs outside data. Each round of garments takes the next."""
_COUNTS = ("caught", "judged_failed", "false_alarms", "judged_good")
_OBSTACLE_CODES = (ErrorCode.FOREIGN_OBJECT, ErrorCode.WORKSPACE_ENTERED)
_BENCH_DEADLINE = 3600.0  # s


@dataclass(frozen=True)
class Job:
    row: str
    seed: int
    outside: Outside

    def scene(self) -> Scene:
        row = ROWS[self.row]
        flags = row.flags_of(self.seed)
        turn = (self.seed - row.first_seed) // len(row.garments)
        for name in row.needs:
            flags[name] = str(self.outside[name][turn % len(self.outside[name])])
        if flags.get("fold", "").endswith(".yaml"):
            flags["fold"] = str(Path(__file__).with_name(flags["fold"]))
        own = {name: value for name, value in flags.items() if name in Scene.model_fields}
        return Scene.parse(own | {"seed": self.seed}, f"the row {self.row}")


def missing_jobs(
    names: Sequence[str], trials: int | None, recorded: Recorded, outside: Outside
) -> list[Job]:
    """In an order that leaves every row with the same share of its trials, if it is cut short."""
    shares = []
    for name in names:
        row, done = ROWS[name], {record.seed for record in recorded.trials[name]}
        count = row.trials if trials is None else trials
        for index in range(count):
            if (seed := row.first_seed + index) not in done:
                shares.append((index / count, Job(name, seed, outside)))
    return [job for _, job in sorted(shares, key=lambda each: each[0])]


def _fold(job: Job) -> dict[str, Any]:
    row, scene, start = ROWS[job.row], job.scene(), time.process_time()
    method = method_named(row.flags.get("method", "foldback"))
    task = scene.task(method, row.flags.get("put_aside", False))
    things = row.flags.get("clear_clutter")
    world = world_with_clear_clutter(scene, task, things) if things else World(scene)
    trial = fold_in(world, task, paper_metrics=row.paper_metrics)
    result, outcome = result_of(trial), trial.outcome
    worst = judge_neatness(trial.world.garment, trial.world.cloth.vertices, scene).worst_share
    return result | {
        "worst_share": round(worst, 3) if outcome.ran_to_its_end else None,
        "blamed_obstacle": outcome.code in _OBSTACLE_CODES or "obstacle" in outcome.message,
        "folded_size": [round(side, 4) for side in result["folded_size"]],
        "seconds": round(result["seconds"], 1),
        "cpu_seconds": round(time.process_time() - start, 1),
        "counts": {name: count for name, count in result["counts"].items() if name in _COUNTS},
    }


def _result(job: Job) -> dict[str, Any]:
    """A crash counts as a fold that failed, or it would end every run at the same seed."""
    try:
        return _fold(job)
    except FoldBackError:
        raise
    except Exception:
        print(f"{job.row}, seed {job.seed}: {traceback.format_exc()}", file=sys.stderr)
        return {"seed": job.seed, "error_code": ErrorCode.INTERNAL.name}


def run_jobs(root: Path, commit: str, jobs: Sequence[Job], workers: int | None) -> None:
    results = tqdm(run_all(_result, jobs, workers), "trials", len(jobs))
    for job, result in zip(jobs, results, strict=True):
        flags = ROWS[job.row].flags_of(job.seed)
        add_record(root, job.row, Record(commit=commit, flags=flags, **result))


def bench_figures() -> dict[str, Any]:
    """Those of `foldback bench`, in a new process so that its peak memory is its own."""
    command = [sys.executable, "-m", "foldback_tools", "bench", "--cpu-time", "--json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=_BENCH_DEADLINE)
    if done.returncode:
        raise FoldBackError(ErrorCode.INTERNAL, f"`bench` ended with the status {done.returncode}")
    return dict(json.loads(done.stdout))
