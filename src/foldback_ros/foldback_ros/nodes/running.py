"""Spinning a node: as a process of its own, or in the background of another program."""

import faulthandler
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import NoReturn, TypeVar

import psutil
import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.bringup.graph import NAMESPACE, REFUSED_TO_START
from foldback_ros.bringup.launch_arguments import refuse_stray_arguments
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.parameters import refuse_undeclared
from foldback_ros.nodes.transport import choose_profile, widen_receive_buffers

N = TypeVar("N", bound=Node)
_SIGNALS = {signal.SIGINT: ErrorCode.INTERRUPTED, signal.SIGTERM: ErrorCode.TERMINATED}
_CRASH_POLL_SECONDS = 0.05
_SLOW_EXIT_SECONDS = 8.0
"""A node that takes longer to leave prints where it is stuck, before its launcher kills it."""


def run_node(make: Callable[[], FoldBackNode]) -> NoReturn:
    """A node's `main`. Exits 0 after a signal, 2 if it refuses to start, and 1 if it crashes."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Nothing moves yet, so there is nothing to stop.
    parent = _ros2_parent()
    try:
        refuse_stray_arguments(sys.argv[1:])
        _init()
        node = make()
        refuse_undeclared(node)
    except FoldBackError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(REFUSED_TO_START)
    status = _spin_until_signal(node, parent)
    node.destroy_node()
    rclpy.shutdown()
    sys.stdout.flush()
    os._exit(status)  # A worker may be deep in native code, where finalising Python would abort.


@contextmanager
def spinning(make: Callable[..., N]) -> Iterator[N]:
    """Spin `make(context=...)` on a background thread, leaving signals to the caller."""
    choose_profile()
    context = Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make(context=context)
        try:
            with _spin_thread(node):
                yield node
        finally:
            node.destroy_node()
    finally:
        context.try_shutdown()


@contextmanager
def background_node(name: str, namespace: str = NAMESPACE) -> Iterator[Node]:
    """A plain spinning node for a command, whose standard output stays its own."""
    with _native_output_to_stderr(), spinning(partial(Node, name, namespace=namespace)) as node:
        yield node


@contextmanager
def _native_output_to_stderr() -> Iterator[None]:
    """Fast DDS logs to descriptor 1, which would corrupt a command's JSON."""
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", buffering=1) as real:
        os.dup2(2, 1)
        try:
            with redirect_stdout(real if sys.stdout is sys.__stdout__ else sys.stdout):
                yield
        finally:
            os.dup2(real.fileno(), 1)


def _ros2_parent() -> int | None:
    """The `ros2` command that started this process, which would not pass a SIGTERM on.

    Any other parent, such as a shell, may end and leave the node running on purpose.
    """
    with suppress(psutil.Error):
        parent = psutil.Process(os.getppid())
        if "ros2" in map(os.path.basename, parent.cmdline()[:2]):
            return parent.pid
    return None


def _init() -> None:
    choose_profile()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise FoldBackError(ErrorCode.BAD_INPUT, f"ROS refused to start: {error}") from None


def _spin_until_signal(node: FoldBackNode, parent: int | None) -> int:
    """The end of the process `parent` counts as SIGTERM."""
    received: SimpleQueue[signal.Signals] = SimpleQueue()  # Its `put` is safe in a signal handler.
    for number in _SIGNALS:
        signal.signal(number, lambda number, _frame: received.put(signal.Signals(number)))
    with _spin_thread(node) as thread:
        name, cause = node.get_name(), None
        while cause is None and thread.is_alive():
            if parent not in (None, os.getppid()):
                received.put(signal.SIGTERM)
            with suppress(Empty):
                cause = received.get(timeout=_CRASH_POLL_SECONDS)
        faulthandler.dump_traceback_later(_SLOW_EXIT_SECONDS)
        if cause is None:
            node.wind_down(FoldBackError(ErrorCode.INTERNAL, f"the {name} node crashed"))
            return 1
        node.wind_down(FoldBackError(_SIGNALS[cause], f"the {name} node received {cause.name}"))
    return 0


@contextmanager
def _spin_thread(node: Node) -> Iterator[threading.Thread]:
    widen_receive_buffers(node)
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            executor.spin_once()

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        done.set()
        executor.create_task(lambda: None)  # Makes `spin_once` return.
        thread.join(5)
        executor.remove_node(node)
