"""`foldback bench`."""

import os
import time
from itertools import chain
from typing import Annotated, Any

import typer

from foldback_core.errors import bad_input
from foldback_core.extras import require
from foldback_tools.commands.options import AsJson, emit


def bench(
    rounds: Annotated[int, typer.Option(min=1, max=100, help="Timings of each job.")] = 3,
    threads: Annotated[int, typer.Option(min=1, max=256, help="For both sides alike.")] = 1,
    cpu_time: Annotated[
        bool, typer.Option("--cpu-time", help="Count CPU time, as suits a busy machine.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Time the shipped models, ingest and the cloth, beside DP3, Open3D and MuJoCo."""
    if cpu_time and threads > 1:
        raise bad_input("--cpu-time adds up the threads' times, so it needs --threads 1")
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # Silences the profiler that counts tensors.
    require("diffusers", "baselines,mujoco")
    require("mujoco", "baselines,mujoco")
    import torch
    from threadpoolctl import threadpool_limits

    from foldback_learn.model_files import best_device
    from foldback_tools.benchmarks.run import measure
    from foldback_tools.benchmarks.timing import Timer

    clock = time.process_time if cpu_time else time.perf_counter
    result: dict[str, Any] = {"simulated": True, "device": str(best_device()), "threads": threads}
    result["clock"] = "cpu" if cpu_time else "wall"
    torch.set_num_threads(threads)
    with threadpool_limits(threads):
        for figures in chain([result.copy()], measure(Timer(rounds, clock))):
            result |= figures
            if not as_json:
                emit(figures, as_json)
    if as_json:
        emit(result, as_json)
