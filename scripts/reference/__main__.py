"""Write the reference's pages into docs/reference, or into the folder that is given."""

import sys
from pathlib import Path

from foldback_ros.bringup.workspace import activate

from . import commands, errors, formats, python_api, ros, settings
from .markdown import blocks, table
from .sources import ROOT

_NOTICE = "<!-- Generated from the code by `make reference`. Edit the code, and not this page. -->"
_PAGES = {
    "commands.md": (commands, "Commands", "Every command, with its flags and its JSON keys"),
    "settings.md": (settings, "Settings", "Methods, the cell file, ingest, scenes and faults"),
    "ros.md": (ros, "ROS 2", "Launch arguments, parameters, topics, markers and interfaces"),
    "errors.md": (errors, "Error codes", "Why a fold or a command ended"),
    "python.md": (python_api, "Python API", "The names that keep working in later releases"),
    "formats.md": (formats, "Formats", "The files and clouds that are read and written"),
}


def main() -> None:
    activate()
    folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs/reference"
    folder.mkdir(parents=True, exist_ok=True)
    rows = [(f"[{title}]({name})", about) for name, (_, title, about) in _PAGES.items()]
    pages = {"README.md": ["# Reference", table(("Page", "Contents"), rows)]}
    for name, (module, title, about) in _PAGES.items():
        pages[name] = [
            f"# {title}",
            f"{about}. [The reference](README.md) has more.",
            *module.page(),
        ]
    for name, parts in pages.items():
        (folder / name).write_text(blocks(_NOTICE, *parts) + "\n", "utf-8")


main()
