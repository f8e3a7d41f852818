"""How long commands take as a user meets them: in a new process, with the kernels compiled."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trimesh

from foldback_camera.cropping import to_base
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import save_cell
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.benchmarks.timing import Figures, Timer

_SCENE = Scene(garment="towel", seed=500_000, faults=False)
_WIDTHS = {"360p": 640, "720p": 1280}
_DEADLINE = 600.0
"""For one command, which may have kernels to compile, s."""


def children_cpu_time() -> float:
    """Of the processes that this one started, and that have ended, s."""
    return os.times().children_user + os.times().children_system


def _run(words: Sequence[str], folder: Path) -> None:
    command = [sys.executable, "-m", "foldback_tools", *words]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=_DEADLINE
        )
    except subprocess.TimeoutExpired:
        raise FoldBackError(ErrorCode.TIMEOUT, f"{words[0]} took over {_DEADLINE:g} s") from None
    if done.returncode:
        cause = (done.stderr or done.stdout).strip().partition("\n")[0]
        raise FoldBackError(ErrorCode.INTERNAL, f"cannot time `{' '.join(words)}`: {cause}")


def write_scan(folder: Path, width: int) -> list[str]:
    """Save a simulated towel's cloud and its cell file. Returns the words that name them."""
    world = World(_SCENE, camera_width=width)
    cloud = to_base(world.capture(), world.cell)
    valid = np.isfinite(cloud.points).all(axis=2)
    scan = trimesh.PointCloud(cloud.points[valid], np.asarray(cloud.colors)[valid])
    scan.export(file := folder / f"{width}.ply")
    save_cell(world.cell, cell := file.with_suffix(".yaml"))
    return [file.name, "--cell", cell.name]


def timed_commands(commands: Mapping[str, Sequence[str]], folder: Path, timer: Timer) -> Figures:
    """Each one's seconds, as `cold_NAME_s`. They run in `folder`, in this order."""
    seconds = timer({name: partial(_run, words, folder) for name, words in commands.items()})
    return {f"cold_{name}_s": value for name, value in seconds.items()}


def cold_start_figures(timer: Timer) -> Figures:
    with TemporaryDirectory() as scratch:
        commands = {"help": ["--help"]}
        for size, width in _WIDTHS.items():
            scan = write_scan(Path(scratch), width)
            commands |= {f"{name}_{size}": [name, *scan] for name in ("cloud", "plan")}
        one_fold = ["--trials=1", "--neat-only", "--faults=off", f"--seed={_SCENE.seed}"]
        commands |= {"eval": ["eval", *one_fold, "--out=logs"], "report": ["report", "logs"]}
        return timed_commands(commands, Path(scratch), timer)
