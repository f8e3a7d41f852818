"""Running independent trials on every core, or on a Ray cluster."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import TypeVar

from threadpoolctl import threadpool_limits

from foldback_core.errors import ErrorCode, FoldBackError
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


def _end_with_parent() -> None:
    """A parent that is killed cannot tell its workers, which would wait for jobs for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _run_in_pool(
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int
) -> Iterator[Result]:
    spawn = multiprocessing.get_context("spawn")
    try:
        with ProcessPoolExecutor(workers, spawn, _end_with_parent) as pool:
            yield from pool.map(work, jobs)
    except BrokenProcessPool:
        raise FoldBackError(
            ErrorCode.NODE_DEAD, "a worker process died; if memory ran out, use fewer --workers"
        ) from None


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
        yield from _run_in_pool(work, jobs, workers)
