"""The ROS wheels' CMake files name their builder's include folders. Name this Python's instead."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy as np

_BUILDERS_FOLDER = re.compile(r'/opt/python/cp[^;"\s)]*')


def _local(folder: re.Match[str]) -> str:
    return np.get_include() if "numpy" in folder[0] else sysconfig.get_path("include")


for path in Path(sys.prefix).glob("share/*/cmake/*.cmake"):
    text, count = _BUILDERS_FOLDER.subn(_local, path.read_text())
    if count:
        path.write_text(text)
