"""Makes the checkout's `install/` usable without sourcing it. Imports no ROS."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from foldback_core.errors import bad_input

_INSTALL = Path(__file__).resolve().parents[4] / "install"
_LIBRARIES = (  # Each needs only those before it.
    "generator_c",
    "typesupport_c",
    "generator_py",
    "typesupport_fastrtps_c",
    "typesupport_introspection_c",
)


def activate() -> None:
    """Let this process and its children import the workspace's messages.

    Call it before importing anything that needs ROS. It does nothing in a sourced workspace.
    """
    if find_spec("foldback_msgs") is None:
        for site in _INSTALL.glob("lib/python*/site-packages"):
            _add(site)
    if find_spec("foldback_msgs") is None:
        raise bad_input(
            "this needs ROS 2 and FoldBack's messages: run `make setup` in a clone, "
            "or source a workspace that has them"
        )
    if find_spec("rclpy") is None:
        raise bad_input("rclpy is not on the path: source the ROS 2 that `make setup` used")


def _add(site: Path) -> None:
    sys.path.append(str(site))
    for name, folder in (("PYTHONPATH", site), ("LD_LIBRARY_PATH", _INSTALL / "lib")):
        os.environ[name] = os.pathsep.join(filter(None, (os.environ.get(name), str(folder))))
    # These are opened by name, and the loader read its search path when the process started.
    for kind in _LIBRARIES:
        for library in _INSTALL.glob(f"lib/lib*__rosidl_{kind}.so"):
            ctypes.CDLL(str(library))
