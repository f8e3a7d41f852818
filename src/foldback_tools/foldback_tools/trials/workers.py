"""Running independent trials on every core, or on a Ray cluster."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import TypeVar

from threadpoolctl import threadpool_limits

from foldback_tools.trials.cluster import run_on_ray

Job = TypeVar("Job")
Result = TypeVar("Result")


def use_one_thread() -> None:
    """Trials are too small to gain from threads. This limits the libraries not yet loaded."""
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = "1"


def _on_one_thread(work: Callable[[Job], Result], job: Job) -> Result:
    """Sums split over threads round differently, and a trial would not repeat exactly."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    with threadpool_limits(1):
        return work(job)


def run_all(
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int | None, ray: str | None = None
) -> Iterator[Result]:
    """Results in the order of `jobs`, the same on any number of workers or the cluster at `ray`."""
    use_one_thread()
    work = partial(_on_one_thread, work)
    workers = min(workers or len(os.sched_getaffinity(0)), len(jobs))
    if ray is not None:
        yield from run_on_ray(work, jobs, ray)
    elif workers <= 1:
        yield from map(work, jobs)
    else:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            yield from pool.map(work, jobs)
