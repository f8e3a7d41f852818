"""Points rviz's displays at the topics that a launch really uses. Runs on the system's Python."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import yaml


def remappings(config: Path, namespace: str, camera: Mapping[str, Any]) -> list[tuple[str, str]]:
    """From the topics in rviz's `config` to those of `namespace` and the camera's parameters."""
    displays = yaml.safe_load(config.read_text())["Visualization Manager"]["Displays"]
    named = {display["Name"]: display for display in displays}
    shown = {
        "cloud_topic": named["Camera"]["Topic"]["Value"],
        "depth_topic": named["Depth camera"]["Depth Map Topic"],
        "color_topic": named["Depth camera"]["Color Image Topic"],
    }
    topics = {shown[name]: camera[name] for name in shown if name in camera}
    if depth := camera.get("depth_topic"):
        topics[_beside(shown["depth_topic"], "camera_info")] = _beside(depth, "camera_info")
    for ours in (named["Robot"]["Description Topic"]["Value"], named["Fold"]["Topic"]["Value"]):
        topics[ours] = str(PurePosixPath("/", namespace, PurePosixPath(ours).name))
    return [(old, new) for old, new in topics.items() if old != new]


def _beside(topic: str, name: str) -> str:
    return str(PurePosixPath(topic).with_name(name))
