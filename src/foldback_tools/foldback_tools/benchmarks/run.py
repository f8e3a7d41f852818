"""Every benchmark in turn."""

import resource
from collections.abc import Iterator

from foldback_policy.model_files import load_policy
from foldback_sim.scene import Scene
from foldback_tools.benchmarks.cloth import cloth_figures
from foldback_tools.benchmarks.clouds import HD_WIDTH, ingest_figures
from foldback_tools.benchmarks.folds import fold_figures, thinking_share, timed_fold
from foldback_tools.benchmarks.growth import growth_figures
from foldback_tools.benchmarks.jitter import jitter_figures
from foldback_tools.benchmarks.planning import planner_jobs, planning_figures
from foldback_tools.benchmarks.timing import Figures, Timer

_SCENES = (
    Scene(garment="towel", seed=500_000, slip="one", faults=False),
    Scene(garment="towel", seed=500_001, slip="two", faults=False),
    Scene(garment="tshirt", seed=500_000, slip="one", faults=False),
)


def measure(timer: Timer) -> Iterator[Figures]:
    """Each group of figures, as soon as it is known."""
    towel = _SCENES[0]
    timed_fold(towel, timer.clock)  # Compiles, and fills caches.
    folds = [timed_fold(scene, timer.clock) for scene in _SCENES]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    yield fold_figures(folds) | {"peak_memory_mb": peak}
    yield {"thinking_share_720p": thinking_share([timed_fold(towel, timer.clock, HD_WIDTH)])}
    yield planning_figures(folds, timer)
    yield ingest_figures(towel, load_policy(towel.garment).info.ingest, timer)
    yield cloth_figures(timer)
    yield jitter_figures(planner_jobs(folds[0])["repair"])
    yield growth_figures(folds[0], timer)
