"""The doctor's findings, and the checks that need no ROS."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from foldback_core.errors import FoldBackError
from foldback_core.formats.cell_file import empty_table_path, load_cell, load_empty_table
from foldback_core.settings import IngestSettings, PolicyKind
from foldback_ros.bringup.graph import monitor_for
from foldback_tools.cell.commissioning.record import Record

RECALIBRATE = "run `foldback calibrate` with this cell file"
_COMMISSION = "run `foldback commission` with this cell file"


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    remedy: str = ""


class CheckWarning(Exception):
    """A check's finding that does not rule out a fold. Its arguments are detail and remedy."""


class CheckFailed(Exception):
    """A check's failure that has a remedy of its own. Its arguments are detail and remedy."""


class Checkup:
    """Runs checks in turn, skipping any that depends on one that did not pass."""

    def __init__(self, tell: Callable[[Finding], None]) -> None:
        self.findings: dict[str, Finding] = {}
        self._tell = tell

    def run(
        self, name: str, check: Callable[[], str], remedy: str, needs: tuple[str, ...] = ()
    ) -> bool:
        """Whether `check` passed. It returns what it found, or raises."""
        try:
            if lacking := [need for need in needs if not self._passed(need)]:
                finding = Finding(name, "skipped", f"needs {', '.join(lacking)}")
            else:
                finding = Finding(name, "ok", check())
        except CheckWarning as concern:
            finding = Finding(name, "warning", *concern.args)
        except CheckFailed as failure:
            finding = Finding(name, "failed", *failure.args)
        except (FoldBackError, ImportError) as error:
            finding = Finding(name, "failed", str(error), remedy)
        self.findings[name] = finding
        self._tell(finding)
        return self._passed(name)

    def _passed(self, name: str) -> bool:
        return self.findings[name].status in ("ok", "warning")


def check_files(checkup: Checkup, cell_file: Path, model: Path | None) -> None:
    """The cell file, its empty table, the models and the record of its commissioning."""
    checkup.run(
        "cell file",
        lambda: f"{cell_file}, residual {1000 * load_cell(cell_file).camera.residual:.1f} mm",
        "correct it, name another, or write one with `foldback calibrate`",
    )
    remedy = f"{RECALIBRATE} and --table-only"
    checkup.run("empty table", lambda: _empty_table(cell_file, remedy), remedy, ("cell file",))
    restore = "restore the files, or run `foldback train`"
    checkup.run("models", lambda: check_models(cell_file, model), restore)
    checkup.run(
        "commissioned", lambda: _commissioned(cell_file, model), _COMMISSION, ("cell file",)
    )


def _commissioned(cell_file: Path, model: Path | None) -> str:
    record = Record.read(cell_file)
    results = record.results(load_cell(cell_file), monitor_for(cell_file, model))
    if left := [name for name, result in results.items() if not result.done]:
        first = results[left[0]]
        why = f" ({left[0]} {first.status}: {first.detail})" if first.detail else ""
        raise CheckWarning(f"not done: {', '.join(left)}{why}", _COMMISSION)
    if record.simulated is not None:
        raise CheckWarning("every step is done, but only in simulation", _COMMISSION)
    return f"every step is done: {', '.join(results)}"


def _empty_table(cell_file: Path, remedy: str) -> str:
    path = empty_table_path(cell_file)
    if load_empty_table(cell_file) is None:
        raise CheckWarning(f"there is no {path}, so marks on the table may pass for cloth", remedy)
    return str(path)


def _policies(model: Path | None) -> dict[PolicyKind, Any]:
    """Every policy in the folder `model`, or else the shipped one."""
    from foldback_policy.model_files import KINDS, SHIPPED, read_policy

    folder = model or SHIPPED
    kinds = [kind for kind, policy in KINDS.items() if (folder / policy.INFO.FILE).exists()]
    if not kinds:
        kinds = ["masked"]  # Reading it names the file that is missing.
    return {kind: read_policy(folder, kind) for kind in kinds}


def ingest_settings(model: Path | None) -> IngestSettings:
    """Those with which a fold by `model` would look, or else one by the shipped policy."""
    return next(iter(_policies(model).values())).info.ingest


def check_models(cell_file: Path, model: Path | None) -> str:
    """Load those that a fold in this cell would use, and say what they are."""
    from foldback_monitor.monitor import GraspMonitor

    policies = [
        f"the {kind} policy for: {', '.join(sorted(policy.info.garments))}"
        for kind, policy in _policies(model).items()
    ]
    GraspMonitor(own := monitor_for(cell_file, model))
    monitor = f"the monitor in {own}" if own else "the shipped monitor"
    return f"{monitor} loads, and {'; '.join(policies)}"
