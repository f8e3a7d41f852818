"""`foldback bench`."""

import os
import time
from collections.abc import Iterator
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
    cold_starts: Annotated[
        bool, typer.Option("--cold-starts", help="Time only the commands, each in a new process.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Time the shipped models, ingest and the cloth, beside DP3, Open3D and MuJoCo.

    It ends with the seconds that common commands take from a cold start, as `cold_NAME_s`.


    Keys: `repair_ms`, `refine_ms`, `simple_dp3_ms`, `repair_8_vs_1`, `repair_vs_dp3`,
    `refine_vs_dp3`, `ingest_vs_open3d`, `cloth_vs_mujoco` and `thinking_share`, among others.
    """
    if cpu_time and threads > 1:
        raise bad_input("--cpu-time adds up the threads' times, so it needs --threads 1")
    result: dict[str, Any] = {"simulated": True, "threads": threads}
    result["clock"] = "cpu" if cpu_time else "wall"
    warm = () if cold_starts else _warm_figures(rounds, threads, cpu_time)
    for figures in chain([result.copy()], warm, _cold_figures(rounds, cpu_time)):
        result |= figures
        if not as_json:
            emit(figures, as_json)
    if as_json:
        emit(result, as_json)


def _warm_figures(rounds: int, threads: int, cpu_time: bool) -> Iterator[dict[str, Any]]:
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # Silences the profiler that counts tensors.
    require("diffusers", "baselines,mujoco")
    require("mujoco", "baselines,mujoco")
    import torch
    from threadpoolctl import threadpool_limits

    from foldback_learn.model_files import best_device
    from foldback_tools.benchmarks.run import measure
    from foldback_tools.benchmarks.timing import Timer

    yield {"device": str(best_device())}
    torch.set_num_threads(threads)
    with threadpool_limits(threads):
        yield from measure(Timer(rounds, time.process_time if cpu_time else time.perf_counter))


def _cold_figures(rounds: int, cpu_time: bool) -> Iterator[dict[str, Any]]:
    from foldback_tools.benchmarks.cold_starts import children_cpu_time, cold_start_figures
    from foldback_tools.benchmarks.timing import Timer

    yield cold_start_figures(Timer(rounds, children_cpu_time if cpu_time else time.perf_counter))
