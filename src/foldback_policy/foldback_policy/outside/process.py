"""Chunk policies that run on the Python of another environment, whose packages may conflict."""

import atexit
import os
import shutil
import socket
import subprocess
from pathlib import Path
from typing import Any

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.formats.files import user_path
from foldback_policy.outside import policy_process
from foldback_policy.outside.checks import Nonsense
from foldback_policy.outside.chunks import ChunkAdapter

_OUR_PATHS = ("PYTHONPATH", "PYTHONHOME")
"""Sourcing ROS sets these, and they would put our packages before the other environment's."""
_STDERR = 2


class _Process:
    """It talks over a socket pair, so it opens no port, and it ends when we do."""

    def __init__(self, python: str, arguments: tuple[str, ...], timeout: float) -> None:
        self._link, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [python, policy_process.__file__, str(theirs.fileno()), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=_STDERR,
                env={name: value for name, value in os.environ.items() if name not in _OUR_PATHS},
                pass_fds=[theirs.fileno()],
            )
        atexit.register(self._end)
        self.declared = self.ask(None, timeout)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: dict[str, Any] | None, timeout: float) -> dict[str, Any]:
        """Any failure ends the process, since a late answer would be taken for the next."""
        try:
            self._link.settimeout(timeout)
            if request is not None:
                policy_process.send(self._link, request)
            if "error" in (answer := policy_process.receive(self._link)):
                raise Nonsense(f"raised {' '.join(str(answer['error']).split())}")
        except BaseException as error:
            self._end()
            if isinstance(error, TimeoutError):
                raise Nonsense(f"did not answer within {timeout:g} s") from None
            if isinstance(error, EOFError | OSError):
                raise Nonsense("lost the policy's process; its own output may say why") from None
            raise
        return answer

    def _end(self) -> None:
        self._link.close()
        self._process.kill()
        self._process.wait(10)


_running: dict[tuple[str, tuple[str, ...]], _Process] = {}
"""A policy is loaded once, however many folds build a planner of it."""


class ProcessAdapter(ChunkAdapter):
    """A `ChunkAdapter` whose policy runs in another environment. Set `PYTHON` and `POLICY`.

    The policy's class needs only NumPy. It is built from the model's folder or None, and has
    `predict_action_chunk(batch)` and, if it keeps state, `reset()`. It may set `FPS` and
    `HISTORY`, and `IMAGE = True` to be given the camera's image.
    """

    PYTHON: str = ""
    """The other environment's interpreter."""
    POLICY: str = ""
    """The policy's class, as `file.py:Class`."""
    LOAD_TIMEOUT: float = 300.0
    """How long it may take to load, s."""
    ANSWER_TIMEOUT: float = 55.0
    """How long it may take over one chunk, s."""

    def __init__(self, cell: Cell, model: Path | None) -> None:
        super().__init__(cell, model)
        file, _, name = self.POLICY.rpartition(":")
        if not (python := shutil.which(user_path(self.PYTHON))):
            raise bad_input(f"cannot run the policy: there is no Python at {self.PYTHON!r}")
        if not user_path(file).is_file():
            raise bad_input(f"cannot run the policy: {self.POLICY!r} is no file.py:Class")
        self._key = python, (str(user_path(file).absolute()), name, str(model or ""))
        declared = self._process().declared
        if self.FPS == ChunkAdapter.FPS:
            self.FPS = float(declared.get("FPS", self.FPS))
        self.HISTORY = int(declared.get("HISTORY", self.HISTORY))
        if declared.get("IMAGE"):
            self.INGEST = self.INGEST.model_copy(update={"image": True})

    def _process(self) -> _Process:
        if self._key not in _running or not _running[self._key].running:
            _running[self._key] = _Process(*self._key, self.LOAD_TIMEOUT)
        return _running[self._key]

    def reset(self) -> None:
        self._process().ask({"reset": True}, self.ANSWER_TIMEOUT)

    def predict_action_chunk(self, batch: dict[str, Any]) -> Any:
        """Ask the other process."""
        return _running[self._key].ask(batch, self.ANSWER_TIMEOUT)["chunk"]


class LeRobotPlanner(ProcessAdapter):
    """Runs the LeRobot checkpoint in the model's folder, on the Python in `LEROBOT_PYTHON`.

    Its rate is that of the set that it was trained on. If that set has since moved, and was
    exported with `--fps`, set `FPS` in a subclass.
    """

    POLICY = f"{Path(__file__).with_name('lerobot_policy.py')}:LeRobotPolicy"

    def __init__(self, cell: Cell, model: Path | None) -> None:
        self.PYTHON = self.PYTHON or os.environ.get("LEROBOT_PYTHON", "")
        if not self.PYTHON:
            raise bad_input("set LEROBOT_PYTHON to the Python of the environment that has LeRobot")
        super().__init__(cell, model)
