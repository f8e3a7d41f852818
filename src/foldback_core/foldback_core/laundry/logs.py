"""A log for each fold of a pile."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile

from foldback_core.errors import bad_input
from foldback_core.events import Event
from foldback_core.formats.fold_log import FoldLog
from foldback_core.settings import Task


class FoldLogs:
    """An observer. The motions between two folds are in neither log."""

    def __init__(self, folder: Path, task: Task, simulated: bool = False) -> None:
        """A folder that cannot be written is refused here, before any motion."""
        self._folder, self._task, self._simulated = folder, task, simulated
        self._log: FoldLog | None = None
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise bad_input(f"cannot write the logs in {folder}: {error.strerror}") from None

    def __call__(self, event: Event) -> None:
        if event.kind == "started":
            path = self._folder / f"fold-{datetime.now():%Y%m%d-%H%M%S-%f}.jsonl"
            self._log = FoldLog(path, self._task, self._simulated)
        if self._log:
            self._log(event)
        if event.kind == "finished":
            self._log = None
