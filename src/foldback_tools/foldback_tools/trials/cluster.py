"""Jobs on a Ray cluster whose machines all have FoldBack installed.

Every machine also needs any `--model` at the same path. A job whose worker dies is run again, up to
3 times, and a result that takes over an hour is an error.
"""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.extras import require

_CONNECT_SECONDS = 5
_RESULT_SECONDS = 3600
_RETRIES = 3
_JOBS_AHEAD = 4
"""For each core. Results wait their turn in the cluster's memory, so their number is bounded."""


def _require_listener(address: str) -> None:
    """Ray itself would try a wrong address for many minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port):
            raise ValueError("it is not HOST:PORT")
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise bad_input(f"found no Ray cluster at {address[:100]!r}: {error}") from None


@contextmanager
def _joined(address: str) -> Iterator[ModuleType]:
    _require_listener(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = require("ray", "ray")
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise bad_input(f"cannot join the Ray cluster at {address}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _call(work: Callable[[Any], Any], job: Any) -> Any:
    return work(job)


def _result(ray: ModuleType, promise: Any) -> Any:
    try:
        return ray.get(promise, timeout=_RESULT_SECONDS)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    except ray.exceptions.RayError as error:
        raise FoldBackError(ErrorCode.NODE_DEAD, f"the Ray cluster lost a job: {error}") from None


def run_on_ray(work: Callable[[Any], Any], jobs: Sequence[Any], address: str) -> Iterator[Any]:
    """Results in the order of `jobs`. A job whose worker dies is run again on another."""
    with _joined(address) as ray:
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_call)
        promises = (task.remote(work, job) for job in jobs)
        cores = max(int(ray.cluster_resources().get("CPU", 0)), 1)
        pending = deque(islice(promises, _JOBS_AHEAD * cores))
        while pending:
            yield _result(ray, pending.popleft())
            pending.extend(islice(promises, 1))
