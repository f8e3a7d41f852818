"""The ZED SDK in a process of its own.

pyzed keeps Python's interpreter lock while it opens the camera, and in SDK 4 while it grabs. Inside
a node, that would stop the heartbeat and every subscription for seconds.
"""

import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from foldback_camera.settings import SourceSettings
from foldback_camera.zed import ZedSource
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Cloud
from foldback_ros.bringup.graph import DIE_WITH_PARENT

_START_SECONDS = 60.0
_STILL_OPENING = (
    "the ZED is still opening. The first time, the SDK optimises its NEURAL depth model, which "
    "takes minutes: leave the node running, and try again"
)


class ZedProcess:
    """A cloud source. It starts opening the camera at once, and survives a crash of the SDK."""

    def __init__(self, settings: SourceSettings, clock: Callable[[], float]) -> None:
        """Raises if the SDK or the recording is missing."""
        self._settings, self._clock = settings, clock
        self._opening: bool = True
        self._turn = threading.Lock()
        # The child ends with the thread that starts it, and a request's thread is short-lived.
        self._starter = ThreadPoolExecutor(1)
        self._start()

    def grab(self, after: float) -> Cloud:
        """A cloud captured no earlier than `after`; from a recording, its next frame."""
        with self._turn:
            return self._grab(after)

    grab_thinned = grab

    def _grab(self, after: float) -> Cloud:
        settings = self._settings
        if self._child.poll() is not None:
            self._start()
        if self._opening:
            if not self._link.poll(settings.open_timeout):
                raise FoldBackError(ErrorCode.NO_CLOUD, _STILL_OPENING)
            self._opening = False
            self._receive(0.0)
        with suppress(OSError):  # A child that has just died is reported below.
            self._link.send((after, self._clock()))
        return self._receive(settings.open_timeout + settings.latency + settings.cloud_timeout)

    def close(self) -> None:
        """Free the camera for other programs."""
        self._link.close()
        self._child.kill()
        self._child.wait(_START_SECONDS)

    def _start(self) -> None:
        self._link, theirs = Pipe()
        with theirs:
            command = [*DIE_WITH_PARENT, sys.executable, "-m", __name__, str(theirs.fileno())]
            self._child = self._starter.submit(
                subprocess.Popen, command, pass_fds=[theirs.fileno()]
            ).result()
        self._opening = True
        self._link.send(self._settings.model_dump(include=set(SourceSettings.model_fields)))
        self._receive(_START_SECONDS)

    def _receive(self, timeout: float) -> Any:
        """The next answer. A child that gives none is ended, and the next request replaces it."""
        with suppress(EOFError, OSError):
            if self._link.poll(timeout):
                if isinstance(answer := self._link.recv(), FoldBackError):
                    raise answer
                return answer
            self.close()
            raise FoldBackError(ErrorCode.NO_CLOUD, f"the ZED SDK hung for {timeout:g} s")
        self.close()
        raise FoldBackError(ErrorCode.NO_CLOUD, "the ZED SDK crashed; see its output")


def _serve(link: Connection) -> None:
    """Answer once the SDK is loaded, once the camera has been tried, and then once a request."""
    asked_at = 0.0
    try:
        source = ZedSource(SourceSettings(**link.recv()), lambda: asked_at)
    except FoldBackError as error:
        link.send(error)
        return
    link.send(None)
    source.open()
    link.send(None)
    while True:
        after, asked_at = link.recv()
        try:
            link.send(source.grab(after))
        except FoldBackError as error:
            link.send(error)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on.
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
