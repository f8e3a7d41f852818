"""Holding the arms of a running executor node from a program with no node of its own."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import IngestSettings
from foldback_ros.nodes.liveness import HEARTBEAT_SECONDS, Peer, Pulse
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import holds_within, wait_until
from foldback_ros.remote.executor import RemoteExecutor
from foldback_ros.remote.roles import RemoteCamera
from foldback_ros.remote.services import listen_for_twins, refuse_rivals

_SILENCE_SECONDS = 5.0
_CAMERA_SECONDS = 1.0
"""A camera node that runs is heard within this time of the executor."""
_LOOK_SECONDS = 60.0


def _show_workspace(arms: RemoteExecutor, camera: RemoteCamera, pulse: Pulse) -> str:
    """Returns why that could not be done, or nothing. Arms must get home without a camera too."""
    if not holds_within(lambda: pulse.ever_heard, _CAMERA_SECONDS):
        return "no camera node is running"
    state = arms.state()
    try:
        if arms.see(camera.observe(IngestSettings(), state)):
            arms.see(camera.observe(IngestSettings(), arms.state()))
    except FoldBackError as error:
        if error.code not in (ErrorCode.NO_CLOUD, ErrorCode.EMPTY_CLOUD):
            raise
        return error.message
    return ""


@contextmanager
def borrowed_arms(
    name: str, namespace: str, timeout: float, unseen: Callable[[str], None] | None = None
) -> Iterator[RemoteExecutor]:
    """Claim the arms as `name`. Leaving, by Ctrl-C or SIGTERM too, stops them. Main thread only.

    With `unseen`, the executor is first shown the workspace, or else that is told why it was not.
    """
    with background_node(name, namespace) as node:
        arms, executor = RemoteExecutor(node), Peer(node, "executor", _SILENCE_SECONDS)
        camera = RemoteCamera(node, _LOOK_SECONDS, arms.require_running)
        camera_pulse = Pulse(node, "camera")
        what = f"the executor node in {node.get_namespace()}; is real.launch.py running?"
        wait_until(executor.alive, timeout, what)
        listen_for_twins(node)
        executor.require()
        refuse_rivals(node)

        def watch() -> None:
            try:
                executor.require()
            except FoldBackError as error:
                arms.stop(error)

        node.create_timer(HEARTBEAT_SECONDS, watch)
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            arms.claim()
            if unseen and (why := _show_workspace(arms, camera, camera_pulse)):
                unseen(why)
            yield arms
        finally:
            arms.leave()
            signal.signal(signal.SIGTERM, before)
