"""Runs nodes as child processes, without `ros2 launch`, and leaves none behind. Imports no ROS."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import yaml

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.bringup.graph import (
    DIE_WITH_PARENT,
    NAMESPACE,
    NODE_ENVIRONMENT,
    REFUSED_TO_START,
    NodeSpec,
)
from foldback_ros.nodes.waiting import holds_within

_GRACE_SECONDS = 10.0


class NodeProcesses:
    """A context manager. Use it on the main thread: children end with the thread that made them."""

    def __init__(self, namespace: str = NAMESPACE, echo: bool = False) -> None:
        """With `echo` the nodes print to standard error; without, `output` has their text."""
        self._namespace = namespace
        self._echo = echo
        self._scratch = tempfile.TemporaryDirectory(prefix="foldback-")
        self.folder = Path(self._scratch.name)
        """For files that live as long as the nodes."""
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop(*self.running)
        self._scratch.cleanup()

    def start(self, nodes: Iterable[NodeSpec]) -> None:
        """Start each node, replacing any of the same name."""
        for node in nodes:
            if node.name in self.running:
                self.stop(node.name)
            with self._log(node.name).open("wb") as log:
                self.running[node.name] = subprocess.Popen(
                    self._command(node),
                    env=os.environ | NODE_ENVIRONMENT,
                    stdin=subprocess.DEVNULL,
                    stdout=sys.__stderr__ if self._echo else log,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,  # Ctrl-C reaches only us, and `stop` passes it on.
                )

    def stop(self, *names: str) -> None:
        """Ask these nodes to end, and kill any that has not left after a grace period."""
        processes = [self.running.pop(name) for name in names]
        try:
            for process in processes:
                process.terminate()  # SIGINT would print a traceback in a node that is importing.
                process.send_signal(signal.SIGCONT)
            holds_within(lambda: None not in [p.poll() for p in processes], _GRACE_SECONDS)
        finally:
            for process in processes:
                process.kill()
                process.wait(_GRACE_SECONDS)

    def output(self, name: str) -> str:
        return self._log(name).read_text(errors="replace")

    def check(self, *names: str) -> None:
        """Raise if one of these nodes, or by default any, has exited, with its last words."""
        for name in names or self.running:
            if (status := self.running[name].poll()) is not None:
                code = ErrorCode.BAD_INPUT if status == REFUSED_TO_START else ErrorCode.NODE_DEAD
                last = self.output(name).replace("error: ", "").splitlines()[-1:]
                raise FoldBackError(
                    code, ": ".join([f"the {name} node exited with status {status}", *last])
                )

    def _log(self, name: str) -> Path:
        return self.folder / f"{name}.log"

    def _command(self, node: NodeSpec) -> list[str]:
        own = self.folder / f"{node.name}.params.yaml"
        own.write_text(_parameters_yaml(node))
        return [
            *DIE_WITH_PARENT,
            *(sys.executable, "-m", node.module, "--ros-args", "--disable-external-lib-logs"),
            *("-r", f"__ns:=/{self._namespace.strip('/')}"),
            *("--params-file", str(own)),
        ]


class _QuotingDumper(yaml.SafeDumper):
    """ROS reads an unquoted `y` or `1e3` as a boolean or a number."""


_QuotingDumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"')
)


def _parameters_yaml(node: NodeSpec) -> str:
    given = {name: value for name, value in node.parameters.items() if value is not None}
    values = {"use_sim_time": False} | given  # ROS refuses an empty mapping.
    return yaml.dump({"/**": {"ros__parameters": values}}, Dumper=_QuotingDumper)
