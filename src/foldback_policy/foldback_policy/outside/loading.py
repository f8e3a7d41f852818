"""The planner that `--planner module:Class` names."""

import sys
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.formats.files import user_path
from foldback_core.roles import MakePlanner, Planner
from foldback_policy.outside.checks import CheckedPlanner, blaming


@dataclass(frozen=True)
class NamedPlanner:
    """A `MakePlanner` that is only a name, so that it can be sent to a worker process."""

    name: str
    """`module:Class`, or `path/to/file.py:Class`."""
    folder: Path
    """Where a relative path starts, and a module is looked for last."""

    def __call__(self, cell: Cell, model: Path | None) -> Planner:
        with blaming(self.name, "as it was built"):
            return CheckedPlanner(_load(self)(cell, model), self.name)


def planner_named(name: str) -> MakePlanner:
    """Ours for an empty name. Raises `BAD_INPUT` for one that cannot be imported."""
    if not name:
        from foldback_policy.planner import LearnedPlanner  # Other planners need not load torch.

        return LearnedPlanner
    _load(planner := NamedPlanner(name, Path.cwd()))
    return planner


def method_for(name: str) -> str:
    """The method that a planner folds with if none is chosen: its `METHOD`, or `foldback`."""
    found = _load(NamedPlanner(name, Path.cwd())) if name else None
    return str(getattr(found, "METHOD", "foldback"))


@cache
def _load(planner: NamedPlanner) -> Any:
    name, folder = planner.name, planner.folder
    module, _, attribute = (part.strip() for part in name.rpartition(":"))
    if not (module and attribute):
        raise bad_input(f"the planner {name!r} is not module:Class or file.py:Class")
    file = folder / user_path(module) if module.endswith(".py") else None
    if file:
        if not file.is_file():
            raise bad_input(f"cannot load the planner {name}: there is no file {file}")
        folder, module = file.parent, file.stem
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    with blaming(name, "as it was imported"):
        loaded = import_module(module)
    if file and Path(loaded.__file__ or "").resolve() != file.resolve():
        raise bad_input(f"cannot load the planner {name}: another module is named {module}")
    if not callable(found := getattr(loaded, attribute, None)):
        raise bad_input(f"cannot load the planner {name}: {module} has no class {attribute}")
    return found
