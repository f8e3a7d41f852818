"""What to install, when an error says that something cannot be loaded."""

import re

SYSTEM_PACKAGES = {
    "libEGL": "libegl1",
    "libGL": "libgl1",
    "libX11": "libx11-6",
    "libgomp": "libgomp1",
    "libidn2": "libidn2-0",
    "libudev": "libudev1",
    "libusb-1.0": "libusb-1.0-0",
}
"""Debian's and Ubuntu's package of each library that Open3D's wheels need."""


def remedy(message: str) -> str:
    """A sentence to follow an error's message, or nothing."""
    if found := re.search(r"([^\s/]+?)\.so\S*: cannot open shared object file", message):
        if found[1] in SYSTEM_PACKAGES:
            # All of them, since the loader names only the first that it misses.
            return f". Run: sudo apt install {' '.join(SYSTEM_PACKAGES.values())}"
        return ". Install the system package that has this library; for one of ROS's, source ROS"
    if "No module named 'baxter_core_msgs'" in message:
        return ". Source Baxter's messages, or build FoldBack's standins/baxter_core_msgs"
    if "No module named 'control_msgs'" in message:
        return ". Install ros-jazzy-control-msgs, or build FoldBack's standins/control_msgs"
    return ""
