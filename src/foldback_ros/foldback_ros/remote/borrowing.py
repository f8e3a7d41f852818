"""Holding the arms of a running executor node from a program with no node of its own."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from foldback_core.errors import FoldBackError
from foldback_ros.nodes.liveness import HEARTBEAT_SECONDS, Peer
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.executor import RemoteExecutor
from foldback_ros.remote.services import listen_for_twins, refuse_rivals

_SILENCE_SECONDS = 5.0


@contextmanager
def borrowed_arms(name: str, namespace: str, timeout: float) -> Iterator[RemoteExecutor]:
    """Claim the arms as `name`. Leaving, by Ctrl-C or SIGTERM too, stops them. Main thread only."""
    with background_node(name, namespace) as node:
        arms, executor = RemoteExecutor(node), Peer(node, "executor", _SILENCE_SECONDS)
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
            yield arms
        finally:
            arms.leave()
            signal.signal(signal.SIGTERM, before)
