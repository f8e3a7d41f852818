"""Waits with wall-clock deadlines, for threads other than the spinning one. Imports no ROS."""

import time
from collections.abc import Callable
from typing import Any, TypeAlias

from foldback_core.errors import ErrorCode, FoldBackError

Check: TypeAlias = Callable[[], None]
"""Raises `FoldBackError` once waiting is pointless: the goal was canceled, or a node died."""

_POLL_SECONDS = 0.01


def _never() -> None:
    pass


def holds_within(condition: Callable[[], Any], timeout: float, check: Check = _never) -> bool:
    """Whether `condition` comes true in `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while True:
        check()
        if condition():
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)


def wait_until(
    condition: Callable[[], Any], timeout: float, what: str, check: Check = _never
) -> None:
    """Raise `TIMEOUT`, naming `what` was waited for, unless `condition` comes true in time."""
    if not holds_within(condition, timeout, check):
        raise FoldBackError(ErrorCode.TIMEOUT, f"waited {timeout:g} s for {what}")


def ask(client: Any, request: Any, timeout: float, what: str, check: Check = _never) -> Any:
    """Send a request at once, and return the response. `what` names the wait in a `TIMEOUT`."""
    future = client.call_async(request)
    try:
        wait_until(future.done, timeout, what, check)
    finally:
        client.remove_pending_request(future)
    return future.result()


def call(client: Any, request: Any, timeout: float, check: Check = _never) -> Any:
    """Call a service whose response has `error_code` and `error_msg`, raising its error."""
    name = client.service_name
    wait_until(client.service_is_ready, timeout, f"{name} to appear", check)
    response = ask(client, request, timeout, f"{name} to answer", check)
    if response.error_code:
        raise FoldBackError(ErrorCode(response.error_code), response.error_msg)
    return response
