"""The file of finished trials: a line of JSON each, added as each one ends.

A line of version 1 has `version`, `weights`, the `scene` and `method` settings that differ from
their defaults, and the `result` as `eval --json` gives it. `weights` is a digest of the policy and
the monitor. It does not cover the code, so use a new folder after changing that. A line that was
cut short is counted under `damaged_lines`, and run again. The file may have up to 256 MiB.
"""

import hashlib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from foldback_core.errors import bad_input
from foldback_core.settings import Method, PolicyKind, Settings
from foldback_core.types import GARMENTS
from foldback_monitor.monitor import SHIPPED as MONITOR
from foldback_policy.model_files import KINDS, shipped_folder, shipped_garments
from foldback_sim.scene import Scene
from foldback_tools.trials.comparisons.journal import append_line, read_lines

_REMOVED = (
    *("pick_first", "steer_picks", "best_plan", "screen_picks", "true_places"),
    *("wider_repair", "slide_retries", "closer_retries", "refine_reach", "relays"),
)
"""Settings that a stored trial may have."""


class Result(BaseModel):
    """One of `eval`'s `results`. These are the keys that the metrics need."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    success: bool
    stages_completed: int = Field(ge=0)
    stages_required: int = Field(ge=0)
    iou: float
    counts: dict[str, int]


class Record(Settings):
    version: Literal[1]
    weights: str
    scene: Scene
    method: Method
    result: Result

    @field_validator("method", mode="before")
    @classmethod
    def _in_todays_settings(cls, method: Any) -> Any:
        if not isinstance(method, dict):
            return method
        kept = {name: value for name, value in method.items() if name not in _REMOVED}
        return {"ranked": method.get("wider_repair", True)} | kept


_MONITOR = MONITOR / "monitor.safetensors"


def shipped_weights(garment: str, kind: PolicyKind = "masked") -> str:
    """A digest of the policy and monitor that would fold this garment."""
    policy = (shipped_folder(garment, kind) / KINDS[kind].INFO.FILE).with_suffix(".safetensors")
    return _digest(policy, _MONITOR)


def _digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


class Records:
    """Trials by other weights than today's stay in the file, but are not counted."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._weights: dict[tuple[str, str], str] = {
            (garment, kind): shipped_weights(garment, kind)
            for kind in KINDS
            for garment in shipped_garments(kind)
        }
        self._weights |= {(garment, "scripted"): _digest(_MONITOR) for garment in GARMENTS}
        self.results: dict[tuple[Scene, Method], dict[str, Any]] = {}
        self.damaged_lines = self.outdated = 0
        for line in read_lines(path):
            self._read(line)

    def _read(self, line: str) -> None:
        try:
            record = Record.model_validate_json(line)
        except ValidationError as error:
            if any(problem["loc"] == ("version",) for problem in error.errors()):
                raise bad_input(f"{self._path} is not a version 1 file of trials") from None
            self.damaged_lines += 1
            return
        if record.weights == self._weights.get((record.scene.garment, record.method.policy)):
            self.results[record.scene, record.method] = record.result.model_dump()
        else:
            self.outdated += 1

    def has_model(self, scene: Scene, method: Method) -> bool:
        return (scene.garment, method.policy) in self._weights

    def add(self, scene: Scene, method: Method, result: dict[str, Any]) -> None:
        weights = self._weights[scene.garment, method.policy]
        record = Record(
            version=1, weights=weights, scene=scene, method=method, result=Result(**result)
        )
        append_line(self._path, record.model_dump_json(exclude_defaults=True))
        self.results[scene, method] = result
