"""Running a program that starts nodes, and checking that it leaves none behind."""

import signal
import subprocess
from contextlib import contextmanager

import psutil

from foldback_ros.nodes.waiting import holds_within


@contextmanager
def running(command, log, stop=signal.SIGINT):
    """Run `command` with its output in `log`; then stop it, and require its children to be gone."""
    with log.open("wb") as file:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        yield process
    finally:
        children = psutil.Process(process.pid).children(True) if process.poll() is None else []
        process.send_signal(stop)
        holds_within(lambda: process.poll() is not None, 60)
        left = [child for child in children if child.is_running()]
        for each in (process, *left):
            each.kill()
        print(log.read_text())
    assert not left
